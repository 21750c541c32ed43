// The first rows of another feed: --limit.
#pragma once

#include <atomic>

#include "run/row_feed.hpp"

namespace forkscan {

// The slices that are already under way when the limit is reached leave no trace, not even of their errors. So the
// result is the same on any number of threads.
class LimitedFeed final : public RowFeed {
 public:
  LimitedFeed(std::unique_ptr<RowFeed> inner, std::uint64_t limit) : inner_(std::move(inner)), left_(limit) {}

  void prepare() override { inner_->prepare(); }
  bool split(RowSlice& slice) override;
  void parse(RowSlice& slice) const override;
  void select(RowSlice& slice) override;
  void report(const RowSlice& slice, std::uint64_t rows) override;
  void finish(bool is_complete) override { inner_->finish(is_complete && left_ > 0); }

  [[nodiscard]] bool needs_select() const override { return true; }
  [[nodiscard]] bool depends_on_earlier_rows() const override { return true; }
  [[nodiscard]] const std::vector<Origin>& origins() const override { return inner_->origins(); }

 private:
  std::unique_ptr<RowFeed> inner_;
  std::atomic<std::uint64_t> left_;
  bool has_failed_ = false;  // split
};

}  // namespace forkscan
