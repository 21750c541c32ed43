// Which rows a run is to get, in which order, and whom to tell what is found on the way.
#pragma once

#include "input/warnings.hpp"
#include "run/slice_feed.hpp"
#include "select/curation.hpp"
#include "shuffle/shuffling.hpp"

namespace forkscan {

// The same plan gives the same slices at any number of threads.
struct FeedPlan {
  const SourceList& inputs;
  std::vector<Assignment> assignments;
  Curation curation;
  Isa isa = best_isa();
  int threads = 1;
  std::optional<std::uint64_t> limit;

  Shuffling shuffling;
  fs::path spill_folder;
  std::vector<std::string> input_names;  // By Source::input.
  // Sees the rows on their way into a shuffle. What it throws then costs less work than it would afterwards.
  std::function<void(std::span<const Row>)> preview = [](std::span<const Row>) {};

  // Called when a source has been read, and before a file is ended in the middle of one; from any thread.
  std::function<void(std::size_t source)> check_source = [](std::size_t) {};
  // These are called in the order of the input, one call at a time.
  std::function<void(const Source&, std::uint32_t file)> validate_unit = [](const Source&, std::uint32_t) {};
  Report report_fault = [](const std::string&) {};
  Report report_warning = [](const std::string&) {};
  std::function<void(std::uint64_t rows, std::uint64_t bytes)> report_progress = [](std::uint64_t, std::uint64_t) {};
};

}  // namespace forkscan
