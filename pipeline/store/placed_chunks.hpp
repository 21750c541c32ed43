// Chunks that have their addresses in a file, and are still to be written there. That needs no HDF5, so any thread can
// do it, in any order.
#pragma once

#include <atomic>
#include <mutex>

#include "base/file.hpp"
#include "packing/deflate.hpp"

namespace forkscan {

class PlacedChunks {
 public:
  struct Placed {
    std::uint64_t address;
    Bytes bytes;
  };

  // `file` must stay open until they are stored. After that it may close, and store() does nothing.
  PlacedChunks(const File& file, std::vector<Placed> chunks) : file_(file), chunks_(std::move(chunks)) {}

  // When this returns they are in the file: it writes them, or waits for the thread that is doing so.
  void store();
  [[nodiscard]] bool is_stored() const { return is_stored_; }

 private:
  const File& file_;
  std::mutex mutex_;
  std::vector<Placed> chunks_;
  std::atomic<bool> is_stored_ = false;
};

}  // namespace forkscan
