// Divides the rows among files, and each file's columns into chunks.
#pragma once

#include <algorithm>
#include <set>

#include "dataset/header.hpp"
#include "shard/run_state.hpp"
#include "store/chunks.hpp"

namespace forkscan {

// A file that has all its rows, and is still to be finished.
struct Ending {
  std::size_t index;
  Header header;
  std::optional<Cursor> next;  // Where in the input the next file begins; none after the last.
};

// Chunks for the file that is open, and perhaps that file's end.
struct ChunksToWrite {
  std::vector<Chunk> chunks;
  std::optional<Ending> ending;
};

class FileCutter {
 public:
  // `empty` is the header as each file begins, without `origins`. Without `shard_rows` there is one file.
  FileCutter(const Schema& schema, const Header& empty, const std::vector<Origin>& origins,
             std::optional<std::uint64_t> shard_rows)
      : empty_(empty), origins_(origins), shard_rows_(shard_rows), header_(empty), chunker_(schema) {}

  // `cursor_at(row)` is the place in the input of one of the block's rows.
  std::vector<ChunksToWrite> add(const Block& block, std::span<const std::uint32_t> files_without_plies,
                                 const std::function<Cursor(std::size_t row)>& cursor_at);
  // Into the file that is open.
  void count(const Tally& tally) { header_.tally += tally; }
  void add_late_scores(std::span<const std::uint32_t> files) { files_with_late_scores_.insert_range(files); }
  ChunksToWrite finish();

 private:
  void end_file(ChunksToWrite& last, std::optional<Cursor> next);
  void list_origins();

  const Header& empty_;
  const std::vector<Origin>& origins_;
  std::optional<std::uint64_t> shard_rows_;

  // Of the file that is open.
  Header header_;
  std::optional<std::ranges::min_max_result<std::uint32_t>> files_;
  std::set<std::uint32_t> files_without_plies_;

  std::set<std::uint32_t> files_with_late_scores_;
  Chunker chunker_;
  std::size_t files_ended_ = 0;
};

}  // namespace forkscan
