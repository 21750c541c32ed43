// Attacks by table, for the readers' loops over moves. These have no branch on the kind of piece: a CPU cannot foresee
// that, and its wrong guesses cost more than looking every way.
#pragma once

#include <utility>

#include "chess/attacks.hpp"

namespace forkscan {

// What the pieces of one colour can do from one square of an empty board.
struct alignas(64) Reach {
  std::array<Bitboard, 6> attacks;  // By piece.
  Bitboard pawn_steps;
  Bitboard pawn_sources;  // From where a pawn of the other colour may step here.
};

// A square's file, rank and two diagonals, each with the square itself.
struct alignas(64) LinesThrough {
  std::array<Bitboard, 4> squares;
  std::array<std::size_t, 4> table_rows;  // Where `line_attacks` has the row for the square's place on that line.
};

// A row for each place of a slider on a line. In it, by the line's occupancy: the places that the slider attacks.
using LineAttacks = std::array<std::uint8_t, std::size_t{8} * 256>;
// The squares between two. The way to no_square counts as blocked: that entry holds every square.
using Ways = std::array<std::array<Bitboard, 65>, 64>;

extern const std::array<std::array<Reach, 64>, 2> open_reach;  // By colour and square.
extern const std::array<LinesThrough, 64> lines_through;
extern const LineAttacks line_attacks;
extern const Ways ways;

// The squares that a queen or a knight on `square` attacks. With one piece's open reach, they are that piece's.
inline Bitboard seen_from(std::size_t square, Bitboard occupied) {
  Bitboard seen = open_lines[square].knight;
#ifdef __x86_64__
  if (has_fast_pext) {
    const auto& [squares, table_rows] = lines_through[square];
    for (std::size_t line = 0; line < squares.size(); ++line)
      seen |= deposit_bits(line_attacks[table_rows[line] + extract_bits(occupied, squares[line])], squares[line]);
    return seen;
  }
#endif
  return seen | bishop_attacks(square, occupied) | rook_attacks(square, occupied);
}

// Whether one of `enemies` attacks a king of `color` on `square`. Cheaper than attackers().
inline bool is_attacked(const Board& board, std::size_t square, Color color, Bitboard enemies, Bitboard occupied) {
  Bitboard in_reach = 0;
  for (std::size_t piece = 0; piece < board.by_piece.size(); ++piece)
    in_reach |= open_reach[std::to_underlying(color)][square].attacks[piece] & board.by_piece[piece];
  in_reach &= enemies;
  // There are seldom more than two, so testing two at a time makes the loop's end easy to foresee.
  do {
    for (int tested = 0; tested < 2; ++tested, in_reach &= in_reach - 1)
      if ((ways[square][first_square_or_none(in_reach)] & occupied) == 0) return true;
  } while (in_reach != 0);
  return false;
}

}  // namespace forkscan
