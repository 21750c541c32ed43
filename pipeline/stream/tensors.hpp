// A batch as nnue-pytorch takes it.
#pragma once

#include <mutex>

#include "encode/buffer.hpp"
#include "stream/batcher.hpp"

namespace forkscan {

// A table of indices takes tens of megabytes, and fresh memory costs more than filling it. So tables come back here.
class TablePool : public std::enable_shared_from_this<TablePool> {
 public:
  TablePool(std::size_t table_bytes, std::size_t most_spare);
  // It may outlive the pool, and be freed on any thread.
  Buffer take(std::size_t bytes);

 private:
  using Memory = std::unique_ptr<std::byte[], decltype(&std::free)>;

  std::size_t table_bytes_, most_spare_;
  std::mutex mutex_;
  std::vector<Memory> spare_;
};

struct Tensors {
  Tensors(std::size_t its_rows, std::size_t its_width, TablePool& pool);

  std::size_t rows, width;
  Buffer us, them, outcome, score;  // Floats. A missing label is NaN.
  Buffer white, black;              // int32, `width` for each row, filled up with -1.
  Buffer piece_count;               // int64
};

// Fills in rows `begin` up to `end`. Returns how many it had to cut to the width; unless that is allowed, it throws
// UsageError.
std::size_t fill_tensors(const StreamPlan& plan, const BatchRows& batch, std::size_t begin, std::size_t end,
                         const Tensors& tensors);

}  // namespace forkscan
