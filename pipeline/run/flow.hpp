// The TBB pipeline from slices of input to finished files. docs/architecture.md draws it.
#pragma once

#include <functional>

#include "run/feed_plan.hpp"
#include "run/file_cutter.hpp"
#include "run/stages.hpp"
#include "store/writer.hpp"

namespace forkscan {

struct FlowPlan {
  FeedPlan feed;
  std::uint64_t skip = 0;                   // Rows at the start that an earlier run has written.
  Header header;                            // As each file begins: with no rows and no origins.
  bool times_stages = false;                // Each reading of a thread's clock is a system call.
  std::optional<std::uint64_t> shard_rows;  // None for a single file.

  std::move_only_function<fs::path(std::size_t index) const> path_of;
  std::move_only_function<void(FileWriter&, const Ending&) const> end_file;
};

// Each slice takes and frees a few megabytes. By default glibc would hand them back, and fault them in again, a small
// page at a time.
void keep_freed_memory();

// The same plan gives the same bytes at any number of threads. The seconds mean something only with `times_stages`.
StageSeconds run_flow(const FlowPlan& plan);

}  // namespace forkscan
