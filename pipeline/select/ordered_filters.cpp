#include "select/ordered_filters.hpp"

#include "base/cpu.hpp"
#include "chess/packed_row.hpp"
#include "select/sieve.hpp"

namespace forkscan {

OrderedFilters::OrderedFilters(const Curation& curation) {
  if (curation.drop_duplicates) seen.emplace(curation.duplicates_megabytes << 20);
  if (const std::vector<double> weights = with_presets(curation).skipping.piece_count_weights; !weights.empty())
    balancer.emplace(weights, stir(stir(curation.seed + 2) + curation.earlier_shares));
}

const char* OrderedFilters::option_in(const Curation& curation) {
  if (curation.drop_duplicates) return "--drop-duplicates";
  if (!curation.skipping.piece_count_weights.empty()) return "--piece-count-skipping";
  return with_presets(curation).skipping.piece_count_weights.empty() ? nullptr
                                                                     : "--preset, with its --piece-count-skipping,";
}

template <class Item>
void OrderedFilters::filter(std::vector<Item>& rows, Tally& tally) {
  if (seen) seen->drop_duplicates(rows, tally);
  if (!balancer) return;
  Sieve sieve(rows, tally);
  tuned_to_cpu([&] {
    sieve.drop("skipped for its piece count", [&](const Item& row) { return !balancer->keeps(piece_count(row)); });
  });
  std::move(sieve).finish();
}

template void OrderedFilters::filter(std::vector<Row>&, Tally&);
template void OrderedFilters::filter(std::vector<PackedRow>&, Tally&);

}  // namespace forkscan
