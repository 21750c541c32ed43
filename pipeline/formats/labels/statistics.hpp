// Statistical tests of the convention by which rows were labelled. They add up over slices, in input order.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "chess/row.hpp"
#include "formats/labels/convention.hpp"

namespace forkscan {

// Page's CUSUM test. A positive vote supports a hypothesis and a negative one opposes it. `sum` tests all of the input,
// and `max_rise` tests its most supportive contiguous part.
struct Cusum {
  std::int64_t sum = 0, min_sum = 0, max_sum = 0, max_rise = 0;

  void add_vote(int vote) {
    sum += vote;
    min_sum = std::min(min_sum, sum);
    max_sum = std::max(max_sum, sum);
    max_rise = std::max(max_rise, sum - min_sum);
  }
  Cusum& operator+=(const Cusum& later);
};

// The hypotheses of how a convention may be wrong.
enum class Mismatch : std::uint8_t {
  black_scores,      // The scores have the wrong sign with Black to move.
  white_scores,      // The same with White to move.
  all_scores,        // The same with either side to move.
  small_scores,      // Pawns were read as centipawns.
  large_scores,      // Centipawns were read as pawns.
  score_position,    // Each score belongs to the position on the other side of its move.
  unrelated_scores,  // The numbers are not scores.
  black_results,     // The results have the wrong sign with Black to move.
  black_labels,      // With Black to move, either the scores or the results have the wrong sign.
};
inline constexpr std::size_t mismatch_count = std::to_underlying(Mismatch::black_labels) + 1;

// In plies, the distance to a mate is odd for the winner and even for the loser. In moves, it can be either.
struct MateParity {
  std::uint64_t violation_count = 0, win_count = 0, loss_count = 0;

  // `distance` is the number as written. A win in 1 is valid in both units, and is not counted.
  void add_mate(int distance, bool is_win);
  [[nodiscard]] bool indicates_plies() const { return violation_count == 0 && win_count >= 4 && loss_count >= 4; }
  // In moves, about half of the mates are violations. A few occur wherever one engine of a match miscounts.
  [[nodiscard]] bool indicates_moves() const {
    return violation_count >= 3 && 3 * violation_count > 2 * (win_count + loss_count);
  }
};

struct LabelStatistics {
  std::array<Cusum, mismatch_count> tests;
  std::int64_t weak_black_score_votes = 0;  // From scores below a pawn, which an engine's optimism can reverse.
  MateParity mates;                         // Assumes that the mates were read as moves.
  // In games, each score syntax has its own convention. This is the last one with a positive vote.
  std::optional<Convention> game_convention;

  [[nodiscard]] auto& operator[](this auto& self, Mismatch mismatch) {
    return self.tests[std::to_underlying(mismatch)];
  }
  // Both test the first `min_row_count` rows in full. After those, each clear confirmation skips the next 96 rows.
  void add_scores(std::span<const Row> rows, std::size_t min_row_count = 512);
  void add_results(std::span<const Row> rows, std::size_t min_row_count = 512);
  LabelStatistics& operator+=(const LabelStatistics& later);
};

// Returns whether `next` could be the position one move after that of `row`.
bool may_follow(const Row& row, const Row& next);

}  // namespace forkscan
