// The definitions of docs/features.md, taken word by word: make every move, and look.
#pragma once

#include "reference/rules.hpp"

namespace reference {

using Planes = std::array<forkscan::Bitboard, forkscan::plane_count>;

Planes planes(const Game& game, int side);

// Every move that counts, listed or not, with the game after it.
struct Outcome {
  forkscan::Tactic tactic;
  int best_worth;
  Game after;
};
std::vector<Outcome> outcomes(const Game& game);

// Sorted.
std::vector<forkscan::Tactic> tactics(const Game& game, unsigned required_flags = 0);
// Ascending in White's view.
std::vector<forkscan::Views<std::uint16_t>> fork_indices(const Game& game);

}  // namespace reference
