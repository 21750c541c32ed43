// The slices of all that one process reads, in order. Only one source is open at a time.
#pragma once

#include "input/source.hpp"

namespace forkscan {

// What one process reads of one source.
struct Assignment {
  std::size_t source;
  Range range;
};

// How much of a source an assignment covers, as the source is stored.
std::uint64_t stored_size(const Source& source, Range range);

struct FedSlice {
  Slice slice;
  const Source* source = nullptr;
  const Assignment* assignment = nullptr;
  std::uint64_t progress = 0;  // Stored bytes of all assignments, up to its end.
  double read_fraction = 0;    // Of its assignment, up to its end; 0 for a pipe.
};

class SliceFeed {
 public:
  // The first two must outlive it. It calls `after_source` each time that it has read an assignment.
  SliceFeed(const SourceList& inputs, const std::vector<Assignment>& assignments,
            std::function<void(std::size_t source)> after_source)
      : inputs_(inputs), assignments_(assignments), after_source_(std::move(after_source)) {}

  // False after the last.
  bool next(FedSlice& fed);

 private:
  const SourceList& inputs_;
  const std::vector<Assignment>& assignments_;
  std::function<void(std::size_t)> after_source_;
  std::size_t current_ = 0;
  Slicer slicer_;
  std::uint64_t bytes_done_ = 0;
};

}  // namespace forkscan
