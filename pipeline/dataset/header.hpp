// All that a file says about itself beside its columns.
#pragma once

#include "base/tally.hpp"
#include "dataset/hdf5_file.hpp"
#include "encode/columns.hpp"

namespace forkscan {

// A loader shuffles whole chunks of rows, so these trade its mixing against the cost of each chunk.
inline constexpr std::size_t rows_per_chunk = 1 << 13, ragged_entries_per_chunk = 1 << 15;

struct Header {
  std::string program_version = FORKSCAN_VERSION;
  Content content;
  bool compressed = true;
  std::string options = "{}";  // The reading and curation options, as JSON.
  // A shard of a run with many inputs lists only its own: these, numbered from `first_origin`, of `all_origins`.
  std::vector<Origin> origins;
  std::uint32_t first_origin = 0, all_origins = 0;
  std::uint64_t rows = 0;
  Tally tally;

  [[nodiscard]] bool lists_all_origins() const { return origins.size() >= all_origins; }
};

// Throws Failure, which begins with `name`, unless it is a complete forkscan file of a known version.
Header read_header(const Hdf5File& file, const std::string& name);

}  // namespace forkscan
