#include "run/file_cutter.hpp"

#include <utility>

namespace forkscan {
namespace {

void count_labels(const Block& block, std::size_t begin, std::size_t end, Counts& labelled) {
  const auto other_than = [&]<class Value>(Schema::RowColumn column, Value none) {
    std::uint32_t found = 0;
    for (const Value value : block.columns[column].as<Value>().subspan(begin, end - begin))
      found += value != none ? 1 : 0;
    return found;
  };
  labelled["score"] += other_than(Schema::score, no_score);
  labelled["result"] += other_than(Schema::result, no_result);
  labelled["move"] += other_than(Schema::move, Move().bits);
}

// The bytes of each tag's text. Their columns are the last.
void count_tags(const Block& block, std::size_t begin, std::size_t end, Header& header) {
  for (std::size_t column = block.columns.size() - 2 * header.content.tags.size();
       const std::string& tag : header.content.tags) {
    const auto offsets = block.columns[column].as<std::uint64_t>();
    header.tally.labelled["tags/" + tag] += offsets[end] - offsets[begin];
    column += 2;
  }
}

std::pair<std::uint32_t, std::uint32_t> range_of_files(const Block& block, std::size_t begin, std::size_t end) {
  std::uint32_t low = std::numeric_limits<std::uint32_t>::max(), high = 0;
  for (const std::uint32_t file : block.columns[Schema::file].as<std::uint32_t>().subspan(begin, end - begin)) {
    low = std::min(low, file);
    high = std::max(high, file);
  }
  return {low, high};
}

}  // namespace

std::vector<ChunksToWrite> FileCutter::add(const Block& block, std::span<const std::uint32_t> files_without_plies,
                                           const std::function<Cursor(std::size_t)>& cursor_at) {
  std::vector<ChunksToWrite> by_file(1);
  const std::uint64_t rows_per_file = shard_rows_.value_or(std::numeric_limits<std::uint64_t>::max());
  for (std::size_t begin = 0, end = 0; begin < block.rows; begin = end) {
    if (header_.rows == rows_per_file) {
      end_file(by_file.back(), cursor_at(begin));
      by_file.emplace_back();
    }
    end = begin + std::min<std::uint64_t>(block.rows - begin, rows_per_file - header_.rows);
    chunker_.add(block, begin, end, by_file.back().chunks);
    header_.rows += end - begin;
    count_labels(block, begin, end, header_.tally.labelled);
    count_tags(block, begin, end, header_);
    const auto [low, high] = range_of_files(block, begin, end);
    files_ = {std::min(low, files_ ? files_->min : low), std::max(high, files_ ? files_->max : high)};
    files_without_plies_.insert_range(files_without_plies);
  }
  return by_file;
}

ChunksToWrite FileCutter::finish() {
  ChunksToWrite last;
  end_file(last, std::nullopt);
  return last;
}

// Of many inputs, a shard lists those from the first to the last of its rows.
void FileCutter::list_origins() {
  std::span listed(origins_);
  if (shard_rows_ && origins_.size() > few_inputs) {
    header_.first_origin = files_ ? files_->min : 0;
    listed = listed.subspan(header_.first_origin, files_ ? files_->max - files_->min + 1 : 0);
  }
  header_.origins.assign_range(listed);
  header_.all_origins = origins_.size();
  for (std::uint32_t file = header_.first_origin; Origin& origin : header_.origins) {
    if (files_with_late_scores_.contains(file)) origin.add_late_scores();
    if (files_without_plies_.contains(file++)) origin.has_plies = false;
  }
  files_.reset();
  files_without_plies_.clear();
}

void FileCutter::end_file(ChunksToWrite& last, std::optional<Cursor> next) {
  list_origins();
  chunker_.finish(last.chunks);
  last.ending = {files_ended_++, std::exchange(header_, empty_), next};
}

}  // namespace forkscan
