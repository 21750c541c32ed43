#include "formats/records.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace forkscan {

void fail_at(const Readable& source, std::uint64_t offset, std::string_view cause) {
  throw Failure(fmt::format("{}: damaged or cut at byte {}: {}", source.name, offset, cause));
}

void report_truncation(const Readable& source, std::uint64_t offset, std::string_view cause, ParsedRows& out) {
  if (!source.is_lenient) fail_at(source, offset, fmt::format("{}{}", cause, truncation_hint));
  out.attempt(offset, [] { reject("the last record is incomplete"); });
}

void require_legal(const Board& board, Move move) {
  if (move && !is_legal(board, move)) reject("illegal move", square_name(move.from()) + square_name(move.to()));
}

std::int8_t result_from_points(std::uint8_t half_points) {
  if (half_points > 2) reject("bad result", std::to_string(half_points));
  return static_cast<std::int8_t>(half_points - 1);
}

std::size_t RecordReader::slice_end(std::string_view bytes, std::size_t from) const {
  const std::size_t next = (from + record_size_ - 1) / record_size_ * record_size_;
  return next <= bytes.size() ? next : npos;
}

std::optional<std::uint64_t> RecordReader::align(const Readable& /*source*/, std::uint64_t offset) const {
  return offset / record_size_ * record_size_;
}

void RecordReader::parse(const Slice& slice, ParsedRows& out) const {
  const std::string_view bytes = slice.bytes;
  const std::size_t extra = bytes.size() % record_size_;
  for (std::size_t at = 0; at < bytes.size() - extra; at += record_size_)
    out.attempt(slice.offset + at,
                [&] { parse_record(bytes.substr(at, record_size_), out.add_row(slice.offset + at), out.tally); });
  if (extra != 0)
    report_truncation(*slice.source, slice.offset + bytes.size() - extra,
                      fmt::format("the last record has {} of its {} bytes", extra, record_size_), out);
}

}  // namespace forkscan
