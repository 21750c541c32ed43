// Past these an input is refused, so that a wrong file costs little time and memory. docs/inputs.md lists them.
#pragma once

#include <string_view>

namespace forkscan {

inline constexpr std::size_t longest_line = 1 << 20;
// Of one record, such as a game.
inline constexpr std::size_t longest_stretch = 1 << 24;
inline constexpr std::size_t most_lines_in_a_row = 1000;
// As many as a binpack's chain can hold.
inline constexpr std::size_t most_plies = 65'536;
inline constexpr std::size_t deepest_nesting = 1000;
// Of compression, and of archives inside archives.
inline constexpr int most_layers = 8;
inline constexpr std::size_t most_bad_records_in_a_row = 1'000'000;

inline constexpr const char* too_many_plies = "the game has more than 65,536 plies";

// Brackets in strings count too: no real text has so many that are open.
constexpr bool nests_too_deep(std::string_view json) {
  std::size_t depth = 0;
  for (const char letter : json) {
    if ((letter == '[' || letter == '{') && ++depth > deepest_nesting) return true;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
  }
  return false;
}

}  // namespace forkscan
