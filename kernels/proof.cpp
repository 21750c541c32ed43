#include "proof.hpp"

#include <algorithm>

#include "dispatch.hpp"
#include "search/tasks.hpp"

namespace forkscan::internal {
namespace {

// Closes in on one move's payoff, and then asks whether another move does as well.
class ProofTask {
 public:
  void begin(const Root& before, Tactic& tactic, std::uint8_t& payoff, Slot slot) noexcept {
    tactic_ = &tactic;
    payoff_ = &payoff;
    before_ = after_ = before;
    won_ = after_.play(tactic);
    least_ = 0;
    most_ = mate_payoff;
    ask_for_reply(1, slot);  // This settles most moves.
  }

  bool go_on(Slot slot) noexcept { return least_ < most_ ? narrow_payoff(slot) : weigh_rival(slot); }

 private:
  // Is there a reply that keeps the move below `guess`?
  void ask_for_reply(int guess, Slot slot) noexcept {
    guess_ = guess;
    slot.ask(after_, {.need = won_ - guess + 1, .must_move = true});
  }

  // Most payoffs are small, so the guess doubles until a reply holds. Then what is left is halved.
  [[nodiscard]] int next_guess() const noexcept {
    return most_ == mate_payoff ? std::min(std::max(won_, 2 * least_), most_) : (least_ + most_ + 1) / 2;
  }

  bool narrow_payoff(Slot slot) noexcept {
    if (slot.says_yes()) most_ = guess_ - 1;
    else least_ = guess_;
    if (least_ < most_) {
      ask_for_reply(next_guess(), slot);
      return true;
    }
    *payoff_ = static_cast<std::uint8_t>(least_);
    if (least_ == mate_payoff) tactic_->flags |= flag::proven;
    if (least_ == mate_payoff || least_ <= won_) return false;
    slot.ask(before_, {.need = least_, .plies = 1 + proof_plies});
    return true;
  }

  bool weigh_rival(Slot slot) noexcept {
    if (!slot.says_yes()) {
      tactic_->flags |= flag::proven;
      return false;
    }
    const bool is_itself = slot.first_move(before_) == before_.move_of(*tactic_) && !before_.underpromotes(*tactic_);
    if (is_itself) slot.ask_for_another();
    return is_itself;
  }

  Tactic* tactic_ = nullptr;
  std::uint8_t* payoff_ = nullptr;
  Root before_, after_;
  int won_ = 0;               // The material that the move itself wins.
  int least_ = 0, most_ = 0;  // The payoff is known to lie between these, inclusive.
  int guess_ = 0;             // The payoff that the current question tests.
};

}  // namespace

void prove(const Batch& batch, Isa isa, Results& results, const TacticFilter& wanted) {
  const BoardTile* const tiles = tiles_of(batch).data();
  std::vector<Tactic>& tactics = results.tactics.values;
  results.payoffs.offsets = results.tactics.offsets;
  results.payoffs.values.assign(tactics.size(), 0);

  std::size_t row = 0, next = 0;
  run_tasks<ProofTask>(kernels_for(isa), [&](ProofTask& task, Slot slot) {
    while (next < tactics.size()) {
      const std::size_t at = next++;
      while (results.tactics.offsets[row + 1] <= at) ++row;
      if (wanted && !wanted(row, tactics[at])) continue;
      task.begin(Root(tiles, row, tactics[at].color), tactics[at], results.payoffs.values[at], slot);
      return true;
    }
    return false;
  });
}

Answer answer(const Board& board, Question question) {
  SearchSlots slots = idle_slots();
  const Root root(board);
  Slot slot(slots, 0);
  slot.ask(root, question);
  kernels_for(best_isa()).search(slots, 1);
  return {slot.says_yes(), slot.says_yes() ? slot.first_move(root) : std::nullopt};
}

}  // namespace forkscan::internal
