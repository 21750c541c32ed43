// Reports the faults of successive slices, each with its file and line, and passes their statistics to the validator.
#pragma once

#include <set>

#include "input/validator.hpp"
#include "input/warnings.hpp"
#include "run/slice_feed.hpp"

namespace forkscan {

class FaultLog {
 public:
  FaultLog(Report bad_record, Report warning) : bad_record_(std::move(bad_record)), warning_(std::move(warning)) {}

  // For every slice, in order. Both throw Failure for a source that is to be refused.
  void add(const FedSlice& fed, const ParsedRows& parsed, BadRuns runs);
  void finish(bool is_complete) { validator_.finish_sources(is_complete); }

 private:
  Report bad_record_, warning_;
  InputValidator validator_;
  const Assignment* assignment_ = nullptr;
  std::uint64_t lines_done_ = 0, bad_in_a_row_ = 0;
  std::set<std::string_view> warned_of_;
};

}  // namespace forkscan
