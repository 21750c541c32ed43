// Drops each position that has come before, in bounded memory.
#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "base/tally.hpp"
#include "chess/packed_row.hpp"
#include "chess/row.hpp"

namespace forkscan {

// Remembers a 64-bit hash of each position. Once it is full it learns no more, and counts what it lets pass.
class SeenPositions {
 public:
  explicit SeenPositions(std::size_t bytes);
  template <class Item>
  void drop_duplicates(std::vector<Item>& rows, Tally& tally);

 private:
  std::size_t size_, room_;
  std::unique_ptr<std::uint64_t[], decltype(&std::free)> slots_;
};

extern template void SeenPositions::drop_duplicates(std::vector<Row>&, Tally&);
extern template void SeenPositions::drop_duplicates(std::vector<PackedRow>&, Tally&);

}  // namespace forkscan
