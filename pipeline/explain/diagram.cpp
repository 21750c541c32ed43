#include <fmt/format.h>
#include <fmt/ranges.h>

#include "chess/fen.hpp"
#include "explain/words.hpp"

namespace forkscan {
namespace {

char letter_on(const Board& board, Square square, char if_empty) {
  return contains(board.occupied(), square) ? letter_of(color_on(board, square), piece_on(board, square)) : if_empty;
}

// The numbers are from a terminal's palette of 256 colours.
std::string colored_square(const Findings& findings, Square square) {
  constexpr int dark = 137, light = 180, green = 71, red = 167, white = 231, black = 16;
  Bitboard forkers = 0, forked = 0;
  for (const StandingFork& fork : findings.forks) {
    forkers |= bit(fork.square);
    forked |= fork.targets;
  }
  const int plain_ground = (rank_of(square) + file_of(square)) % 2 == 0 ? dark : light;
  const int ground = contains(forkers, square) ? green : contains(forked, square) ? red : plain_ground;
  return fmt::format("\x1B[1;48;5;{};38;5;{}m {} \x1B[m", ground,
                     contains(findings.position[Color::white], square) ? white : black,
                     letter_on(findings.position, square, ' '));
}

}  // namespace

std::string board_diagram(const Findings& findings, bool colored, bool flipped) {
  std::string text;
  for (int row = 0; row < 8; ++row) {
    const int rank = flipped ? row : 7 - row;
    text += fmt::format("  {} ", rank + 1);
    for (int column = 0; column < 8; ++column) {
      const auto square = static_cast<Square>(8 * rank + (flipped ? 7 - column : column));
      text +=
          colored ? colored_square(findings, square) : fmt::format(" {}", letter_on(findings.position, square, '.'));
    }
    text += '\n';
  }
  const std::string_view files = flipped ? "hgfedcba" : "abcdefgh";
  return text + fmt::format("     {}\n", fmt::join(files, colored ? "  " : " "));
}

}  // namespace forkscan
