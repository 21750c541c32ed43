// Reads what `forkscan bench --json` has printed, in this version or an earlier one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace forkscan {

// The groups of figures besides those named after an ISA.
inline constexpr std::string_view chosen_group = "chosen", scaling_group = "scaling", cluster_group = "cluster";

struct SavedFigure {
  std::string group, name;
  double value = 0;              // CPU ns a position, or for a rate positions a second.
  std::optional<double> spread;  // Version 1.0.0 recorded none.
  bool is_rate = false, contended = false;
};

struct SavedResult {
  std::string file;
  Json facts;  // Where and what was measured: strings and counts under the file's keys, null if not recorded.
  Json checksums;
  std::vector<std::string> warnings;
  std::vector<SavedFigure> figures;
  std::optional<double> run_spread;  // The upper quartile of its figures' spreads.

  [[nodiscard]] const SavedFigure* find(std::string_view group, std::string_view name) const;
};

// `path` may be "-" or a pipe. Throws Failure with the file, the place and the cause if it holds anything else.
SavedResult read_saved_result(const std::string& path);

}  // namespace forkscan
