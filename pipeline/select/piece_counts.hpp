// Skips rows so that the piece counts of the rest approach a target, by nnue-pytorch's rule.
#pragma once

#include <span>

#include "select/skipping.hpp"

namespace forkscan {

// By the number of pieces.
using PieceCountTable = std::array<double, 33>;

// A smooth curve through five weights, at 0, 8, 16, 24 and 32 pieces, and never below 0.
PieceCountTable piece_count_target(std::span<const double> weights);

// A row's chance is in proportion to its count's target, over how often that count has come of late.
class PieceCountBalancer {
 public:
  // All that it has learnt.
  struct State {
    PieceCountTable seen{};
    double all_seen = 0;
    double generosity = 1;  // The chance of a count that comes exactly as often as it should.
    std::uint64_t rows = 0;
  };

  PieceCountBalancer(std::span<const double> weights, std::uint64_t seed)
      : target_(piece_count_target(weights)), seed_(seed) {}

  // For every row, in order.
  bool keeps(unsigned pieces) {
    state.seen[pieces] += 1;
    state.all_seen += 1;
    ++state.rows;
    if (state.rows < review_rows || state.rows % review_rows == 0) review();
    return as_fraction(stir(seed_ + state.rows)) * state.seen[pieces] <
           state.generosity * state.all_seen * target_[pieces];
  }

  State state;

 private:
  static constexpr std::uint64_t review_rows = 10'000;
  void review();

  PieceCountTable target_;
  std::uint64_t seed_;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PieceCountBalancer::State, seen, all_seen, generosity, rows)

}  // namespace forkscan
