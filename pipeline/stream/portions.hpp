// Takes a lane's segments in their order, puts them through the ordered filters, and notes how to get back to each.
#pragma once

#include "input/validator.hpp"
#include "select/ordered_filters.hpp"
#include "stream/dealer.hpp"
#include "stream/segments.hpp"

namespace forkscan {

// The way to one of a lane's rows: read on from `dealer`, and leave out so many of the rows that pass.
struct LaneMark {
  DealerPlace dealer;
  PieceCountBalancer::State balancer;
  std::uint64_t rows = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaneMark, dealer, balancer, rows)

// The rows of a segment that are left for the shuffle. One without rows stands for the end of a pass.
struct Portion {
  std::shared_ptr<const std::vector<PackedRow>> rows;
  std::size_t used = 0;
  LaneMark mark;  // Of the first row that is not used.

  [[nodiscard]] std::size_t size() const { return rows ? rows->size() - used : 0; }
  void use(std::size_t count) {
    used += count;
    mark.rows += count;
  }
};

class PortionMaker {
 public:
  PortionMaker(const StreamPlan& plan, std::size_t lane, const LaneMark& start);

  // `before` is the dealer's place before it gave the segment. Nothing if no row is left.
  std::optional<Portion> add(const DealerPlace& before, SegmentRows& segment);
  // Throws Failure if an endless stream would wait for a row for ever.
  Portion end_pass(const DealerPlace& before);

 private:
  [[nodiscard]] LaneMark mark_at(const DealerPlace& place);

  const StreamPlan& plan_;
  std::size_t lane_;
  InputValidator validator_;
  OrderedFilters filters_;
  LaneMark pass_mark_;  // From the start of the pass to the next row.
  std::uint64_t rows_to_leave_out_;

  // Since a row last passed.
  std::uint64_t rows_in_vain_ = 0, passes_in_vain_ = 0;
  bool has_read_in_pass_ = false;
};

}  // namespace forkscan
