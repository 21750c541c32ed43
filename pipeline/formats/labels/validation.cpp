#include "formats/labels/validation.hpp"

#include <fmt/ranges.h>

#include "formats/format.hpp"

namespace forkscan {
namespace {

struct MismatchRule {
  Mismatch mismatch;
  int min_sum, min_rise;  // The thresholds for Cusum::sum and Cusum::max_rise. A min_rise of 0 disables that test.
  bool is_tested_by_game;
  std::string_view error;  // Empty for a wrong side, whose options depend on the convention.
};

// In the order of Mismatch.
constexpr auto mismatch_rules = std::to_array<MismatchRule>({
    {Mismatch::black_scores, 6, 60, true, ""},
    {Mismatch::white_scores, 6, 60, true, ""},
    {Mismatch::all_scores, 8, 40, false, ""},
    {Mismatch::small_scores, 10, 120, true,
     "its scores are too small for the material; pass --score-unit pawns, or --score-unit centipawns if they are "
     "right"},
    {Mismatch::large_scores, 4, 60, true,
     "its scores are too large for pawns; pass --score-unit centipawns, or --score-scale 1 if they are right"},
    {Mismatch::score_position, 10, 0, false,
     "the large changes of its scores favour the side that moves, as if they were one ply out of place; pass "
     "--score-position {1}, or --score-position {0} if they are right"},
    {Mismatch::unrelated_scores, 30, 0, false,
     "its scores do not follow the material, and seem to be other numbers; pass --score-column none, or confirm them "
     "with --score-side"},
    {Mismatch::black_results, 6, 60, false, ""},
    {Mismatch::black_labels, 10, 0, false, ""},
});

// The thresholds of a test in which each game has one vote.
constexpr int min_game_sum = 4, min_game_rise = 8;

// Multiplies min_sum before the end of a list or table.
constexpr int early_evidence_factor = 4;

constexpr std::string_view game_unit_error =
    "the size of its scores does not fit the material; give their factor to centipawns with --score-scale, or "
    "--score-scale 1 if they are right";

const MismatchRule& get_rule(Mismatch mismatch) { return mismatch_rules[std::to_underlying(mismatch)]; }

// Returns the side under which the labels of the colours that `mismatch` names have the opposite sign.
Side get_corrected_side(Side side, Mismatch mismatch) {
  // By negated colours: bit 0 for White to move, and bit 1 for Black to move.
  constexpr std::array sides{Side::mover, Side::black, Side::white, Side::opponent};
  const int change = mismatch == Mismatch::all_scores ? 3 : mismatch == Mismatch::white_scores ? 1 : 2;
  return sides[(std::ranges::find(sides, side) - sides.begin()) ^ change];
}

std::string describe_change(const MismatchRule& rule, const Convention& convention) {
  const std::string_view label = rule.mismatch == Mismatch::black_results ? "result" : "score";
  return fmt::format("the {} of its {}s changes within the file; give each program's data a file of its own{}",
                     rule.error.empty() ? "side" : "unit", label,
                     convention.name == "table" ? fmt::format(", or read the rest with --{}-column none", label) : "");
}

}  // namespace

bool shows_mismatch(const LabelStatistics& statistics, Mismatch mismatch) {
  return statistics[mismatch].sum >= get_rule(mismatch).min_sum;
}

bool excludes_mismatch(const LabelStatistics& statistics, Mismatch mismatch) {
  return statistics[mismatch].sum <= -get_rule(mismatch).min_sum;
}

bool add_game_statistics(const LabelStatistics& game, const Convention& convention, LabelStatistics& source) {
  const bool is_match =
      convention.position == Moment::before && convention.score_side == convention_named(convention.name).score_side;
  bool is_consistent = true;
  for (const MismatchRule& rule : mismatch_rules) {
    const Cusum& test = game[rule.mismatch];
    // The two engines of a match alternate, so the changes between their scores show nothing.
    if (rule.mismatch == Mismatch::score_position && is_match) continue;
    if (test.sum > 0) source.game_convention = convention;
    if (!rule.is_tested_by_game) {
      source[rule.mismatch] += test;
    } else if (shows_mismatch(game, rule.mismatch)) {
      is_consistent = false;
      // Pairs of plies support both one-colour hypotheses alike, and the material decides between them.
      if (rule.mismatch == Mismatch::white_scores && test.sum <= game[Mismatch::black_scores].sum) continue;
      // One engine's scale says nothing about the other engines of a tournament.
      if (!is_match || rule.error.empty()) source[rule.mismatch].add_vote(1);
    } else if (excludes_mismatch(game, rule.mismatch)) {
      source[rule.mismatch].add_vote(-2);
    }
  }
  return is_consistent;
}

LabelValidator::LabelValidator(const Head& head)
    : convention_(head.convention),
      has_tested_games_(head.states_scores),
      has_score_side_(!head.options.score_side.empty()),
      has_result_side_(!head.options.result_side.empty()),
      has_position_(!head.options.score_position.empty()),
      has_unit_(!head.options.score_unit.empty() || head.names_centipawns),
      has_mate_unit_(!head.options.mate_unit.empty()),
      has_scale_(head.stored_scale != 1 || head.options.find_scale(convention_.stored_unit())) {}

// An option disables the tests that unusual but valid data can fail. No option disables a test of one colour.
bool LabelValidator::is_tested(Mismatch mismatch, const Convention& convention) const {
  switch (mismatch) {
    case Mismatch::all_scores:
      return has_tested_games_ || !has_score_side_ ||
             convention.score_side != convention_named(convention.name).score_side;
    case Mismatch::small_scores:
      return !has_scale_ && !has_unit_ && (has_tested_games_ || convention.unit != Unit::pawns);
    case Mismatch::large_scores: return !has_scale_ && (has_tested_games_ || convention.unit == Unit::pawns);
    case Mismatch::score_position: return has_tested_games_ && !has_position_;
    case Mismatch::unrelated_scores: return !has_tested_games_ && !has_score_side_;
    default: return true;
  }
}

int LabelValidator::get_min_rise(Mismatch mismatch) const {
  const MismatchRule& rule = get_rule(mismatch);
  return has_tested_games_ && rule.is_tested_by_game ? min_game_rise : rule.min_rise;
}

bool LabelValidator::has_changed(const LabelStatistics& statistics, Mismatch mismatch) const {
  return get_min_rise(mismatch) > 0 && statistics[mismatch].max_rise >= get_min_rise(mismatch);
}

bool LabelValidator::is_detected(const LabelStatistics& statistics, Mismatch mismatch, std::int64_t factor) const {
  const MismatchRule& rule = get_rule(mismatch);
  const Cusum& test = statistics[mismatch];
  // No option fits a source of which another part confirms the convention.
  const std::int64_t fall = std::max(-test.min_sum, test.max_sum - test.sum);
  if (has_changed(statistics, mismatch) && fall >= get_min_rise(mismatch)) return false;
  return test.sum >= factor * (has_tested_games_ && rule.is_tested_by_game ? min_game_sum : rule.min_sum);
}

std::string LabelValidator::find_side_error(const LabelStatistics& statistics, const Convention& convention) const {
  using enum Mismatch;
  std::optional<Mismatch> score_mismatch;
  for (const Mismatch mismatch : {black_scores, white_scores, all_scores})
    if (is_tested(mismatch, convention) && is_detected(statistics, mismatch) &&
        (!score_mismatch || statistics[mismatch].sum > statistics[*score_mismatch].sum))
      score_mismatch = mismatch;
  bool has_wrong_results = is_detected(statistics, black_results);
  // Where the two labels only contradict each other, the one with less support is wrong.
  if (!score_mismatch && !has_wrong_results && is_detected(statistics, black_labels)) {
    has_wrong_results = statistics[black_results].sum >= statistics[black_scores].sum;
    if (!has_wrong_results) score_mismatch = black_scores;
  }

  // A program that writes one label for the mover usually writes both so. Weak support then suffices for the other.
  if (!has_tested_games_) {
    const Convention& usual = convention_named(convention.name);
    const bool has_other_score_side = (convention.score_side != usual.score_side) != score_mismatch.has_value(),
               has_other_result_side = (convention.result_side != usual.result_side) != has_wrong_results;
    const std::int64_t weak_votes = statistics[black_scores].sum + statistics.weak_black_score_votes;
    if (has_other_result_side && !has_score_side_ && !score_mismatch && weak_votes > 0) score_mismatch = black_scores;
    has_wrong_results |= has_other_score_side && !has_result_side_ && statistics[black_results].sum > 0;
  }

  std::vector<std::string> causes, hints;
  const auto add_cause = [&](std::string_view label, Side side, Mismatch mismatch) {
    causes.push_back(fmt::format("its {}s do not fit as {}", label, describe_side(side)));
    hints.push_back(
        fmt::format("--{}-side {}", label, side_names[std::to_underlying(get_corrected_side(side, mismatch))]));
  };
  if (score_mismatch) add_cause("score", convention.get_score_side(), *score_mismatch);
  if (has_wrong_results) add_cause("result", convention.result_side, black_results);
  if (causes.empty()) return "";
  // A collection of sacrifices opposes the material for both colours too.
  const bool may_be_valid = score_mismatch == all_scores && !has_tested_games_ && !has_score_side_;
  return fmt::format("judged by the material and by consecutive plies, {}; pass {}{}", fmt::join(causes, ", and "),
                     fmt::join(hints, " "), may_be_valid ? ", or confirm unusual scores by naming their side" : "");
}

std::string LabelValidator::find_error(const LabelStatistics& statistics, bool is_final) const {
  const Convention& convention = statistics.game_convention.value_or(convention_);
  const auto is_clear = [&](const MismatchRule& rule) {
    return is_tested(rule.mismatch, convention) &&
           (is_detected(statistics, rule.mismatch, early_evidence_factor) || has_changed(statistics, rule.mismatch));
  };
  const bool has_wrong_mate_unit = !has_tested_games_ && !has_mate_unit_ && convention.mates == MateUnit::moves &&
                                   statistics.mates.indicates_plies();
  if (!is_final && !has_tested_games_ && !has_wrong_mate_unit && std::ranges::none_of(mismatch_rules, is_clear))
    return "";
  if (std::string error = find_side_error(statistics, convention); !error.empty()) return error;
  const bool is_before = convention.position == Moment::before;
  for (const MismatchRule& rule : mismatch_rules) {
    if (!is_tested(rule.mismatch, convention)) continue;
    if (!rule.error.empty() && is_detected(statistics, rule.mismatch))
      return fmt::format(fmt::runtime(has_tested_games_ && rule.is_tested_by_game ? game_unit_error : rule.error),
                         moment_names[is_before ? 0 : 1], moment_names[is_before ? 1 : 0]);
    if (has_changed(statistics, rule.mismatch)) return describe_change(rule, convention);
  }
  if (has_wrong_mate_unit)
    return "its winning mates are all odd and its losing ones even; pass --mate-unit plies, or --mate-unit moves if "
           "they count moves";
  return "";
}

}  // namespace forkscan
