#include "stream/portions.hpp"

#include <utility>

namespace forkscan {

PortionMaker::PortionMaker(const StreamPlan& plan, std::size_t lane, const LaneMark& start)
    : plan_(plan),
      lane_(lane),
      filters_(plan.options.curation),
      pass_mark_{start.dealer, start.balancer},
      rows_to_leave_out_(start.rows) {
  if (filters_.balancer) filters_.balancer->state = start.balancer;
}

// The positions that have been seen are too many for a mark, so with those the way leads from the start of the pass.
LaneMark PortionMaker::mark_at(const DealerPlace& place) {
  if (filters_.seen) return pass_mark_;
  return {place, filters_.balancer ? filters_.balancer->state : PieceCountBalancer::State()};
}

std::optional<Portion> PortionMaker::add(const DealerPlace& before, SegmentRows& segment) {
  validator_.add_segment(*segment.source, segment.statistics, segment.first_error);
  Portion portion{.mark = mark_at(before)};
  std::vector<PackedRow>& rows = segment.rows;
  Tally& tally = segment.report.tally;
  filters_.filter(rows, tally);
  if (!plan_.options.curation.split.empty()) {
    Sieve sieve(rows, tally);
    sieve.drop(split_off_reason, std::mem_fn(&PackedRow::is_split_off));
    std::move(sieve).finish();
  }
  has_read_in_pass_ = true;
  rows_in_vain_ += total(tally.read);
  if (rows.empty()) return std::nullopt;
  rows_in_vain_ = passes_in_vain_ = 0;
  pass_mark_.rows += rows.size();

  rows.shrink_to_fit();
  portion.rows = std::make_shared<const std::vector<PackedRow>>(std::move(rows));
  portion.use(std::min<std::uint64_t>(rows_to_leave_out_, portion.size()));
  rows_to_leave_out_ -= portion.used;
  return portion.size() > 0 ? std::optional(std::move(portion)) : std::nullopt;
}

Portion PortionMaker::end_pass(const DealerPlace& before) {
  validator_.finish_sources();
  // Random filters may leave nothing of a few small passes.
  constexpr std::uint64_t enough_rows = 1 << 20, enough_passes = 1 << 12;
  passes_in_vain_ += std::exchange(has_read_in_pass_, false) || plan_.segments() == 0 ? 1 : 0;
  if (passes_in_vain_ > enough_passes || (passes_in_vain_ > 1 && rows_in_vain_ > enough_rows))
    throw Failure(fmt::format("{}: {}, so the stream cannot go on", plan_.lanes[lane_].sources[0].source.name,
                              rows_in_vain_ > 0 ? "the filters leave no position" : "has no usable record"));
  if (rows_to_leave_out_ > 0) throw Failure("the inputs have fewer rows than when the state was saved");

  Portion end{.mark = mark_at(before)};
  if (filters_.seen) filters_.seen.emplace(plan_.options.curation.duplicates_megabytes << 20);
  pass_mark_ = {{before.pass + 1, {}}, filters_.balancer ? filters_.balancer->state : PieceCountBalancer::State()};
  return end;
}

}  // namespace forkscan
