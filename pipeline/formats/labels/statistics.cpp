#include "formats/labels/statistics.hpp"

#include <cstdlib>
#include <ranges>

#include "base/cpu.hpp"

namespace forkscan {
namespace {

constexpr std::size_t skipped_row_count = 96;
constexpr int confirming_vote_sum = -24;
constexpr int min_clear_score = 150, min_clear_lead = 3;

// Consecutive rows are correlated if they are one phase of a game, one position repeated, or neighbours in a table that
// is sorted by score. Only 16 in every 64 of such a run vote, so that a long sacrifice or fortress cannot decide a
// test.
struct MaterialRun {
  const Row* previous = nullptr;
  unsigned index = 0;  // Of the current row in its run.
  int white_lead = 0;

  // Returns whether `row` may vote. `previous` is the row before it until the caller replaces that.
  bool advance_to(const Row& row) {
    const Bitboard occupied = row.position.occupied(), before = previous != nullptr ? previous->position.occupied() : 0;
    const bool has_same_material = count(occupied) == count(before) && count(occupied ^ before) <= 4;
    const bool was_sorted = equal_score_count_ > max_equal_score_count;
    count_equal_score(row);
    if (equal_score_count_ > max_equal_score_count) return false;
    index = has_same_material && !was_sorted ? index + 1 : 0;
    if (index % 16 == 0) white_lead = for_side(row.position.turn, material_lead(row.position));
    return index % 64 < 16;
  }

 private:
  static constexpr unsigned max_equal_score_count = 32;

  void count_equal_score(const Row& row) {
    const int size = std::abs(row.score), previous_size = previous != nullptr ? std::abs(previous->score) : 0;
    const bool is_equal = (row.score != no_score) & (std::abs(size - previous_size) <= 1 + size / 32);
    equal_score_count_ = (equal_score_count_ + 1) * static_cast<unsigned>(is_equal);
  }

  unsigned equal_score_count_ = 0;
};

// A label with the wrong sign for one colour opposes the material on that colour's rows only. A disagreement on the
// other colour's rows shows a sacrifice instead, and so counts against the hypothesis.
int get_material_vote(bool agrees, bool is_tested_color) {
  if (is_tested_color) return agrees ? -2 : 1;
  return agrees ? 0 : -1;
}

// The mover's label changes its sign with each ply.
int get_pair_vote(bool alternates) { return alternates ? -4 : 2; }

void add_score_pair(int score, int next_score, LabelStatistics& statistics) {
  using enum Mismatch;
  const int smaller = std::min(std::abs(score), std::abs(next_score)),
            larger = std::max(std::abs(score), std::abs(next_score));
  const bool alternates = (score > 0) != (next_score > 0);
  if (smaller >= 100) statistics[unrelated_scores].add_vote(alternates ? -1 : 2);
  // Scores of equal sign and unequal size come from a blunder, or from two engines that disagree.
  if (smaller >= 100 && (alternates || larger <= 2 * smaller)) {
    statistics[black_scores].add_vote(get_pair_vote(alternates));
    statistics[white_scores].add_vote(get_pair_vote(alternates));
  } else if (smaller > 0) {
    statistics.weak_black_score_votes += alternates ? -1 : 1;
  }
  // No move is better than the best, so one engine's scores show large losses and few large gains.
  if (const int gain = -next_score - score; std::abs(gain) >= min_clear_score && smaller < 500)
    statistics[score_position].add_vote(gain > 0 ? 1 : -3);
}

void add_score_and_material(const Row& row, const MaterialRun& run, LabelStatistics& statistics) {
  using enum Mismatch;
  const int size = std::abs(row.score), lead = for_side(row.position.turn, run.white_lead);
  if (std::abs(lead) < min_clear_lead) {
    constexpr unsigned min_opening_piece_count = 28;
    if (count(row.position.occupied()) >= min_opening_piece_count)
      statistics[large_scores].add_vote(size >= 1000 ? 1 : -3);
    return;
  }
  statistics[small_scores].add_vote(size <= 15 ? 1 : size >= 100 ? -3 : 0);
  if (size < min_clear_score) return;
  const bool agrees = (row.score > 0) == (lead > 0), is_black = row.position.turn == Color::black;
  statistics[black_scores].add_vote(get_material_vote(agrees, is_black));
  statistics[white_scores].add_vote(get_material_vote(agrees, !is_black));
  // A mover who is behind may be about to recapture, as in most puzzles. Only one who is ahead tests these two.
  if (lead < 0 || run.index % 64 > 1) return;
  statistics[all_scores].add_vote(agrees ? -3 : 1);
  statistics[unrelated_scores].add_vote(agrees ? -1 : 3);
}

}  // namespace

Cusum& Cusum::operator+=(const Cusum& later) {
  max_rise = std::max({max_rise, later.max_rise, sum + later.max_sum - min_sum});
  min_sum = std::min(min_sum, sum + later.min_sum);
  max_sum = std::max(max_sum, sum + later.max_sum);
  sum += later.sum;
  return *this;
}

void MateParity::add_mate(int distance, bool is_win) {
  if (distance == 0 || (distance == 1 && is_win)) return;
  if ((distance % 2 == 1) != is_win) ++violation_count;
  else ++(is_win ? win_count : loss_count);
}

bool may_follow(const Row& row, const Row& next) {
  const Position &before = row.position, &now = next.position;
  const Color mover = before.turn;
  const Bitboard changed = before[mover] ^ now[mover];
  return now.turn != mover && changed != 0 && count(changed) <= 4 && (now[!mover] & ~before[!mover]) == 0;
}

void LabelStatistics::add_scores(std::span<const Row> rows, std::size_t min_row_count) {
  const Cusum& side_test = (*this)[Mismatch::black_scores];
  tuned_to_cpu([&] {
    std::int64_t side_start = side_test.sum;
    MaterialRun run;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      if (row.score == no_score || row.score == 0) continue;
      const bool is_mate = std::abs(row.score) > highest_plain_score;
      if (is_mate) mates.add_mate(std::max(mate_score - std::abs(row.score) + 1, 0) / 2, row.score > 0);
      if (run.advance_to(row)) {
        if (run.previous != nullptr && may_follow(*run.previous, row))
          add_score_pair(run.previous->score, row.score, *this);
        if (!is_mate) add_score_and_material(row, run, *this);
      }
      run.previous = &row;
      side_start = std::max(side_start, side_test.sum);
      // Pairs of plies also confirm negated scores, so the material must agree as well.
      if (side_test.sum - side_start > confirming_vote_sum || index < min_row_count ||
          for_side(row.position.turn, run.white_lead) * row.score <= 0)
        continue;
      index += skipped_row_count;
      side_start = side_test.sum;
      run = {};
    }
  });
}

void LabelStatistics::add_results(std::span<const Row> rows, std::size_t min_row_count) {
  Cusum& test = (*this)[Mismatch::black_results];
  tuned_to_cpu([&] {
    std::int64_t start = test.sum;
    MaterialRun run;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      if (std::abs(row.result) != 1) continue;
      const bool is_black = row.position.turn == Color::black;
      if (run.advance_to(row)) {
        if (run.previous != nullptr && may_follow(*run.previous, row))
          test.add_vote(get_pair_vote(row.result != run.previous->result));
        if (const int lead = for_side(row.position.turn, run.white_lead); std::abs(lead) >= min_clear_lead)
          test.add_vote(get_material_vote((row.result > 0) == (lead > 0), is_black));
        if (row.score != no_score && std::abs(row.score) >= 2 * min_clear_score)
          (*this)[Mismatch::black_labels].add_vote(get_material_vote((row.result > 0) == (row.score > 0), is_black));
      }
      run.previous = &row;
      start = std::max(start, test.sum);
      if (test.sum - start > confirming_vote_sum || index < min_row_count) continue;
      index += skipped_row_count;
      start = test.sum;
      run = {};
    }
  });
}

LabelStatistics& LabelStatistics::operator+=(const LabelStatistics& later) {
  for (auto&& [test, later_test] : std::views::zip(tests, later.tests)) test += later_test;
  weak_black_score_votes += later.weak_black_score_votes;
  mates.violation_count += later.mates.violation_count;
  mates.win_count += later.mates.win_count;
  mates.loss_count += later.mates.loss_count;
  if (later.game_convention) game_convention = later.game_convention;
  return *this;
}

}  // namespace forkscan
