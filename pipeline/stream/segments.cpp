#include "stream/segments.hpp"

#include "input/warnings.hpp"

namespace forkscan {
namespace {

Range range_of(const StreamSource& cut, std::uint64_t segment) {
  const Source& source = cut.source;
  const auto start_of = [&](std::uint64_t number) -> std::uint64_t {
    if (number == 0) return 0;
    if (number == cut.segments) return source.size;
    const std::uint64_t offset = number * source.reader->segment_size();
    if (const std::optional<std::uint64_t> entry = source.reader->entry_point(source, offset)) return *entry;
    throw Failure(fmt::format("{}: is damaged: no record begins within 16 MB of byte {}", source.name, offset));
  };
  return {start_of(segment), start_of(segment + 1)};
}

void report_faults(const StreamPlan& plan, const Source& source, const Slice& slice, const ParsedRows& parsed,
                   SegmentRows& result) {
  StreamReport& report = result.report;
  for (const Fault& fault : parsed.faults) {
    const std::string message = located(source, fault, slice.offset == 0 ? std::optional(0) : std::nullopt);
    if (fault.is_loss() && result.first_error.empty()) result.first_error = message;
    if (fault.warning != nullptr) report.warnings.emplace(fault.warning, message);
    else if (plan.options.strict.value_or(!source.is_text() && !source.is_lenient)) throw Failure(message);
    else if (report.bad_records.size() < ParsedRows::reported_faults) report.bad_records.push_back(message);
  }
}

}  // namespace

StreamReport& StreamReport::operator+=(const StreamReport& other) {
  tally += other.tally;
  for (const std::string& message : other.bad_records)
    if (bad_records.size() < ParsedRows::reported_faults) bad_records.push_back(message);
  warnings.insert_range(other.warnings);
  return *this;
}

SegmentRows read_and_filter(const StreamPlan& plan, const Segment& segment, std::uint64_t pass,
                            const std::atomic<bool>& is_stopping) {
  const StreamSource& cut = segment.lane->sources[segment.source];
  const Selector& selector = plan.selector();
  const bool splits = !plan.options.curation.split.empty();
  thread_local std::vector<PackedRow> kept;  // So that the segment's own memory is taken once, and fits.
  kept.clear();
  SegmentRows result{.source = &cut.source};
  StreamReport& report = result.report;
  const auto take = [&](const Slice& slice, ParsedRows& parsed) {
    if (is_stopping) throw Failure("the stream has been closed");
    report_faults(plan, cut.source, slice, parsed, result);
    result.statistics += parsed.statistics;
    for (const std::uint32_t file : parsed.files_with_undeclared_scores) plan.validate_unit(cut.source, file);
    report.tally += parsed.tally;
    selector.filter(parsed.rows, report.tally, pass);
    for (const Row& row : parsed.rows) kept.emplace_back(row, splits && selector.splits_off(row));
  };
  // A source that is changed while it is read looks damaged, or even sound. The user should hear the true cause.
  const auto require_unchanged = [&] { segment.lane->survey->require_unchanged({segment.source, segment.source + 1}); };
  try {
    if (segment.slice) {
      ParsedRows parsed = parse_slice(cut.source, *segment.slice);
      take(*segment.slice, parsed);
    } else if (const Range range = range_of(cut, segment.number); range.begin < range.end) {
      read_segment(cut.source, range, take);
    }
  } catch (const Failure&) {
    require_unchanged();
    throw;
  }
  require_unchanged();
  result.rows = kept;
  return result;
}

}  // namespace forkscan
