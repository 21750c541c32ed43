// Which positions to keep. The choices here depend on the row and the seed alone, never on threads or ranks.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/option.hpp"
#include "base/tally.hpp"
#include "chess/row.hpp"
#include "select/sieve.hpp"
#include "select/skipping.hpp"
#include "select/tactic_test.hpp"

namespace forkscan {

struct Curation {
  std::optional<unsigned> min_ply, max_ply, max_score;
  bool need_score = false, drop_placeholder_zeros = false;
  bool drop_checks = false, drop_captures = false;
  bool quiet_positions = false;  // Both of the above, and no winning double attack for the mover.
  std::vector<std::string> keep_tactics, drop_tactics;
  double share = 1;
  bool drop_duplicates = false;
  std::size_t duplicates_megabytes = 256;
  std::string split;  // "train", "validation" or empty.
  std::string split_by = "game";
  double validation_share = 0.05;
  std::uint64_t seed = 0;
  // How often the input has been through each. Drawing the same numbers again would keep all of it, or none.
  unsigned earlier_shares = 0, earlier_splits = 0;
  Skipping skipping;
  std::string preset;                // "nnue-pytorch" or empty.
  std::vector<std::string> without;  // Some of the preset_filters.
};

// The options that the preset stands for.
inline constexpr std::array<std::string_view, 7> preset_filters{
    "need-score",      "drop-placeholder-zeros", "drop-checks",         "capture-skipping",
    "result-skipping", "soft-ply-skipping",      "piece-count-skipping"};

Options curation_options(Curation& curation);
// With the filters that `quiet_positions` and `preset` stand for.
Curation with_presets(Curation curation);
// Raises the counts of earlier draws to those of a dataset among the inputs. `options` is its record of them, as JSON.
void count_earlier_draws(const std::string& options, Curation& curation);

inline constexpr const char* split_off_reason = "on the other side of the split";

// Throws UsageError for a tactic test that cannot be read, and if an origin lacks what a filter needs.
void validate(const Curation& curation, std::span<const Origin> origins);

class Selector {
 public:
  // Throws as validate() does. `origins` must outlive the selector.
  Selector(Curation curation, std::span<const Origin> origins, Isa isa);

  // All that comes before the OrderedFilters. A row is counted under the first reason that fits.
  // Each pass over the data draws other random numbers.
  void filter(std::vector<Row>& rows, Tally& tally, std::uint64_t pass = 0) const;
  // Comes after those, so that the two sides together are the set without a split. It is the same in every pass.
  void split(std::vector<Row>& rows, Tally& tally) const;
  [[nodiscard]] bool splits_off(const Row& row) const;

 private:
  void filter_by_labels(Sieve<Row>& sieve) const;
  void skip(Sieve<Row>& sieve, std::uint64_t salt) const;
  void filter_by_tactics(std::vector<Row>& rows, Tally& tally) const;
  template <class Asks>
  [[nodiscard]] bool any_test(Asks asks) const {
    return std::ranges::any_of(keep_, asks) || std::ranges::any_of(drop_, asks);
  }
  [[nodiscard]] bool draws(std::uint64_t key, double share) const;
  [[nodiscard]] unsigned true_ply(const Row& row) const;

  Curation curation_;
  std::span<const Origin> origins_;
  std::vector<TacticTest> keep_, drop_;
  Request request_;
  std::vector<float> soft_ply_chances_;
  std::vector<float> centipawns_per_unit_;  // By origin.
  ResultModel result_model_;
};

}  // namespace forkscan
