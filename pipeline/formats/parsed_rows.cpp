#include "formats/parsed_rows.hpp"

#include <utility>

#include "formats/metadata/request.hpp"

namespace forkscan {

ReadStatistics& ReadStatistics::operator+=(const ReadStatistics& later) {
  record_count += later.record_count;
  bad_record_count += later.bad_record_count;
  unreadable_label_count += later.unreadable_label_count;
  byte_count += later.byte_count;
  bad_byte_count += later.bad_byte_count;
  ends_within_record |= later.ends_within_record;
  labels += later.labels;
  return *this;
}

void ParsedRows::clear() {
  std::vector<Row> room = std::move(rows);
  room.clear();
  *this = {};
  rows = std::move(room);
}

void ParsedRows::skip(const BadRecord& bad, std::uint64_t offset) {
  ++tally.skipped[bad.reason];
  if (!std::exchange(is_record_bad_, true)) ++statistics.bad_record_count;
  if (++bad_ <= reported_faults) faults.push_back({offset, bad.what()});
  if (positions_read() == 0) ++leading_bad_;
  latest_bad_ = trailing_bad_records() + 1;
  rows_at_last_bad_ = positions_read();
}

void ParsedRows::note(const char* kind, std::string_view example, std::uint64_t offset) {
  if (++tally.notes[kind] == 1) faults.push_back({offset, BadRecord(kind, example).what(), kind});
}

void ParsedRows::pass_over(const char* reason, std::size_t positions) {
  unwanted_ += positions;
  tally.dropped[reason] += positions;
  ++tally.notes[std::string("game skipped without replaying its moves: ") + reason];
}

void ParsedRows::follow_request() {
  if (const MetadataFilter& filter = request->filter; filter.is_set()) {
    std::map<std::string_view, std::size_t> dropped;
    unwanted_ += std::erase_if(rows, [&](const Row& row) {
      const Metadata& numbers = metadata.numbers(row);
      const char* reason = filter.objection_to_game(numbers, metadata.text(row, MetadataText::time_control));
      if (reason == nullptr) reason = filter.objection_to_clock(numbers);
      if (reason != nullptr) ++dropped[reason];
      return reason != nullptr;
    });
    for (const auto& [reason, positions] : dropped) tally.dropped[std::string(reason)] += positions;
  }
  if (!request->stores) metadata = {};
}

}  // namespace forkscan
