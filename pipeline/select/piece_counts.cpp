#include "select/piece_counts.hpp"

#include <algorithm>
#include <numeric>

namespace forkscan {

PieceCountTable piece_count_target(std::span<const double> weights) {
  const auto slope_at = [&](std::size_t knot) {
    const std::size_t left = std::max<std::size_t>(knot, 1) - 1, right = std::min(knot + 1, weights.size() - 1);
    return (weights[right] - weights[left]) / static_cast<double>(right - left);
  };
  PieceCountTable target{};
  for (std::size_t pieces = 0; pieces < target.size(); ++pieces) {
    const std::size_t knot = std::min<std::size_t>(pieces / 8, 3);
    const double done = static_cast<double>(pieces - 8 * knot) / 8, rest = 1 - done;
    // Hermite's cubic: each end's height and slope, weighted by nearness.
    target[pieces] = std::max(0.0, rest * rest * (weights[knot] * (1 + 2 * done) + slope_at(knot) * done) +
                                       done * done * (weights[knot + 1] * (1 + 2 * rest) - slope_at(knot + 1) * rest));
  }
  const double sum = std::accumulate(target.begin(), target.end(), 0.0);
  for (double& share : target) share = sum > 0 ? share / sum : 1.0 / target.size();
  return target;
}

// The count that is most in excess is kept once in forty times. Later reviews also let old rows fade.
void PieceCountBalancer::review() {
  constexpr std::array<std::uint64_t, 5> early_reviews{100, 500, 1000, 2500, 5000};
  const bool is_early = state.rows < review_rows;
  if (is_early && !std::ranges::binary_search(early_reviews, state.rows)) return;
  double excess = 0;
  for (std::size_t pieces = 0; pieces < target_.size(); ++pieces)
    if (target_[pieces] > 0) excess = std::max(excess, state.seen[pieces] / (state.all_seen * target_[pieces]));
  if (excess > 0) state.generosity = excess / 40;
  if (is_early) return;
  for (double& rows : state.seen) rows /= 2;
  state.all_seen /= 2;
}

}  // namespace forkscan
