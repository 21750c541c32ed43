// The speed baseline: the same results, one board at a time, as an engine would compute them.
#pragma once

#include <span>

#include "forkscan/chess.hpp"

namespace forkscan::baseline {

using BothPlanes = std::array<std::array<Bitboard, plane_count>, 2>;

// On x86-64 this needs BMI2, for its attack tables. Call it first.
void prepare();
void find_planes(const Board& board, BothPlanes& out);
std::span<Tactic> find_tactics(const Board& board, std::span<Tactic, max_tactics> out);

}  // namespace forkscan::baseline
