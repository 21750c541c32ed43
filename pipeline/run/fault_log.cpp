#include "run/fault_log.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/limits.hpp"

namespace forkscan {

void FaultLog::add(const FedSlice& fed, const ParsedRows& parsed, BadRuns runs) {
  if (std::exchange(assignment_, fed.assignment) != fed.assignment) {
    lines_done_ = bad_in_a_row_ = 0;
    validator_.finish_sources();
  }
  std::string first_error;
  for (const Fault& fault : parsed.faults) {
    const std::string message =
        located(*fed.source, fault, fed.assignment->range.begin == 0 ? std::optional(lines_done_) : std::nullopt);
    if (fault.is_loss() && first_error.empty()) first_error = message;
    if (fault.warning == nullptr) bad_record_(message);
    else if (warned_of_.insert(fault.warning).second) warning_(message);
  }
  validator_.add_slice(*fed.source, parsed.statistics, first_error, fed.read_fraction);
  lines_done_ += parsed.lines;
  bad_in_a_row_ += runs.before_rows;
  if (bad_in_a_row_ > most_bad_records_in_a_row)
    throw Failure(
        fmt::format("{}: has more than 1,000,000 bad records in a row, up to byte {}; it is damaged, or is not {}",
                    fed.source->name, fed.slice.offset, fed.source->origins[0].format));
  if (runs.after_rows) bad_in_a_row_ = *runs.after_rows;
}

}  // namespace forkscan
