#include "run/input_feed.hpp"

namespace forkscan {

InputFeed::InputFeed(const FeedPlan& plan)
    : plan_(plan),
      selector_(plan.curation, plan.inputs.origins, plan.isa),
      slices_(plan.inputs, plan.assignments, plan.check_source),
      faults_(plan.report_fault, plan.report_warning) {
  if (OrderedFilters::option_in(plan.curation) != nullptr) ordered_.emplace(plan.curation);
}

void InputFeed::parse(RowSlice& slice) const {
  Slice& unparsed = slice.fed.slice;
  ParsedRows& parsed = slice.parsed = parse_slice(*slice.fed.source, unparsed);
  slice.bad_runs = parsed.bad_runs();
  unparsed = {.offset = unparsed.offset};  // Frees its bytes, and closes what it has kept open.
  selector_.filter(parsed.rows, parsed.tally);
  if (!ordered_) selector_.split(parsed.rows, parsed.tally);
}

void InputFeed::select(RowSlice& slice) {
  ordered_->filter(slice.parsed.rows, slice.parsed.tally);
  selector_.split(slice.parsed.rows, slice.parsed.tally);
}

void InputFeed::report_faults(const RowSlice& slice) {
  faults_.add(slice.fed, slice.parsed, slice.bad_runs);
  for (const std::uint32_t file : slice.parsed.files_with_undeclared_scores)
    plan_.validate_unit(*slice.fed.source, file);
}

void InputFeed::report(const RowSlice& slice, std::uint64_t rows) {
  report_faults(slice);
  plan_.report_progress(rows, slice.fed.progress);
}

}  // namespace forkscan
