#include "formats/table/frame_cursor.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "base/limits.hpp"

namespace forkscan {
namespace {

std::uint64_t rows_that_fill_frame(std::uint64_t row_size) {
  constexpr std::uint64_t frame_size = 1 << 21, most_rows = 1 << 16;
  return std::clamp<std::uint64_t>(frame_size / row_size, 2, most_rows);
}

}  // namespace

FrameCursor::FrameCursor(const Fetching& fetching, const std::string& table, std::uint64_t begin, std::uint64_t end)
    : fetching_(fetching),
      table_(table),
      number_(fetching.server->new_cursor()),
      end_(end),
      row_(begin),
      rows_a_frame_(rows_that_fill_frame(fetching.row_size)) {}

FrameCursor::~FrameCursor() {
  try {
    if (coming_.valid()) coming_.wait();
    fetching_.server->ask(table_, {{"ask", "close"}, {"cursor", number_}});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a server that has gone holds nothing.
  }
}

std::optional<RowsOfFrame> FrameCursor::next() {
  if (ready_.empty()) {
    ready_ = coming_.valid() ? coming_.get() : fetch_slices();
    if (ready_.empty()) return std::nullopt;
    // Where no thread can be started, this is done when it is needed.
    if (!has_ended_) coming_ = std::async([this] { return fetch_slices(); });
  }
  RowsOfFrame rows = std::move(ready_.front());
  ready_.pop_front();
  return rows;
}

FrameCursor::Slices FrameCursor::fetch_slices() {
  Slices slices;
  while (slices.empty() && !has_ended_) {
    const Json question{
        {"ask", "cells"}, {"cursor", number_}, {"columns", fetching_.columns}, {"row", row_}, {"rows", rows_a_frame_}};
    const auto frame = std::make_shared<const Frame>(fetching_.server->ask(table_, question), row_, fetching_.columns);
    has_ended_ = frame->end() - row_ < rows_a_frame_ || frame->end() >= end_;
    while (row_ < std::min(frame->end(), end_)) {
      const std::uint64_t end = std::min(slice_end(*frame, row_), end_);
      if (end == frame->end() && !has_ended_) break;
      slices.push_back({frame, std::exchange(row_, end), end});
    }
    if (has_ended_) break;
    const std::uint64_t size = frame->size_up_to(frame->end());
    if (slices.empty() && size > longest_stretch)
      throw Failure(fmt::format("{}: one position has more than 16 MB of search lines, from row {} on", table_, row_));
    rows_a_frame_ = slices.empty() ? 2 * rows_a_frame_ : rows_that_fill_frame(size / rows_a_frame_);
  }
  return slices;
}

std::uint64_t FrameCursor::slice_end(const Frame& frame, std::uint64_t begin) const {
  constexpr std::uint64_t most_rows = 1 << 13;
  const std::uint64_t full = frame.size_up_to(begin) + fetching_.slice_size;
  std::uint64_t end = begin + 1;
  for (std::uint64_t too_far = std::min(begin + most_rows, frame.end()); end < too_far;) {
    const std::uint64_t middle = std::midpoint(end, too_far);
    if (frame.size_up_to(middle) < full) end = middle + 1;
    else too_far = middle;
  }
  const std::optional<std::size_t> column = fetching_.joining_column;
  while (column && end < frame.end() && frame.cell(end, *column) == frame.cell(end - 1, *column)) ++end;
  return end;
}

}  // namespace forkscan
