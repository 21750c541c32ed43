#include "run/input_checks.hpp"

#include <fmt/ranges.h>

namespace forkscan {

void require_other_output(const SourceList& inputs, const ExtractOptions& options) {
  if (options.output == "-" || !fs::is_regular_file(options.output)) return;
  for (const Source& source : inputs.sources)
    if (std::error_code absent;
        !source.is_dataset && fs::equivalent(options.inputs[source.input], options.output, absent))
      throw UsageError(fmt::format("{}: is an input, and cannot be the output too", options.output));
}

void require_rows(const SourceList& inputs, const ExtractOptions& options, const Tally& tally) {
  if (options.limit && total(tally.read) > 0) return;  // It may not have come to all inputs.
  for (const Source& source : inputs.sources) {
    const auto found = tally.read.find(source.input);
    if (source.is_dataset || (found != tally.read.end() && found->second > 0)) continue;
    std::vector<std::string> reasons;
    for (const Counts* counts : {&tally.skipped, &tally.notes})
      for (const auto& [reason, number] : *counts)
        reasons.push_back(fmt::format("{} ({})", reason, fmt::group_digits(number)));
    throw Failure(fmt::format("{}: has no usable record{}{}", options.inputs[source.input], reasons.empty() ? "" : ": ",
                              fmt::join(reasons, "; ")));
  }
}

}  // namespace forkscan
