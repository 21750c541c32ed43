// The positions that `forkscan bench` times, in a form that can be read again and again.
#pragma once

#include "run/measure.hpp"

namespace forkscan {

class BenchInput {
 public:
  // `path` is empty for the embedded sample, and "-" for standard input.
  explicit BenchInput(const std::string& path);
  BenchInput(const BenchInput&) = delete;
  BenchInput& operator=(const BenchInput&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const SourceList& sources() const { return sources_; }
  [[nodiscard]] std::uint64_t positions() const { return positions_; }

 private:
  void hold(const std::string& source_name, std::unique_ptr<Stream> raw);

  std::string name_;
  std::string held_;  // `sources_` may point into it.
  SourceList sources_;
  std::uint64_t positions_ = 0;
};

}  // namespace forkscan
