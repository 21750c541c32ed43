// forkscan bench --compare: judges each later result against the first.
#pragma once

#include <array>

#include "cli/bench/saved.hpp"

namespace forkscan {

enum class Finding : std::uint8_t { within_noise, slower, faster, noise_unknown, contended };
inline constexpr std::array<std::string_view, 5> finding_names{"within_noise", "slower", "faster", "noise_unknown",
                                                               "contended"};

// How one figure of a later result differs from the first result's.
struct FigureChange {
  double slowdown = 0;  // The share by which the time for a position has grown; negative if it has shrunk.
  double noise = 0;     // As far as it is known.
  Finding finding = Finding::within_noise;
  bool fails = false;  // It is past --fail-above.
};

// Both vectors have an entry for each result, which is empty where there is nothing to give.
struct ComparedFigure {
  std::string group, name;
  bool is_rate = false;
  std::vector<std::optional<SavedFigure>> figures;
  std::vector<std::optional<FigureChange>> changes;
};

struct Comparison {
  std::vector<SavedResult> results;
  std::optional<double> fail_above;  // In percent.
  std::vector<ComparedFigure> rows;
  std::vector<std::string> notes;  // What else differs, and what makes a result doubtful.
};

Comparison compare_results(std::vector<SavedResult> results, std::optional<double> fail_above);

// Nothing, unless a figure is past --fail-above.
std::optional<std::string> failure_message(const Comparison& comparison);

// What --json prints.
Json comparison_report(const Comparison& comparison);

}  // namespace forkscan
