// The rules of chess on an array of letters, square by square. It shares no logic with the product.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "forkscan/chess.hpp"

namespace reference {

using Squares = std::vector<int>;
inline constexpr int white = 0, black = 1, nobody = -1;

struct Direction {
  int east, north;
  friend bool operator==(const Direction&, const Direction&) = default;
};

struct Move {
  int from, to;  // In castling, the king's and its rook's.
  char promotion = ' ';
};

struct Game {
  std::string letters = std::string(64, '.');  // From a1; capitals are White's.
  int turn = white;
  Squares castling_rooks;
  int en_passant = -1;

  [[nodiscard]] int color(int square) const;
  [[nodiscard]] char type(int square) const;  // In lower case.
  [[nodiscard]] int value(int square) const;
  [[nodiscard]] Squares pieces(int side) const;
  [[nodiscard]] int king(int side) const;

  // The pieces met from `square` in one direction, nearest first.
  [[nodiscard]] Squares line_up(int square, Direction direction) const;
  // What a piece of that type and colour would attack from `square`.
  [[nodiscard]] Squares attacks(char piece, int side, int square) const;
  [[nodiscard]] Squares attacks(int square) const { return attacks(type(square), color(square), square); }
  [[nodiscard]] Squares attackers(int side, int square) const;
  [[nodiscard]] bool in_check(int side) const { return !attackers(1 - side, king(side)).empty(); }

  [[nodiscard]] std::vector<Move> legal_moves() const;
  [[nodiscard]] Game after(Move move) const;
  [[nodiscard]] Game passed() const;
  [[nodiscard]] int landing(Move move) const;  // In castling, the rook's.

  [[nodiscard]] forkscan::Board board() const;
  [[nodiscard]] std::string fen() const;
};

// None for a piece that does not slide.
std::vector<Direction> slides_of(char piece);
bool has(const Squares& squares, int square);
forkscan::Bitboard bits(const Squares& squares);
// "a1 h8".
Squares named(const std::string& names);
// Four fields; K and Q mean the corner rooks.
Game from_fen(const std::string& fen);

// Playouts from Chess960 starts and from scattered boards: rich in checks, promotions, castling and en passant.
std::vector<Game> random_games(std::size_t count, unsigned seed);
// How many of those the largest tests take. Emulators and sanitizers are slow, and lower it with
// FORKSCAN_TEST_POSITIONS.
std::size_t test_positions();

}  // namespace reference
