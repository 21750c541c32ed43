// SVG pictures.
#pragma once

#include "explain/findings.hpp"

namespace forkscan {

// The board, with the forks, pins and skewers that stand, and each side's best moves: those that work, and one that
// fails.
std::string board_svg(const Findings& findings, bool flipped = false);

// A board for each piece, darker where more of its winning forks land.
std::string heat_maps_svg(const std::array<std::array<std::uint64_t, 64>, 6>& counts, std::uint64_t positions);
// One of those boards by itself, and its words.
std::string heat_map_svg(const std::array<std::uint64_t, 64>& by_square);
std::string heat_map_caption(Piece piece, const std::array<std::uint64_t, 64>& by_square);

}  // namespace forkscan
