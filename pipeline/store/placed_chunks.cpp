#include "store/placed_chunks.hpp"

namespace forkscan {

void PlacedChunks::store() {
  const std::scoped_lock lock(mutex_);
  if (is_stored_) return;
  // Most chunks touch the one before, and one system call takes all that do.
  for (auto chunk = chunks_.begin(); chunk != chunks_.end();) {
    const std::uint64_t start = chunk->address;
    std::vector<std::span<const std::byte>> touching;
    for (std::uint64_t end = start; chunk != chunks_.end() && chunk->address == end; ++chunk) {
      touching.emplace_back(chunk->bytes);
      end += chunk->bytes.size();
    }
    file_.write_at(start, touching);
  }
  file_.start_sync();
  chunks_.clear();
  is_stored_ = true;
}

}  // namespace forkscan
