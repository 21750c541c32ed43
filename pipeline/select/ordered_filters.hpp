// The filters that go by the rows before, and so must see all rows in order. They follow Selector::filter().
#pragma once

#include "select/curation.hpp"
#include "select/duplicates.hpp"
#include "select/piece_counts.hpp"

namespace forkscan {

class OrderedFilters {
 public:
  explicit OrderedFilters(const Curation& curation);

  // The option that asks for one of them, or null if there is nothing to do.
  static const char* option_in(const Curation& curation);

  template <class Item>
  void filter(std::vector<Item>& rows, Tally& tally);

  std::optional<SeenPositions> seen;
  std::optional<PieceCountBalancer> balancer;
};

extern template void OrderedFilters::filter(std::vector<Row>&, Tally&);
extern template void OrderedFilters::filter(std::vector<PackedRow>&, Tally&);

}  // namespace forkscan
