// The C API, for C99, C++ and any language that can call C. See docs/c-api.md.
//
// Every call may be made from any number of threads, keeps no pointer that it is given, and returns a status.
// A pointer may be null only if its array has no elements, or where a comment says so.
#ifndef FORKSCAN_FORKSCAN_H
#define FORKSCAN_FORKSCAN_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The statuses. A later release may add more.
enum {
  FORKSCAN_OK = 0,
  FORKSCAN_NULL_POINTER = 1,
  FORKSCAN_BAD_LEVEL = 2,
  FORKSCAN_NO_ROOM = 3,
  FORKSCAN_NO_MEMORY = 4,
  FORKSCAN_INTERNAL_ERROR = 5,
  // From here on, a board or a record is not acceptable.
  FORKSCAN_BAD_TURN = 16,
  FORKSCAN_BAD_SETS = 17,
  FORKSCAN_BAD_KINGS = 18,
  FORKSCAN_TOO_MANY_PIECES = 19,
  FORKSCAN_PAWN_ON_END_RANK = 20,
  FORKSCAN_OPPONENT_IN_CHECK = 21,
  FORKSCAN_BAD_CASTLING = 22,
  FORKSCAN_BAD_EN_PASSANT = 23,
  FORKSCAN_BAD_PIECE_CODE = 24,
  FORKSCAN_BAD_KING_SQUARES = 25
};

enum { FORKSCAN_WHITE, FORKSCAN_BLACK };
enum { FORKSCAN_PAWN, FORKSCAN_KNIGHT, FORKSCAN_BISHOP, FORKSCAN_ROOK, FORKSCAN_QUEEN, FORKSCAN_KING };

// Which of the listed moves are wanted.
enum { FORKSCAN_LEVEL_WINNING = 1, FORKSCAN_LEVEL_SAFE = 2, FORKSCAN_LEVEL_ALL = 3 };

// docs/features.md defines them.
enum {
  FORKSCAN_FLAG_FORK = 1 << 0,
  FORKSCAN_FLAG_MULTIPLE = 1 << 1,
  FORKSCAN_FLAG_LINE = 1 << 2,
  FORKSCAN_FLAG_VEE = 1 << 3,
  FORKSCAN_FLAG_CHECK = 1 << 4,
  FORKSCAN_FLAG_ROYAL = 1 << 5,
  FORKSCAN_FLAG_DISCOVERED = 1 << 6,
  FORKSCAN_FLAG_DISCOVERED_CHECK = 1 << 7,
  FORKSCAN_FLAG_DOUBLE_CHECK = 1 << 8,
  FORKSCAN_FLAG_DOUBLE_ATTACK = 1 << 9,
  FORKSCAN_FLAG_SKEWER = 1 << 10,
  FORKSCAN_FLAG_PIN = 1 << 11,
  FORKSCAN_FLAG_SAFE = 1 << 12,
  FORKSCAN_FLAG_WINNING = 1 << 13,
  FORKSCAN_FLAG_PROVEN = 1 << 14  // Only where payoffs were asked for.
};

enum {
  FORKSCAN_NO_SQUARE = 64,
  FORKSCAN_MATE_PAYOFF = 100,        // The payoff of a move that mates by force. Any other is lower.
  FORKSCAN_FORKS_SIZE = 2560,        // The number of inputs in the `forks` feature set.
  FORKSCAN_MAX_TACTICS = 830,        // No position has more tactics,
  FORKSCAN_MAX_FORK_INDICES = 1792,  // or more active inputs.
  FORKSCAN_BULLET_RECORD_SIZE = 32
};

// Square a1 is 0, h1 is 7 and h8 is 63. A set of squares has bit n for square n.
typedef struct forkscan_board {
  uint64_t by_color[2];
  uint64_t by_piece[6];
  uint64_t castling;   // The rooks that may castle: at most one on each side of a king on its home rank.
  uint8_t en_passant;  // The square that a pawn has just passed, or FORKSCAN_NO_SQUARE.
  uint8_t turn;
} forkscan_board;

// A listed move: one with DOUBLE_ATTACK, DISCOVERED_CHECK, SKEWER or PIN.
typedef struct forkscan_tactic {
  uint8_t color;
  uint8_t origin;  // In castling, the king's.
  uint8_t square;  // Where the piece lands; in castling, the rook.
  uint8_t piece;   // What stands on `square` afterwards.
  uint16_t flags;
  uint8_t gain;
  uint64_t targets;
} forkscan_tactic;

// One active input of the `forks` feature set. For a board, view[0] is its index in White's view and view[1] in
// Black's. For a bullet record they are the mover's and the opponent's. A position's inputs ascend in view[0].
typedef struct forkscan_input {
  uint16_t view[2];
} forkscan_input;

// What a status means, in a string that is never null and lasts for ever.
const char* forkscan_status_text(int status);

// FORKSCAN_OK if the board is acceptable, or else what is wrong with it.
int forkscan_check_board(const forkscan_board* board);

// ---- One position ----
// `out` has room for `room` results, and `*count` becomes the number that the position has. If that is more, the first
// `room` are written and the status is FORKSCAN_NO_ROOM. After any other failure, `*count` is 0.

// These three are for a search, and never allocate. THEY TRUST THE BOARD: they check only that `turn` and `en_passant`
// are in range, and their behaviour is undefined for any other board that forkscan_check_board() would refuse.

// The listed moves of `level`: White's, then Black's.
int forkscan_find_tactics(const forkscan_board* board, int level, forkscan_tactic* out, size_t room, size_t* count);
// The WINNING moves of the side to move.
int forkscan_find_winning_moves(const forkscan_board* board, forkscan_tactic* out, size_t room, size_t* count);
int forkscan_find_fork_indices(const forkscan_board* board, forkscan_input* out, size_t room, size_t* count);

// The listed moves of `level`, each with its payoff and FORKSCAN_FLAG_PROVEN. `payoffs` has the same room as `out`.
// It checks the board, and allocates.
int forkscan_prove_tactics(const forkscan_board* board, int level, forkscan_tactic* out, uint8_t* payoffs, size_t room,
                           size_t* count);

// The inputs of one bulletformat record, at any alignment. It checks the record, and never allocates.
int forkscan_bullet_fork_indices(const void* record, forkscan_input* out, size_t room, size_t* count);

// ---- Batches ----
// These check every row, and allocate. `*done` becomes the number of rows whose results are complete. It is `rows` on
// success. If a row is not acceptable or finds no room, the call stops there, so `*done` is that row's number.

// `out` has room for `room` results in all, and `offsets` for rows + 1 numbers. Row i's results are out[offsets[i]] up
// to out[offsets[i + 1]]. Unless `payoffs` is null, it has the same room as `out`, and the moves are proved.
int forkscan_batch_tactics(const forkscan_board* boards, size_t rows, int level, forkscan_tactic* out, uint8_t* payoffs,
                           size_t room, size_t* offsets, size_t* done);
int forkscan_batch_fork_indices(const forkscan_board* boards, size_t rows, forkscan_input* out, size_t room,
                                size_t* offsets, size_t* done);

// The inputs of bulletformat records that lie end to end. `mover` and `opponent` each take `rows` rows of `width`
// indices, padded with -1. A longer row gets its first `width` indices, and stops the call with FORKSCAN_NO_ROOM.
int forkscan_bullet_batch(const void* records, size_t rows, int32_t* mover, int32_t* opponent, size_t width,
                          size_t* done);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
