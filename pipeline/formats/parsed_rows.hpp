// What a reader makes of a slice: rows, and an account of all that gave none.
#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "base/tally.hpp"
#include "chess/metadata.hpp"
#include "formats/labels/statistics.hpp"

namespace forkscan {

struct MetadataRequest;

// Something to tell the user about one place in a source.
struct Fault {
  std::uint64_t offset;
  std::string message;
  const char* warning = nullptr;  // Null for a bad record. Else its kind, of which a run shows only the first.
  std::size_t line = 0;           // Within the slice, from 0.

  // Whether it is a bad record or an unreadable label.
  [[nodiscard]] bool is_loss() const { return warning == nullptr || message.starts_with("unreadable"); }
};

// How many bad records a slice has before its first row, and after its last if it has any.
struct BadRuns {
  std::size_t before_rows = 0;
  std::optional<std::size_t> after_rows;
};

// What an InputValidator needs to know of some consecutive slices of one source.
struct ReadStatistics {
  std::uint64_t record_count = 0, bad_record_count = 0, unreadable_label_count = 0;
  std::uint64_t byte_count = 0, bad_byte_count = 0;  // Of text only.
  bool ends_within_record = false;
  LabelStatistics labels;

  ReadStatistics& operator+=(const ReadStatistics& later);
};

class ParsedRows {
 public:
  static constexpr std::size_t reported_faults = 10;

  const MetadataRequest* request = nullptr;  // Without one, a reader gives no metadata.

  std::vector<Row> rows;
  MetadataTable metadata;
  std::vector<Fault> faults;  // The first few bad records, and the first warning of each kind.
  Tally tally;
  ReadStatistics statistics;
  // The files that have scores in this slice, of those whose Origin does not declare scores.
  std::vector<std::uint32_t> files_with_undeclared_scores;
  std::size_t lines = 0;  // Of the slice. A reader that goes by lines spares the caller counting them.

  Row& add_row(std::uint64_t offset) { return forkscan::add_row(rows, offset); }

  // Keeps the memory of the rows.
  void clear();

  // Counts `record_count` records, of which the first begins at `offset`. A preceding bad record ends there.
  void begin_records(std::uint64_t offset, std::size_t record_count = 1) {
    statistics.record_count += record_count;
    if (is_record_bad_) statistics.bad_byte_count += offset - record_offset_;
    is_record_bad_ = false;
    record_offset_ = offset;
  }
  [[nodiscard]] bool is_last_record_bad() const { return is_record_bad_; }

  // Runs `parse`, which adds one record's rows. If it throws BadRecord they are taken back, and it is counted.
  template <class Parse>
  void attempt(std::uint64_t offset, Parse parse) {
    const std::size_t before = rows.size();
    begin_records(offset);
    try {
      parse();
    } catch (const BadRecord& bad) {
      rows.resize(before);
      skip(bad, offset);
    }
  }

  // Counts a bad record, whose rows have been taken back.
  void skip(const BadRecord& bad, std::uint64_t offset);
  // Counts a note, and keeps the first `example` of it to be shown.
  void note(const char* kind, std::string_view example, std::uint64_t offset);

  // The same for a label that is lost because it cannot be parsed.
  void note_unreadable_label(const char* kind, std::string_view text, std::uint64_t offset) {
    ++statistics.unreadable_label_count;
    note(kind, text, offset);
  }

  // Counts the positions of a game that the request's filter has spared the reader.
  void pass_over(const char* reason, std::size_t positions);
  // Drops the other rows that it objects to, and then the metadata if that is not to be stored.
  void follow_request();
  // With those that the request has dropped.
  [[nodiscard]] std::size_t positions_read() const { return rows.size() + unwanted_; }

  // Before any other filter has taken rows away.
  [[nodiscard]] BadRuns bad_runs() const {
    return {leading_bad_, positions_read() == 0 ? std::nullopt : std::optional(trailing_bad_records())};
  }

 private:
  [[nodiscard]] std::size_t trailing_bad_records() const {
    return positions_read() == rows_at_last_bad_ ? latest_bad_ : 0;
  }

  std::size_t bad_ = 0, leading_bad_ = 0, latest_bad_ = 0, rows_at_last_bad_ = 0, unwanted_ = 0;
  std::uint64_t record_offset_ = 0;
  bool is_record_bad_ = false;
};

}  // namespace forkscan
