// The rows of the inputs that pass the filters, shuffled, and mixed by weight.
#pragma once

#include "run/feed_plan.hpp"
#include "run/row_feed.hpp"
#include "shuffle/mixture.hpp"

namespace forkscan {

// Its first slice has no rows, and the tally of all the input. A folder thus counts that with its first shard.
class ShuffledFeed final : public RowFeed {
 public:
  // The plan must outlive it.
  explicit ShuffledFeed(const FeedPlan& plan);

  // Reads all the input.
  void prepare() override;
  bool split(RowSlice& slice) override;
  void parse(RowSlice& slice) const override;
  void select(RowSlice& slice) override;
  void report(const RowSlice& slice, std::uint64_t rows) override;

  [[nodiscard]] bool needs_select() const override { return mixture_.has_value(); }
  [[nodiscard]] bool depends_on_earlier_rows() const override { return true; }
  [[nodiscard]] const std::vector<Origin>& origins() const override { return origins_; }

 private:
  void take_in(const RowSlice& slice);
  void settle_mixture();

  const FeedPlan& plan_;
  const std::uint64_t seed_;
  std::vector<Origin> origins_;
  std::vector<std::size_t> input_of_file_;
  std::vector<std::uint64_t> rows_of_input_;
  std::uint64_t rows_ = 0, bytes_ = 0;  // All that it gives, and all that it has read.

  Shuffler shuffler_;  // split
  std::optional<Tally> tally_ = Tally();
  std::optional<Mixture> mixture_;  // select
};

// The feed that the plan asks for.
std::unique_ptr<RowFeed> open_feed(const FeedPlan& plan);

}  // namespace forkscan
