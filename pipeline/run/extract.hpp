// The main job: from the user's options to a file or a folder of shards.
#pragma once

#include "run/extract_options.hpp"
#include "run/flow.hpp"
#include "run/team.hpp"

namespace forkscan {

// What this run has done, over all its ranks.
struct Summary {
  std::uint64_t rows = 0, bytes = 0, files = 0;
  std::uint64_t earlier_rows = 0;  // Kept from the run that this one has resumed.
  std::size_t parts_left = 0;      // Of a job array.
  Tally tally;
  std::vector<Origin> origins;
};

// Reports bad records, warnings and progress on standard error. If any rank fails, all throw.
Summary extract(const ExtractOptions& options, const Team& team = {});

}  // namespace forkscan
