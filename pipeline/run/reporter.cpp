#include "run/reporter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "formats/parsed_rows.hpp"

namespace forkscan {

Reporter::Reporter(bool strict, bool show_progress)
    : strict_(strict),
      show_progress_(show_progress && isatty(STDERR_FILENO) != 0),
      start_(wall_seconds()),
      last_shown_(start_) {}

void Reporter::fault(const std::string& message) {
  if (strict_) throw Failure(message);
  if (++faults_ > ParsedRows::reported_faults) return;
  clear_line();
  say(message);
}

void Reporter::warn(const std::string& message) {
  clear_line();
  say("warning: " + message);
}

void Reporter::progress(std::uint64_t rows, std::uint64_t bytes, std::uint64_t total_bytes) {
  const double now = wall_seconds(), elapsed = now - start_;
  if (!show_progress_ || now - last_shown_ < 0.2) return;
  last_shown_ = now;
  std::string line =
      fmt::format("{} positions, {:.2f} million/s", fmt::group_digits(rows), static_cast<double>(rows) / elapsed / 1e6);
  if (total_bytes > 0 && bytes > 0) {
    const double done = std::min(1.0, static_cast<double>(bytes) / static_cast<double>(total_bytes));
    const auto left = static_cast<long>(elapsed * (1 - done) / done);
    line += fmt::format(", {:.0f}%, {}:{:02}:{:02} left", 100 * done, left / 3600, left / 60 % 60, left % 60);
  }
  fmt::print(stderr, "\r{}\x1B[K", line);
  line_is_used_ = true;
}

void Reporter::clear_line() {
  if (std::exchange(line_is_used_, false)) std::fputs("\r\x1B[K", stderr);
}

}  // namespace forkscan
