#include "input/validator.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace forkscan {
namespace {

constexpr double max_loss_fraction = 0.05;
// A small file may lose this many records beyond that fraction.
constexpr std::uint64_t tolerated_record_count = 2;
// A source is refused before its end only after this many bad records, because its progress is an estimate.
constexpr std::uint64_t min_early_bad_record_count = 1000;
// In a file with fewer records, an incomplete last one is only a bad record.
constexpr std::uint64_t min_truncated_record_count = 10;
constexpr double representative_segment_count = 64;

bool exceeds_loss_limit(std::uint64_t lost, std::uint64_t tolerated, double total) {
  return lost > tolerated && static_cast<double>(lost - tolerated) > max_loss_fraction * total;
}

bool is_majority(std::uint64_t part, std::uint64_t total) { return part >= 2 && 2 * part > total; }

// Returns how much of a source is lost, or an empty string if that is within the limits.
std::string describe_loss(const ReadStatistics& statistics, bool is_complete) {
  const std::uint64_t bad_count = statistics.bad_record_count, record_count = statistics.record_count;
  if (is_majority(bad_count, record_count) ||
      (is_complete && exceeds_loss_limit(bad_count, tolerated_record_count, static_cast<double>(record_count))))
    return fmt::format("{} of {} cannot be read", fmt::group_digits(bad_count), counted(record_count, "record"));
  if (is_majority(statistics.unreadable_label_count, record_count))
    return fmt::format("{} in {} cannot be read", counted(statistics.unreadable_label_count, "label"),
                       counted(record_count, "record"));
  if (!is_complete || bad_count == record_count) return "";
  // One bad record may swallow many others, as an unclosed quote does. Real records also differ in length.
  const std::uint64_t mean_size = (statistics.byte_count - statistics.bad_byte_count) / (record_count - bad_count);
  if (exceeds_loss_limit(statistics.bad_byte_count, 4 * mean_size + 2048, static_cast<double>(statistics.byte_count)))
    return fmt::format("{} of {} cannot be read", fmt::group_digits(statistics.bad_byte_count),
                       counted(statistics.byte_count, "byte"));
  if (statistics.ends_within_record && record_count >= min_truncated_record_count)
    return "ends within a record, and seems to be truncated";
  return "";
}

[[noreturn]] void reject_loss(const Source& source, std::string_view loss, std::string_view first_error) {
  // A table may give each position with the move that has led to it.
  const bool may_have_previous_moves = !source.origins[0].has_games && first_error.contains("illegal move");
  throw Failure(fmt::format("{}: {}{}{}; {}--lenient keeps what can be read", source.name, loss,
                            first_error.empty() ? "" : "; first error: ", first_error,
                            may_have_previous_moves ? "--move-column none ignores a table's moves, and " : ""));
}

}  // namespace

void validate_labels(const Source& source, const LabelStatistics& statistics, bool is_final) {
  if (!source.label_validator) return;
  if (const std::string error = source.label_validator->find_error(statistics, is_final); !error.empty())
    throw Failure(fmt::format("{}: {}", source.name, error));
}

void InputValidator::add_slice(const Source& source, const ReadStatistics& statistics, std::string_view first_error,
                               double read_fraction) {
  SourceState& state = states_[source.first_file];
  state.source = &source;
  state.statistics += statistics;
  if (state.first_error.empty()) state.first_error = first_error;
  validate_labels(source, state.statistics.labels, false);

  const ReadStatistics& total = state.statistics;
  if (source.is_lenient || read_fraction <= 0 || total.bad_record_count < min_early_bad_record_count) return;
  const double expected_record_count = static_cast<double>(total.record_count) / std::min(read_fraction, 1.0);
  if (exceeds_loss_limit(total.bad_record_count, tolerated_record_count, expected_record_count))
    reject_loss(source, describe_loss(total, true), state.first_error);
}

void InputValidator::add_segment(const Source& source, const ReadStatistics& statistics, std::string_view first_error) {
  const auto segment_count = static_cast<double>(++states_[source.first_file].slice_count);
  add_slice(source, statistics, first_error, segment_count / representative_segment_count);
}

void InputValidator::finish_sources(bool is_complete) {
  for (const auto& [file, state] : std::exchange(states_, {})) {
    validate_labels(*state.source, state.statistics.labels, true);
    if (const std::string loss = describe_loss(state.statistics, is_complete);
        !loss.empty() && !state.source->is_lenient)
      reject_loss(*state.source, loss, state.first_error);
  }
}

}  // namespace forkscan
