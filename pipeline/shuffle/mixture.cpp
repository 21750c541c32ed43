#include "shuffle/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace forkscan {

Mixture::Mixture(std::span<const double> weights, std::span<const std::uint64_t> rows, std::uint64_t seed)
    : draws_(seed, RandomWords::Purpose::choice) {
  double rows_per_weight = std::numeric_limits<double>::infinity();
  for (const auto [row_count, weight] : std::views::zip(rows, weights))
    rows_per_weight = std::min(rows_per_weight, static_cast<double>(row_count) / weight);
  for (const auto [row_count, weight] : std::views::zip(rows, weights)) {
    const auto share = static_cast<std::uint64_t>(std::round(rows_per_weight * weight));
    quotas_.push_back({std::min(share, row_count), row_count});
    surplus_ += row_count - quotas_.back().wanted;
  }
}

// Selection sampling: a row stays with the chance of the rows still wanted among those still to come.
bool Mixture::keeps_next_of(std::size_t input) {
  Quota& quota = quotas_[input];
  const bool stays = draws_.next() % quota.to_come-- < quota.wanted;
  quota.wanted -= stays ? 1 : 0;
  return stays;
}

}  // namespace forkscan
