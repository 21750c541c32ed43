// Reads one segment, and filters its rows while they are in the cache.
#pragma once

#include <atomic>

#include "chess/packed_row.hpp"
#include "stream/tracks.hpp"

namespace forkscan {

// What the user should know of a stream's input.
struct StreamReport {
  Tally tally;
  std::vector<std::string> bad_records;              // The first few.
  std::map<std::string_view, std::string> warnings;  // The first of each kind.

  StreamReport& operator+=(const StreamReport& other);
};

struct SegmentRows {
  std::vector<PackedRow> rows;
  StreamReport report;
  const Source* source = nullptr;
  ReadStatistics statistics;
  std::string first_error;  // Of a bad record or an unreadable label.
};

// Throws Failure for damage, and as soon as it sees that `is_stopping` is set.
SegmentRows read_and_filter(const StreamPlan& plan, const Segment& segment, std::uint64_t pass,
                            const std::atomic<bool>& is_stopping);

}  // namespace forkscan
