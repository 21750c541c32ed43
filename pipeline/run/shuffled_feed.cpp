#include "run/shuffled_feed.hpp"

#include <utility>

#include "run/input_feed.hpp"
#include "run/limited_feed.hpp"
#include "run/row_pipeline.hpp"

namespace forkscan {

ShuffledFeed::ShuffledFeed(const FeedPlan& plan)
    : plan_(plan),
      seed_(plan.curation.seed ^ stir(plan.shuffling.earlier_shuffles)),
      origins_(plan.inputs.origins),
      rows_of_input_(plan.input_names.size()),
      shuffler_(seed_, {.memory = plan.shuffling.megabytes << 20}, plan.spill_folder) {
  for (const Source& source : plan.inputs.sources)
    input_of_file_.insert(input_of_file_.end(), source.origins.size(), source.input);
}

void ShuffledFeed::prepare() {
  InputFeed input(plan_);
  RowPipeline<RowSlice> pipeline(input);
  pipeline.add_serial(Stage::write, [&](RowSlice& slice) {
    input.report_faults(slice);
    take_in(slice);
  });
  pipeline.run(plan_.threads);
  if (!plan_.shuffling.weights.empty()) settle_mixture();
  if (plan_.limit && rows_ > *plan_.limit)
    tally_->dropped["beyond the limit"] = std::exchange(rows_, *plan_.limit) - *plan_.limit;
}

void ShuffledFeed::take_in(const RowSlice& slice) {
  const std::vector<Row>& rows = slice.parsed.rows;
  plan_.preview(rows);
  shuffler_.add(rows, slice.parsed.metadata);
  // Known beforehand, this is the same in every shard, wherever a run has been resumed.
  for (const Row& row : rows)
    if (!row.has_ply) origins_[row.file].has_plies = false;
  for (const std::uint32_t file : slice.parsed.files_with_undeclared_scores) origins_[file].add_late_scores();
  *tally_ += slice.parsed.tally;
  rows_of_input_[slice.fed.source->input] += rows.size();
  rows_ += rows.size();
  bytes_ = slice.fed.progress;
  plan_.report_progress(rows_, bytes_ / 2);
}

void ShuffledFeed::settle_mixture() {
  if (const auto empty = std::ranges::find(rows_of_input_, 0U); empty != rows_of_input_.end())
    throw Failure(
        fmt::format("{}: has no usable position that passes the filters, so --weights cannot give it its share",
                    plan_.input_names[empty - rows_of_input_.begin()]));
  const std::uint64_t surplus = mixture_.emplace(plan_.shuffling.weights, rows_of_input_, seed_).surplus();
  if (surplus > 0) tally_->dropped["beyond its input's weight"] = surplus;
  rows_ -= surplus;
}

bool ShuffledFeed::split(RowSlice& slice) {
  if (!tally_) return shuffler_.next(slice.pile);
  slice.parsed.tally = *std::exchange(tally_, std::nullopt);
  return true;
}

void ShuffledFeed::parse(RowSlice& slice) const {
  slice.parsed.rows = std::exchange(slice.pile, {}).in_order(slice.parsed.metadata);
}

void ShuffledFeed::select(RowSlice& slice) {
  std::vector<Row>& rows = slice.parsed.rows;
  std::size_t kept = 0;
  for (const Row& row : rows)
    if (mixture_->keeps_next_of(input_of_file_[row.file])) rows[kept++] = row;
  rows.resize(kept);
}

// Reading has counted as the first half of the work.
void ShuffledFeed::report(const RowSlice& /*slice*/, std::uint64_t rows) {
  const double done = 0.5 + 0.5 * static_cast<double>(rows) / static_cast<double>(rows_ + 1);
  plan_.report_progress(rows_, static_cast<std::uint64_t>(done * static_cast<double>(bytes_)));
}

std::unique_ptr<RowFeed> open_feed(const FeedPlan& plan) {
  std::unique_ptr<RowFeed> feed;
  if (plan.shuffling.shuffle) feed = std::make_unique<ShuffledFeed>(plan);
  else feed = std::make_unique<InputFeed>(plan);
  return plan.limit ? std::make_unique<LimitedFeed>(std::move(feed), *plan.limit) : std::move(feed);
}

}  // namespace forkscan
