// For each side, what the best of its WINNING moves that are PROVEN pays. docs/training.md compares other layouts.
#include <algorithm>
#include <ranges>
#include <utility>

#include "encode/feature_sets.hpp"
#include "forkscan/engine.hpp"

namespace forkscan {

Feature* forks_proven_from_proofs(const Results& proofs, std::size_t row, Feature* out) {
  std::array<unsigned, 2> best{};
  for (const auto& [tactic, payoff] : std::views::zip(proofs.tactics[row], proofs.payoffs[row])) {
    unsigned& best_payoff = best[std::to_underlying(tactic.color)];
    if (tactic.has(flag::proven)) best_payoff = std::max<unsigned>(best_payoff, payoff);
  }

  // A side's inputs stand for one to eight pawns, nine or more, and a mate.
  constexpr unsigned per_side = forks_proven_size / 2;
  for (const unsigned color : {0, 1}) {
    if (best[color] == 0) continue;
    const unsigned input = best[color] == mate_payoff ? per_side - 1 : std::min(best[color], per_side - 1) - 1;
    *out++ = {per_side * color + input, per_side * (1 - color) + input};
  }
  return out;
}

Feature* encode_forks_proven(const Board& board, Feature* out) {
  // Most boards have nothing to prove, and this tells so sooner than a batch does.
  std::array<Tactic, max_tactics> room;
  if (find_tactics(board, Level::winning, room).empty()) return out;

  thread_local Batch batch;
  thread_local Results proofs;
  batch.clear();
  batch.push_back(board);
  evaluate(batch, with_proofs({}), proofs);
  return forks_proven_from_proofs(proofs, 0, out);
}

}  // namespace forkscan
