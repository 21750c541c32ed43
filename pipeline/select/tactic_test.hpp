// A question about a position's tactics, such as "mover:fork+proven" or "either:pinned+knight".
#pragma once

#include <optional>
#include <span>

#include "chess/row.hpp"
#include "forkscan/batch.hpp"
#include "select/tactic_terms.hpp"

namespace forkscan {

// A move's flags, and a bit for whose move it is. A test looks for these first, since most moves lack them.
using TacticMarks = unsigned;
inline constexpr TacticMarks movers_mark = 1U << 16, opponents_mark = 1U << 17;

constexpr TacticMarks marks_of(const Row& row, const Tactic& tactic) {
  return tactic.flags | (tactic.color == row.position.turn ? movers_mark : opponents_mark);
}
constexpr bool has_marks(TacticMarks marks, TacticMarks all_of) { return (marks & all_of) == all_of; }

class TacticTest {
 public:
  // Throws UsageError.
  explicit TacticTest(const std::string& text);

  // Makes `request` ask for all that holds() reads, apart from proofs.
  void widen(Request& request) const;
  [[nodiscard]] bool needs_move() const;
  [[nodiscard]] bool needs_proof() const { return needs_proof_; }
  // No move passes without all of these. A test of a plane has none.
  [[nodiscard]] TacticMarks needed_marks() const { return needed_marks_; }
  // Whether `tactic` passes all but the terms that need a proof, and there are such terms.
  [[nodiscard]] bool turns_on_proof(const Row& row, const Tactic& tactic) const;

  // `row` is the one at `at` in `results`.
  [[nodiscard]] bool holds(const Results& results, std::size_t at, const Row& row) const;
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  [[nodiscard]] bool asks_about(Color color, const Row& row) const;
  [[nodiscard]] bool allows(Piece piece) const;
  // Without a payoff, the terms that need a proof are left out. `missed` always is, as it takes all moves to tell.
  [[nodiscard]] bool passes(const Row& row, const Tactic& tactic, std::optional<unsigned> payoff) const;
  [[nodiscard]] Bitboard squares(const Planes& planes, std::size_t at, Color color, const Board& board) const;

  std::string reason_;
  TacticTerms parsed_;
  std::optional<TacticTerm> plane_;
  TacticMarks needed_marks_ = 0;
  bool needs_proof_ = false;
};

// All that some tests read about `rows`. Each test has widened `request`. The result lasts until this thread's next
// call.
const Results& evaluate_for_tests(std::span<const Row> rows, const Request& request,
                                  std::initializer_list<std::span<const TacticTest>> groups);

}  // namespace forkscan
