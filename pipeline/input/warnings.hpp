// What the user should hear of the inputs.
#pragma once

#include "base/text.hpp"
#include "input/source.hpp"

namespace forkscan {

using Report = std::function<void(const std::string& message)>;

// The fault with its file and place. That is a line only in text, and if the lines before its slice are known.
std::string located(const Source& source, const Fault& fault, std::optional<std::uint64_t> lines_before);

// Shows the first few of each kind.
class InputWarnings {
 public:
  explicit InputWarnings(
      bool strict, Report warn = [](const std::string& message) { say("warning: " + message); })
      : warn_(std::move(warn)), strict_(strict) {}

  // Throws Failure if strict.
  void of_unknown_file(const std::string& name);
  void of_source(const Source& source);

 private:
  Report warn_;
  bool strict_;
  std::size_t unknown_files_ = 0, source_warnings_ = 0;
};

}  // namespace forkscan
