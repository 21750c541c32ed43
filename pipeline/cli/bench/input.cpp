#include "cli/bench/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/sample.hpp"
#include "base/text.hpp"
#include "io/compression.hpp"
#include "run/dataset_source.hpp"

namespace forkscan {

BenchInput::BenchInput(const std::string& path) : name_(path.empty() ? "the embedded sample" : path) {
  if (path.empty()) hold(name_, memory_stream(embedded_sample()));
  else if (path == "-") hold("stdin", file_stream(File(STDIN_FILENO, "stdin")));
  else if (fs::is_other(path)) hold(path, file_stream(File(path, O_RDONLY)));
  else sources_ = find_sources({path}, {}, dataset_source);
  std::uint64_t skipped = 0;
  for_each_slice(sources_, [&](const ParsedRows& parsed) {
    positions_ += parsed.rows.size();
    skipped += total(parsed.tally.skipped);
  });
  if (positions_ == 0) throw Failure(fmt::format("{}: has no usable record", path));
  if (skipped > 0) say(fmt::format("warning: {}: {} bad records are left out", path, fmt::group_digits(skipped)));
}

// Decompressed and in memory, as it is read many times.
void BenchInput::hold(const std::string& source_name, std::unique_ptr<Stream> raw) {
  const auto stream = unpacked(std::move(raw), source_name);
  while (stream->append_to(held_, 1 << 20)) continue;
  sources_ = memory_source(source_name, held_);
}

}  // namespace forkscan
