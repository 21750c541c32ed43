// One way through a Parquet file or an Arrow table: it fetches frames, and cuts them into slices.
#pragma once

#include <future>
#include <optional>

#include "formats/table/frame.hpp"

namespace forkscan {

// What a slice of such a table holds in place of bytes.
struct RowsOfFrame {
  std::shared_ptr<const Frame> frame;
  std::uint64_t begin, end;
};

struct Fetching {
  std::shared_ptr<TableServer> server;
  std::vector<std::size_t> columns;
  std::uint64_t row_size;  // Of the first rows' cells, on average.
  std::size_t slice_size;
  std::optional<std::size_t> joining_column;  // Rows that follow each other with the same cell here share a slice.
};

// Where a slice ends depends only on where it begins, and not on the frames. So each frame begins with the slice that
// the last one could not finish.
class FrameCursor {
 public:
  // Of the rows from `begin` up to `end`. The first two arguments must outlive it.
  FrameCursor(const Fetching& fetching, const std::string& table, std::uint64_t begin, std::uint64_t end);
  FrameCursor(const FrameCursor&) = delete;
  FrameCursor& operator=(const FrameCursor&) = delete;
  ~FrameCursor();

  std::optional<RowsOfFrame> next();

 private:
  using Slices = std::deque<RowsOfFrame>;

  // Empty at the end.
  Slices fetch_slices();
  [[nodiscard]] std::uint64_t slice_end(const Frame& frame, std::uint64_t begin) const;

  const Fetching& fetching_;
  const std::string& table_;
  const std::uint64_t number_, end_;
  Slices ready_;
  std::future<Slices> coming_;  // Fetched while the ready ones are parsed. The rest belongs to that work.
  std::uint64_t row_, rows_a_frame_;
  bool has_ended_ = false;
};

}  // namespace forkscan
