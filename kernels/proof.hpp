// Internal: payoffs and PROVEN, as docs/proof.md defines them.
#pragma once

#include <functional>

#include "forkscan/batch.hpp"
#include "search/question.hpp"

namespace forkscan::internal {

using TacticFilter = std::function<bool(std::size_t row, const Tactic&)>;

// Fills `results.payoffs`, and raises flag::proven among `results.tactics`, which are those of `batch`.
// A tactic that `wanted` rejects is not searched, and gets 0.
void prove(const Batch& batch, Isa isa, Results& results, const TacticFilter& wanted = nullptr);

struct Answer {
  bool yes;
  std::optional<FirstMove> move;  // The move that succeeds. It is absent after a no, or if stopping succeeds.
};

// Answers a single question, which leaves the other lanes idle.
Answer answer(const Board& board, Question question);

}  // namespace forkscan::internal
