#include "report/repeats.hpp"

#include <cmath>
#include <map>

namespace forkscan::report {
namespace {

constexpr PositionKey last_key = std::numeric_limits<PositionKey>::max();

// `distinct` positions were found among the keys up to `highest_key`. The rows are counted, not sampled, so this holds
// even if most of them share one position that the sample lacks.
RepeatedRows repeated_rows(std::uint64_t rows, std::uint64_t distinct, PositionKey highest_key) {
  if (rows == 0) return {};
  const auto share_with = [&](double found) {
    const double rate = (static_cast<double>(highest_key) + 1) / static_cast<double>(last_key);
    return std::max(0.0, 1 - found / rate / static_cast<double>(rows));
  };
  const auto found = static_cast<double>(distinct);
  return {rows, share_with(found), share_with(highest_key == last_key ? found : found + 4 * std::sqrt(found) + 10)};
}

void count_in(ByPhase<Part>& parts, PositionKey key, bool is_among_some) {
  const auto count_one = [&](Part& part) {
    ++part.all;
    part.some += is_among_some ? 1 : 0;
  };
  count_one(parts.any);
  if (is_telling(key)) count_one(parts.telling);
}

class RepeatCounter {
 public:
  explicit RepeatCounter(const Sample& sample)
      : sources_(sample.sources), keys_(sources_.size()), shared_(sources_.size()) {
    repeats_.sources.resize(sources_.size());
    for (const SourceSample& source : sources_) highest_common_key_ = std::min(highest_common_key_, source.highest_key);
    std::vector<std::uint32_t> holders;
    for (auto at = sample.positions.begin(); at != sample.positions.end();) {
      const PositionKey key = at->key;
      for (holders.clear(); at != sample.positions.end() && at->key == key; ++at) holders.push_back(at->source);
      add_position(key, holders);
    }
  }

  Repeats finish() && {
    ByPhase<std::uint64_t> rows{};
    for (std::uint32_t source = 0; source < sources_.size(); ++source) {
      const SourceSample& sampled = sources_[source];
      SourceRepeats& repeats = repeats_.sources[source];
      repeats.within = {repeated_rows(sampled.rows, keys_[source].any.size(), sampled.highest_key),
                        repeated_rows(sampled.telling_rows, keys_[source].telling.size(), sampled.highest_key)};
      repeats.telling_positions = static_cast<double>(sampled.telling_rows) * (1 - repeats.within.telling.share);
      repeats.closest = closest_to(source);
      rows.any += sampled.rows;
      rows.telling += sampled.telling_rows;
    }
    repeats_.within = {repeated_rows(rows.any, repeats_.in_several.any.all, highest_common_key_),
                       repeated_rows(rows.telling, repeats_.in_several.telling.all, highest_common_key_)};
    return std::move(repeats_);
  }

 private:
  void add_position(PositionKey key, std::vector<std::uint32_t>& holders) {
    const auto is_larger = [&](std::uint32_t one, std::uint32_t other) {
      return std::pair(sources_[one].rows, other) > std::pair(sources_[other].rows, one);
    };
    std::ranges::sort(holders, is_larger);
    // Above that key some source's positions are unknown.
    const bool is_common = key <= highest_common_key_;
    if (is_common) count_in(repeats_.in_several, key, holders.size() > 1);
    for (std::size_t place = 0; place < holders.size(); ++place) {
      const std::uint32_t source = holders[place];
      keys_[source].any.push_back(key);
      if (is_telling(key)) keys_[source].telling.push_back(key);
      SourceRepeats& repeats = repeats_.sources[source];
      if (is_common) count_in(repeats.elsewhere, key, holders.size() > 1);
      if (is_common && is_telling(key)) {
        ++repeats.in_larger.all;
        repeats.in_larger.some += place > 0 ? 1 : 0;
      }
      // Thousands of sources may hold one position, and all their pairs would be too many.
      constexpr std::size_t most_partners = 4;
      for (std::size_t larger = 0; larger < std::min(place, most_partners); ++larger) {
        ByPhase<std::uint64_t>& shared = shared_[source][holders[larger]];
        ++shared.any;
        shared.telling += is_telling(key) ? 1 : 0;
      }
    }
  }

  [[nodiscard]] ByPhase<Part> part_of(std::uint32_t source, ByPhase<std::uint64_t> shared, PositionKey highest) const {
    const auto known = [&](const std::vector<PositionKey>& keys) {
      return static_cast<std::uint64_t>(std::ranges::upper_bound(keys, highest) - keys.begin());
    };
    return {{shared.any, known(keys_[source].any)}, {shared.telling, known(keys_[source].telling)}};
  }

  [[nodiscard]] std::optional<Overlap> closest_to(std::uint32_t source) const {
    const auto closeness = [](const Overlap& overlap) {
      // The ten keeps a handful of positions from counting as a great share.
      const auto cautious = [](Part part) { return Part{part.some, part.all + 10}.share(); };
      return std::pair(std::max(cautious(overlap.of_own.telling), cautious(overlap.of_others.telling)),
                       std::min(overlap.of_own.any.share(), overlap.of_others.any.share()));
    };
    std::optional<Overlap> closest;
    for (const auto& [other, shared] : shared_[source]) {
      const PositionKey highest = std::min(sources_[source].highest_key, sources_[other].highest_key);
      const Overlap overlap{other, part_of(source, shared, highest), part_of(other, shared, highest)};
      if (!closest || closeness(overlap) > closeness(*closest)) closest = overlap;
    }
    return closest;
  }

  const std::vector<SourceSample>& sources_;
  PositionKey highest_common_key_ = last_key;
  // These two are by source.
  std::vector<ByPhase<std::vector<PositionKey>>> keys_;
  std::vector<std::map<std::uint32_t, ByPhase<std::uint64_t>>> shared_;  // With each larger source.
  Repeats repeats_;
};

}  // namespace

Repeats count_repeats(const Sample& sample) { return RepeatCounter(sample).finish(); }

}  // namespace forkscan::report
