// Gathers the lanes' portions into rounds. A round is one filling of the shuffle buffer.
#pragma once

#include <deque>
#include <exception>

#include "stream/permutation.hpp"
#include "stream/portions.hpp"

namespace forkscan {

// All that it takes to make a round again.
struct RoundMark {
  std::uint64_t number = 0;
  std::vector<LaneMark> lanes;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundMark, number, lanes)

// Its rows stay in their portions, and are never moved: only the numbers by which they are asked for are shuffled.
class Round {
 public:
  explicit Round(RoundMark mark) : mark_(std::move(mark)) {}

  void add(const Portion& portion, std::size_t count);
  void shuffle(std::uint64_t seed);

  [[nodiscard]] const RoundMark& mark() const { return mark_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const PackedRow& operator[](std::size_t place) const {
    const std::size_t row = order_ ? (*order_)(place) : place;
    const Run* run = &runs_[first_runs_[row / stride]];
    while (row >= run->end) ++run;
    return run->last[static_cast<std::ptrdiff_t>(row + 1 - run->end)];
  }

 private:
  static constexpr std::size_t stride = 256;

  // Some rows of one portion.
  struct Run {
    std::size_t end;  // In the round.
    const PackedRow* last;
    std::shared_ptr<const void> owner;
  };

  RoundMark mark_;
  std::size_t size_ = 0;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> first_runs_;  // For every `stride` rows, the run that holds the first.
  std::optional<Permutation> order_;
};

class Mixer {
 public:
  Mixer(const StreamPlan& plan, std::uint64_t first_round, std::uint64_t seed);

  void add(std::size_t lane, Portion portion);
  // The lane has no more. The error is thrown when a round would need more, so it does not matter how far threads have
  // read ahead.
  void fail(std::size_t lane, std::exception_ptr error);

  // Whether the next round still waits for it.
  [[nodiscard]] bool needs(std::size_t lane) const;
  [[nodiscard]] bool has_round() const;
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  std::shared_ptr<const Round> take_round();

 private:
  struct Queue {
    std::deque<Portion> portions;
    std::size_t rows = 0, pass_ends = 0;
    std::exception_ptr error;

    [[nodiscard]] std::size_t rows_in_pass() const;
    void move_to(Round& round, std::size_t count);
  };

  [[nodiscard]] std::size_t quota(std::size_t lane) const;

  const StreamPlan& plan_;
  std::vector<Queue> queues_;
  std::uint64_t round_, seed_;
  bool has_ended_ = false;
};

}  // namespace forkscan
