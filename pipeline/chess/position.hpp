// One position, and what makes it acceptable.
#pragma once

#include <span>
#include <utility>

#include "chess/reach.hpp"

namespace forkscan {

// Once accepted, `castling` holds only rights that the board supports, and `en_passant` only a legal capture.
struct Position : Board {
  std::uint16_t halfmove = 0, fullmove = 1;

  friend bool operator==(const Position&, const Position&) = default;
};

// By colour and piece, as /positions/pieces holds them.
using PieceSets = std::array<Bitboard, 12>;

const Position& start_position();

constexpr Bitboard pieces_of(const Board& board, Color color, Piece piece) { return board[color] & board[piece]; }
constexpr Square king_of(const Board& board, Color color) { return first_square(pieces_of(board, color, Piece::king)); }
constexpr Color color_on(const Board& board, Square square) { return Color(board[Color::black] >> square & 1); }

// An empty square gives a pawn.
constexpr Piece piece_on(const Board& board, Square square) {
  using enum Piece;
  return Piece(((board[knight] | board[rook] | board[king]) >> square & 1) |
               ((board[bishop] | board[rook]) >> square & 1) << 1 | ((board[queen] | board[king]) >> square & 1) << 2);
}

constexpr void put_piece(Board& board, Color color, Piece piece, Square square) {
  board[color] |= bit(square);
  board[piece] |= bit(square);
}

// The pieces that attack the king of `color`.
constexpr Bitboard checkers(const Board& board, Color color) {
  return attackers(board, king_of(board, color), board.occupied()) & board[!color];
}

// Then the move that led here was illegal.
inline bool may_take_king(const Board& board) {
  const Bitboard movers = board[board.turn];
  const std::size_t king = first_square(board[Piece::king] & ~movers);
  return is_attacked(board, king, Color(std::to_underlying(board.turn) ^ 1), movers, board.occupied());
}

constexpr bool in_check(const Board& board) { return checkers(board, board.turn) != 0; }
constexpr unsigned ply_of(const Position& position) {
  return 2 * (position.fullmove - 1) + std::to_underlying(position.turn);
}
constexpr int value_of(Piece piece) { return std::array{1, 3, 3, 5, 9, 100}[std::to_underlying(piece)]; }

// In pawns, for the side to move.
constexpr int material_lead(const Board& board) {
  int lead = 0;
  for (const Piece piece : all_pieces)
    lead += value_of(piece) *
            static_cast<int>(count(pieces_of(board, board.turn, piece)) - count(pieces_of(board, !board.turn, piece)));
  return lead;
}

// Those of `rooks` on the king's side of the home rank, or on the queen's.
constexpr Bitboard on_wing(const Board& board, Color color, Bitboard rooks, bool kingside) {
  const Bitboard west = pieces_of(board, color, Piece::king) - 1;
  return rooks & home_rank(color) & (kingside ? ~west : west);
}

// The outermost of `rooks` on that wing, if any.
constexpr Bitboard outermost(const Board& board, Color color, Bitboard rooks, bool kingside) {
  const Bitboard wing = on_wing(board, color, rooks & pieces_of(board, color, Piece::rook), kingside);
  return kingside ? std::bit_floor(wing) : wing & -wing;
}

// Those of `squares` that are on the home rank of the piece that stands there.
constexpr Bitboard at_home(const Board& board, Bitboard squares) {
  return squares & ((board[Color::white] & home_rank(Color::white)) | (board[Color::black] & home_rank(Color::black)));
}

// Whether every castling right is one of standard chess: a rook in a corner, and its king on the e-file.
constexpr bool castles_as_standard(const Board& board) {
  const Bitboard kings = at_home(board, board[Piece::king] & whole_file(4));
  return (board.castling & ~(kings << 3 | kings >> 4)) == 0;
}

bool may_take_en_passant(const Board& board, Square passed);

// Why the kernels cannot take the board, or null if they can.
const char* flaw_of(const Board& board);
// For a board without a flaw.
void drop_unsupported_rights(Board& board);
// Both of those. Throws BadRecord for a flaw.
void accept(Board& board);

inline PieceSets piece_sets(const Board& board) {
  PieceSets sets;
  for (unsigned set = 0; set < sets.size(); ++set) sets[set] = board.by_color[set / 6] & board.by_piece[set % 6];
  return sets;
}

// The accepted board with these contents.
Board board_from(std::span<const Bitboard, 12> sets, unsigned turn, Bitboard castling, unsigned en_passant);

// Stirs a word, so that each of its bits changes half of the result's.
constexpr std::uint64_t stir(std::uint64_t word) {
  word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
  word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
  return word ^ word >> 32;
}

// Of pieces, turn and rights. Seeded choices depend on it, so it must never change.
std::uint64_t hash_of(const Board& board);

}  // namespace forkscan
