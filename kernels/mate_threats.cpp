#include "mate_threats.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "dispatch.hpp"
#include "search/tasks.hpp"

namespace forkscan {
namespace internal {
namespace {

struct FoundThreat {
  std::size_t row;
  bool castles;
  MateThreat threat;

  [[nodiscard]] auto place() const noexcept {
    const int square = castles ? -threat.square : threat.square;
    return std::tuple(row, threat.color, castles, threat.origin, square, threat.piece != Piece::queen);
  }
};

// Makes one move, gives its side the turn again, and collects every mate in one.
class MateTask {
 public:
  void begin(const BoardTile* tiles, std::size_t row, const Tactic& move, std::vector<FoundThreat>& out,
             Slot slot) noexcept {
    out_ = &out;
    again_ = Root(tiles, row, move.color);
    found_ = {row, again_.castles(move), {move.color, move.origin, move.square, move.piece, move.targets, 0}};
    again_.play(move);
    again_.pass();
    ask_for_mate(false, slot);
  }

  bool go_on(Slot slot) {
    if (slot.says_yes()) {
      found_.threat.mating_squares |= Bitboard{1} << again_.landing_of(slot.first_move(again_).value());
      slot.ask_for_another();
      return true;
    }
    // Where a new rook or bishop mates, a queen does too. A knight needs a search of its own.
    if (!to_knight_ && again_.may_promote()) {
      ask_for_mate(true, slot);
      return true;
    }
    if (found_.threat.mating_squares != 0) out_->push_back(found_);
    return false;
  }

 private:
  void ask_for_mate(bool to_knight, Slot slot) noexcept {
    to_knight_ = to_knight;
    slot.ask(again_, {.need = mate_payoff, .plies = 1, .must_move = true, .to_knight = to_knight});
  }

  std::vector<FoundThreat>* out_ = nullptr;
  Root again_;
  FoundThreat found_{};
  bool to_knight_ = false;
};

// The moves that would be mate threats if they threatened mate, graded a tile at a time.
class ThreatCandidates {
 public:
  ThreatCandidates(const Batch& batch, const Kernels& kernels) : batch_(batch), kernels_(kernels) {}

  // Returns null when no move is left.
  const TileTactic* next() noexcept {
    while (true) {
      while (rows_ > 0 && next_ < ends_[rows_ - 1]) {
        const TileTactic& move = moves_[next_++];
        if ((move.flags & (flag::check | flag::discovered_check)) == 0) return &move;
      }
      if (first_row_ + rows_ == batch_.size()) return nullptr;
      first_row_ += rows_;
      rows_ = std::min(tile_size, batch_.size() - first_row_);
      next_ = 0;
      kernels_.tactics(tiles_of(batch_)[first_row_ / tile_size], rows_, flag::safe | worthy_target,
                       {moves_.get(), ends_.data()});
    }
  }
  // The row in the batch of the move that next() has just given.
  [[nodiscard]] std::size_t row_of(const TileTactic& move) const noexcept { return first_row_ + move.row; }

 private:
  const Batch& batch_;
  const Kernels& kernels_;
  std::unique_ptr<TileTactic[]> moves_ =
      std::make_unique_for_overwrite<TileTactic[]>(tile_size * max_tactics + overshoot);
  std::array<std::uint32_t, tile_size> ends_{};
  std::size_t first_row_ = 0, rows_ = 0, next_ = 0;
};

}  // namespace
}  // namespace internal

void find_mate_threats(const Batch& batch, Isa isa, Ragged<MateThreat>& out) {
  using namespace internal;
  const Kernels& kernels = kernels_for(isa);
  ThreatCandidates candidates(batch, kernels);
  std::vector<FoundThreat> found;
  run_tasks<MateTask>(kernels, [&](MateTask& task, Slot slot) {
    const TileTactic* const move = candidates.next();
    if (move != nullptr) task.begin(tiles_of(batch).data(), candidates.row_of(*move), *move, found, slot);
    return move != nullptr;
  });

  std::ranges::sort(found, std::less(), &FoundThreat::place);
  out.clear();
  auto next = found.begin();
  for (std::size_t row = 0; row < batch.size(); ++row) {
    for (; next != found.end() && next->row == row; ++next) out.values.push_back(next->threat);
    out.end_row();
  }
}

}  // namespace forkscan
