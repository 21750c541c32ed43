// Turns the rounds of `forkscan bench` into its JSON, from which the table is drawn. docs/benchmarks.md lists the keys.
#pragma once

#include "base/json.hpp"
#include "cli/bench/rounds.hpp"

namespace forkscan {

// A rank is slow below this share of the median rate.
inline constexpr double slow_share = 0.85;

// Throws Failure if two ISAs gave different results.
Json node_report(const BenchInput& input, const BenchRounds& rounds);
Json rank_report(std::size_t rank, const BenchRounds& rounds);
// Adds the ranks' rates up, and marks the slow ones. `alone` is the first rank's last entry of "scaling".
Json cluster_report(Json ranks, const Json& alone);

}  // namespace forkscan
