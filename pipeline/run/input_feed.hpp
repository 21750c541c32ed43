// The rows of the inputs that pass the filters, in their own order.
#pragma once

#include "run/fault_log.hpp"
#include "run/feed_plan.hpp"
#include "run/row_feed.hpp"
#include "select/ordered_filters.hpp"

namespace forkscan {

class InputFeed final : public RowFeed {
 public:
  // The plan must outlive it.
  explicit InputFeed(const FeedPlan& plan);

  bool split(RowSlice& slice) override { return slices_.next(slice.fed); }
  void parse(RowSlice& slice) const override;
  void select(RowSlice& slice) override;
  void report(const RowSlice& slice, std::uint64_t rows) override;
  void report_faults(const RowSlice& slice);
  void finish(bool is_complete) override { faults_.finish(is_complete); }

  [[nodiscard]] bool needs_select() const override { return ordered_.has_value(); }
  [[nodiscard]] bool depends_on_earlier_rows() const override { return ordered_.has_value(); }
  [[nodiscard]] const std::vector<Origin>& origins() const override { return plan_.inputs.origins; }

 private:
  const FeedPlan& plan_;
  const Selector selector_;
  SliceFeed slices_;                       // split
  std::optional<OrderedFilters> ordered_;  // select
  FaultLog faults_;                        // report
};

}  // namespace forkscan
