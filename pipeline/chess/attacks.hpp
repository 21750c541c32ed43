// What one piece attacks on one board.
#pragma once

#include <utility>

#include "chess/squares.hpp"

namespace forkscan {

// The squares reached by up to `reach` steps, stopping on the first occupied one. Slow: for making tables.
constexpr Bitboard walk(int square, int east, int north, int reach, Bitboard occupied = 0) {
  Bitboard reached = 0;
  for (int steps = 1; steps <= reach && (reached & occupied) == 0; ++steps) {
    const int file = square % 8 + steps * east, rank = square / 8 + steps * north;
    if (file >= 0 && file < 8 && rank >= 0 && rank < 8) reached |= bit(8 * rank + file);
  }
  return reached;
}

// From one square of an empty board.
struct alignas(64) OpenLines {
  Bitboard file, rank, diagonal, antidiagonal, knight, king;
  std::array<Bitboard, 2> pawn;
};

inline constexpr auto open_lines = [] {
  std::array<OpenLines, 64> table{};
  for (int square = 0; square < 64; ++square) {
    const auto both_ways = [square](int east, int north, int reach) {
      return walk(square, east, north, reach) | walk(square, -east, -north, reach);
    };
    table[square] = {
        .file = both_ways(0, 1, 7),
        .rank = both_ways(1, 0, 7),
        .diagonal = both_ways(1, 1, 7),
        .antidiagonal = both_ways(-1, 1, 7),
        .knight = both_ways(1, 2, 1) | both_ways(2, 1, 1) | both_ways(-1, 2, 1) | both_ways(-2, 1, 1),
        .king = both_ways(0, 1, 1) | both_ways(1, 0, 1) | both_ways(1, 1, 1) | both_ways(-1, 1, 1),
        .pawn = {walk(square, 1, 1, 1) | walk(square, -1, 1, 1), walk(square, 1, -1, 1) | walk(square, -1, -1, 1)}};
  }
  return table;
}();

// By the occupancy of files b to g, and the slider's file.
inline constexpr auto rank_attacks = [] {
  std::array<std::array<std::uint8_t, 8>, 64> table{};
  for (Bitboard inner = 0; inner < 64; ++inner)
    for (int file = 0; file < 8; ++file)
      table[inner][file] = walk(file, 1, 0, 7, inner << 1) | walk(file, -1, 0, 7, inner << 1);
  return table;
}();

// Hyperbola quintessence, for a line with one square to a rank. Subtracting the slider borrows from the first
// blocker above it, which changes just the squares up to that one. Flipping the ranks does the same downward.
constexpr Bitboard slide_along(Bitboard line, Square square, Bitboard occupied) {
  const Bitboard blockers = occupied & line;
  return ((blockers - bit(square)) ^ flip_ranks(flip_ranks(blockers) - bit(square ^ 56))) & line;
}

constexpr Bitboard bishop_attacks(Square square, Bitboard occupied) {
  const OpenLines& lines = open_lines[square];
  return slide_along(lines.diagonal, square, occupied) | slide_along(lines.antidiagonal, square, occupied);
}

constexpr Bitboard rook_attacks(Square square, Bitboard occupied) {
  const unsigned rank_start = square & 56;
  const Bitboard along_rank = rank_attacks[occupied >> (rank_start + 1) & 63][file_of(square)];
  return slide_along(open_lines[square].file, square, occupied) | along_rank << rank_start;
}

constexpr Bitboard pawn_attacks(Color color, Square square) {
  return open_lines[square].pawn[std::to_underlying(color)];
}

constexpr Bitboard attacks(Piece piece, Color color, Square square, Bitboard occupied) {
  switch (piece) {
    case Piece::pawn: return pawn_attacks(color, square);
    case Piece::knight: return open_lines[square].knight;
    case Piece::bishop: return bishop_attacks(square, occupied);
    case Piece::rook: return rook_attacks(square, occupied);
    case Piece::queen: return bishop_attacks(square, occupied) | rook_attacks(square, occupied);
    default: return open_lines[square].king;
  }
}

// The pieces of both colours that attack `square`, with sliders blocked by `occupied`.
constexpr Bitboard attackers(const Board& board, Square square, Bitboard occupied) {
  const Bitboard pawns = (pawn_attacks(Color::black, square) & board[Color::white]) |
                         (pawn_attacks(Color::white, square) & board[Color::black]);
  return (pawns & board[Piece::pawn]) | (open_lines[square].knight & board[Piece::knight]) |
         (open_lines[square].king & board[Piece::king]) |
         (bishop_attacks(square, occupied) & (board[Piece::bishop] | board[Piece::queen])) |
         (rook_attacks(square, occupied) & (board[Piece::rook] | board[Piece::queen]));
}

// Empty unless the two squares share a line.
constexpr Bitboard between(Square one, Square other) {
  if (contains(bishop_attacks(one, 0), other)) return bishop_attacks(one, bit(other)) & bishop_attacks(other, bit(one));
  if (contains(rook_attacks(one, 0), other)) return rook_attacks(one, bit(other)) & rook_attacks(other, bit(one));
  return 0;
}

}  // namespace forkscan
