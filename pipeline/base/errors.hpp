// The three ways in which work goes wrong. A message is one line.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace forkscan {

// Bad data or I/O. Ends the run with status 1.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Options that cannot be followed. Ends the run with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One line, game or record is unusable; the run may go on without it.
struct BadRecord : std::runtime_error {
  // `culprit` is the piece of the input at fault.
  BadRecord(const char* kind, std::string_view culprit);
  const char* reason;  // Holds none of the input's text, so that records can be counted by it.
};

// Throws BadRecord, out of line, to keep the parsers' loops small.
[[noreturn]] void reject(const char* reason, std::string_view culprit = {});

// Throws Failure with the system's words for errno.
[[noreturn]] void fail_with_errno(std::string_view path, std::string_view action);

}  // namespace forkscan
