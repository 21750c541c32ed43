// Decides from LabelStatistics whether a convention is wrong, and names the options that correct it.
#pragma once

#include <string>

#include "formats/labels/statistics.hpp"

namespace forkscan {

struct Head;

// Returns whether the rows behind `statistics`, taken as a whole, show `mismatch`.
bool shows_mismatch(const LabelStatistics& statistics, Mismatch mismatch);

// Returns whether they oppose it just as clearly.
bool excludes_mismatch(const LabelStatistics& statistics, Mismatch mismatch);

// Adds the statistics of one game, whose scores were read by `convention`, to those of its source. Returns false if the
// game contradicts the convention. Two engines can disagree for a whole game, so a game has one vote on side and unit.
bool add_game_statistics(const LabelStatistics& game, const Convention& convention, LabelStatistics& source);

// The tests that apply to one source, given what its format and the options state.
class LabelValidator {
 public:
  explicit LabelValidator(const Head& head);

  // Returns the cause of a refusal, or an empty string if the statistics fit the convention. Without `is_final`,
  // more rows will follow, and a refusal needs more evidence: the start of a sorted table may be one unusual game.
  [[nodiscard]] std::string find_error(const LabelStatistics& statistics, bool is_final) const;
  [[nodiscard]] bool tests_rows() const { return !has_tested_games_; }

 private:
  [[nodiscard]] bool is_tested(Mismatch mismatch, const Convention& convention) const;
  [[nodiscard]] bool is_detected(const LabelStatistics& statistics, Mismatch mismatch, std::int64_t factor = 1) const;
  [[nodiscard]] int get_min_rise(Mismatch mismatch) const;
  [[nodiscard]] bool has_changed(const LabelStatistics& statistics, Mismatch mismatch) const;
  [[nodiscard]] std::string find_side_error(const LabelStatistics& statistics, const Convention& convention) const;

  Convention convention_;
  bool has_tested_games_;  // The statistics come from add_game_statistics().
  bool has_score_side_, has_result_side_, has_position_, has_unit_, has_mate_unit_, has_scale_;
};

}  // namespace forkscan
