// Each plane, flag and level is named here, once, for the file, the command line and Python.
#pragma once

#include <array>
#include <string_view>

#include "forkscan/chess.hpp"

namespace forkscan {

struct PlaneName {
  std::string_view name;
  Plane first;
  std::size_t count;  // Six where there is a plane for each piece.
  std::string_view meaning;
};

inline constexpr std::array<PlaneName, 14> plane_names{{
    {"attacks", Plane::attacks, 6, "squares attacked by own pieces of each type"},
    {"fork_squares", Plane::fork_squares, 6, "squares from which each type would attack two or more enemy pieces"},
    {"attacked_twice", Plane::attacked_twice, 1, "squares attacked by two or more own pieces"},
    {"forkers", Plane::forkers, 1, "own pieces that attack two or more enemy pieces"},
    {"forkers_multiple", Plane::forkers_multiple, 1, "own pieces that attack three or more enemy pieces"},
    {"forkers_line", Plane::forkers_line, 1, "own sliders between two targets on one line"},
    {"forkers_vee", Plane::forkers_vee, 1, "own sliders with targets on two different lines"},
    {"forked", Plane::forked, 1, "enemy pieces attacked by a forker"},
    {"checkers", Plane::checkers, 1, "own pieces that give check"},
    {"pinned", Plane::pinned, 1, "enemy pieces alone between an own slider and their king"},
    {"skewered", Plane::skewered, 1, "enemy pieces attacked by a cheaper slider, with a cheaper non-pawn behind"},
    {"hanging", Plane::hanging, 1, "enemy pieces, not the king, attacked and not defended"},
    {"batteries", Plane::batteries, 1, "own sliders that see another along a line that both move along"},
    {"discoverers", Plane::discoverers, 1, "own pieces alone between an own slider and an enemy piece"},
}};

// Entry n names the flag in bit n.
inline constexpr std::array<std::string_view, 15> flag_names{
    "FORK",         "MULTIPLE",      "LINE",   "VEE", "CHECK", "ROYAL",   "DISCOVERED", "DISCOVERED_CHECK",
    "DOUBLE_CHECK", "DOUBLE_ATTACK", "SKEWER", "PIN", "SAFE",  "WINNING", "PROVEN"};

inline constexpr std::array<std::string_view, 4> level_names{"none", "winning", "safe", "all"};
inline constexpr std::array<std::string_view, 5> isa_names{"scalar", "sse2", "avx2", "avx512", "neon"};
inline constexpr std::array<std::string_view, 2> color_names{"White", "Black"};
inline constexpr std::array<std::string_view, 6> piece_names{"pawn", "knight", "bishop", "rook", "queen", "king"};

}  // namespace forkscan
