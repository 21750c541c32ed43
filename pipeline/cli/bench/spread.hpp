// How far the rounds of `forkscan bench` disagree about one figure. docs/benchmarks.md has the definition.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace forkscan {

// One figure, as each round measured it.
using ByRound = std::vector<double>;

// Above this spread a figure is called noisy.
inline constexpr double noisy_spread = 0.10;

// The least value that at least three quarters of the others do not exceed.
inline double upper_quartile(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t last = values.size() - 1;
  return values[last - last / 4];
}

// The share by which the round at the upper quartile took longer than the best. The slowest quarter is left out,
// because otherwise more rounds could only widen the spread.
inline double spread_of_times(const ByRound& times) {
  const double best = std::ranges::min(times);
  if (best <= 0) return 0;  // Too short for the clock.
  return std::round(1e4 * (upper_quartile(times) / best - 1)) / 1e4;
}

// The same for figures of which more is better.
inline double spread_of_rates(ByRound rates) {
  for (double& rate : rates) rate = 1 / rate;
  return spread_of_times(rates);
}

}  // namespace forkscan
