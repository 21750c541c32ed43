#include "select/duplicates.hpp"

namespace forkscan {

// calloc() takes no memory for the pages that are never touched. Beyond 7/8 full, searches grow long.
SeenPositions::SeenPositions(std::size_t bytes)
    : size_(bytes / sizeof(std::uint64_t)),
      room_(size_ / 8 * 7),
      slots_(static_cast<std::uint64_t*>(std::calloc(size_, sizeof(std::uint64_t))), std::free) {
  if (!slots_) throw std::bad_alloc();
}

template <class Item>
void SeenPositions::drop_duplicates(std::vector<Item>& rows, Tally& tally) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(rows.size());
  for (const Item& row : rows)
    hashes.push_back(std::max<std::uint64_t>(hash_of(board_of(row)), 1));  // 0 is a free slot.

  std::size_t kept = 0, forgotten = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    __builtin_prefetch(&slots_[hashes[std::min(at + 16, rows.size() - 1)] % size_]);
    std::size_t slot = hashes[at] % size_;
    while (slots_[slot] != 0 && slots_[slot] != hashes[at]) slot = slot + 1 == size_ ? 0 : slot + 1;
    if (slots_[slot] != 0) continue;
    if (room_ == 0) ++forgotten;
    else slots_[slot] = hashes[at], --room_;
    rows[kept++] = rows[at];
  }
  if (kept < rows.size()) tally.dropped["duplicate"] += rows.size() - kept;
  if (forgotten > 0) tally.notes["not remembered, so its duplicates stay; raise --duplicates-memory"] += forgotten;
  rows.resize(kept);
}

template void SeenPositions::drop_duplicates(std::vector<Row>&, Tally&);
template void SeenPositions::drop_duplicates(std::vector<PackedRow>&, Tally&);

}  // namespace forkscan
