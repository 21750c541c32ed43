#include "run/limited_feed.hpp"

namespace forkscan {

bool LimitedFeed::split(RowSlice& slice) {
  if (left_ == 0 || has_failed_) return false;
  try {
    return inner_->split(slice);
  } catch (const Failure&) {
    slice.error = std::current_exception();
    has_failed_ = true;
    return true;
  }
}

void LimitedFeed::parse(RowSlice& slice) const {
  try {
    if (!slice.error) inner_->parse(slice);
  } catch (const std::runtime_error&) {
    slice.error = std::current_exception();
  }
}

void LimitedFeed::select(RowSlice& slice) {
  if (left_ == 0) {
    slice.parsed = {};
    slice.is_beyond_limit = true;
    return;
  }
  if (slice.error) std::rethrow_exception(slice.error);
  if (inner_->needs_select()) inner_->select(slice);
  std::vector<Row>& rows = slice.parsed.rows;
  const std::uint64_t kept = std::min<std::uint64_t>(rows.size(), left_);
  // The rest of the slice counts as unread. A shuffle has read all, and has counted what it drops.
  if (slice.fed.source != nullptr) slice.parsed.tally.read[slice.fed.source->input] -= rows.size() - kept;
  rows.resize(kept);
  left_ -= kept;
}

void LimitedFeed::report(const RowSlice& slice, std::uint64_t rows) {
  if (!slice.is_beyond_limit) inner_->report(slice, rows);
}

}  // namespace forkscan
