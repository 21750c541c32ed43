// When repeated positions are more than chance. docs/report.md has the rules.
#pragma once

#include "report/finding.hpp"
#include "report/repeats.hpp"

namespace forkscan::report {

// About the source with this number. Their subjects are left to the caller, and their sources are only the others.
std::vector<Finding> repeat_findings(std::uint32_t source, const Repeats& repeats, const std::vector<Origin>& origins);

}  // namespace forkscan::report
