// The loader's inner loop: the joined indices of some rows of a shuffle buffer.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"

namespace forkscan {

// A feature set's offsets and indices, as a file holds them.
using StoredSet = std::pair<Input<std::uint64_t>, nb::ndarray<nb::ro, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>>;

struct BatchRequest {
  const Boards& boards;
  const std::vector<std::string>& sets;
  const std::vector<std::optional<StoredSet>>& stored;  // For each set; those without are computed.
  std::span<const std::int64_t> rows;
};

// White's view and Black's, as int32.
struct ViewPair {
  Buffer white, black;
};

struct JoinedIndices {
  ViewPair views;
  Buffer offsets;  // int64: one for each row, and one more.
};

// Each set's indices are raised by the sizes of the sets before it.
JoinedIndices join_sets(const BatchRequest& request);

// One row of `width` for each, filled up with -1. A width of 0 becomes that of the longest row.
ViewPair padded(const JoinedIndices& joined, std::size_t& width);

}  // namespace forkscan
