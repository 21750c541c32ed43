// What a run says on standard error while it works.
#pragma once

#include <cstdint>
#include <string>

namespace forkscan {

class Reporter {
 public:
  // Progress is shown only on a terminal.
  Reporter(bool strict, bool show_progress);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() { clear_line(); }

  // Shows the first ten; throws Failure if strict.
  void fault(const std::string& message);
  void warn(const std::string& message);
  // `total_bytes` is 0 where the input's size is unknown.
  void progress(std::uint64_t rows, std::uint64_t bytes, std::uint64_t total_bytes);

 private:
  void clear_line();

  bool strict_, show_progress_, line_is_used_ = false;
  std::size_t faults_ = 0;
  double start_, last_shown_;
};

}  // namespace forkscan
