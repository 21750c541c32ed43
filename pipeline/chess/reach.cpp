#include "chess/reach.hpp"

#include <ranges>
#include <utility>

namespace forkscan {

constexpr std::array<std::array<Reach, 64>, 2> open_reach = [] {
  std::array<std::array<Reach, 64>, 2> table{};
  for (const Color color : both_colors) {
    const bool is_white = color == Color::white;
    for (Square square = 0; square < 64; ++square) {
      Reach& reach = table[std::to_underlying(color)][square];
      for (const Piece piece : all_pieces) reach.attacks[std::to_underlying(piece)] = attacks(piece, color, square, 0);
      const bool is_unmoved = rank_of(square) == (is_white ? 1 : 6);
      reach.pawn_steps = walk(square, 0, is_white ? 1 : -1, is_unmoved ? 2 : 1);
      for (const Square to : SquaresOf(reach.pawn_steps))
        table[std::to_underlying(!color)][to].pawn_sources |= bit(square);
    }
  }
  return table;
}();

constexpr std::array<LinesThrough, 64> lines_through = [] {
  std::array<LinesThrough, 64> table{};
  for (Square square = 0; square < 64; ++square) {
    const OpenLines& open = open_lines[square];
    for (const auto [at, line] :
         std::views::enumerate(std::array{open.file, open.rank, open.diagonal, open.antidiagonal})) {
      table[square].squares[at] = line | bit(square);
      table[square].table_rows[at] = std::size_t{256} * count_below(line, square);
    }
  }
  return table;
}();

constexpr LineAttacks line_attacks = [] {
  LineAttacks table{};
  for (std::size_t place = 0; place < 8; ++place)
    for (std::size_t occupied = 0; occupied < 256; ++occupied)
      table[256 * place + occupied] = rank_attacks[occupied >> 1 & 63][place];
  return table;
}();

constexpr Ways ways = [] {
  Ways table{};
  for (Square one = 0; one < 64; ++one) {
    for (const Square other : SquaresOf(attacks(Piece::queen, Color::white, one, 0) & (bit(one) - 1)))
      table[one][other] = table[other][one] = between(one, other);
    table[one][no_square] = ~Bitboard{0};
  }
  return table;
}();

}  // namespace forkscan
