#include "formats/pgn/game_scores.hpp"

#include <utility>

#include "formats/labels/placeholders.hpp"

namespace forkscan::pgn {
namespace {

bool has_mate_score(const Row& row) { return row.score != no_score && std::abs(row.score) > highest_plain_score; }

void count_placeholder(Row& row, Tally& tally) {
  clear_placeholder(row);
  ++tally.notes[placeholder_note];
}

// Some engines print 0.00 for every move. A real score stays 0 only in a drawn position, after the opening.
void clear_constant_zeros(std::span<Row> game, Color color, std::size_t min_zero_count, Tally& tally) {
  const Row* first_zero = nullptr;
  std::size_t zero_count = 0;
  bool is_decided = std::abs(game[0].result) == 1;
  for (const Row& row : game) {
    if (row.score == no_score) continue;
    if (row.position.turn != color) is_decided |= std::abs(row.score) >= 100;
    else if (row.score != 0) return;
    else if (zero_count++ == 0) first_zero = &row;
  }
  if (zero_count < min_zero_count || (!is_decided && count(first_zero->position.occupied()) < 28)) return;
  for (Row& row : game)
    if (row.position.turn == color && row.score == 0) count_placeholder(row, tally);
}

// An engine with one mate that cannot be in plies may count all of them in moves. Only a mate in 1 is the same in both.
void clear_miscounted_mates(std::span<Row> game, Color color, Tally& tally) {
  for (Row& row : game) {
    if (row.position.turn != color || !has_mate_score(row) || row.score == mate_score - 1) continue;
    row.score = no_score;
    ++tally.notes[mate_parity_note];
  }
}

// Where two engines claim opposite mates in consecutive plies, only the claim that the result confirms is kept.
void clear_opposed_mates(std::span<Row> game, Tally& tally) {
  for (std::size_t index = 1; index < game.size(); ++index) {
    const std::span<Row> pair = game.subspan(index - 1, 2);
    if (!has_mate_score(pair[0]) || !has_mate_score(pair[1]) || pair[0].score < 0 || pair[1].score < 0) continue;
    for (Row& row : pair) {
      if (row.result == 1) continue;
      row.score = no_score;
      ++tally.notes["mate that the opponent's mate contradicts, stored as no score"];
    }
  }
}

}  // namespace

void assign_scores(std::span<const ScoreAnnotation> annotations, ScoreSyntax syntax, const ScoreReading& reading,
                   std::span<Row> game, Tally& tally) {
  const Convention& convention = reading.convention;
  std::array<bool, 2> miscounts_mates{};  // By colour.
  bool has_mate = false, is_drawn = false;
  std::optional<bool> has_deep_search;
  const auto find_deep_search = [&] {
    if (!has_deep_search)
      has_deep_search = std::ranges::any_of(annotations, [](const auto& other) { return other.depth > 1; });
    return *has_deep_search;
  };
  for (const ScoreAnnotation& annotation : annotations) {
    const std::size_t index = annotation.plies - (convention.position == Moment::before ? 1 : 0);
    if (annotation.syntax != syntax || index >= game.size()) continue;
    Row& row = game[index];
    const Evaluation& evaluation = annotation.evaluation;
    row.score = mover_score(evaluation, convention, reading.scale, row.position, tally);
    if (evaluation.kind != Evaluation::Kind::points) {
      has_mate = true;
      miscounts_mates[std::to_underlying(row.position.turn)] |= row.score == no_score && evaluation.size > 0;
    }
    // A 0 at depth 0 or 1 marks a book move or a forced move, unless the last search has found a draw.
    const bool is_unsearched = annotation.has_depth && annotation.depth <= 1 && evaluation.size == 0 &&
                               row.score == 0 &&
                               (syntax == ScoreSyntax::eval_depth || (!is_drawn && find_deep_search()));
    if (!is_unsearched) is_drawn = row.score == 0;
    else if (!reading.keeps_placeholders) count_placeholder(row, tally);
  }
  for (const Color color : both_colors) {
    if (!reading.keeps_placeholders) clear_constant_zeros(game, color, reading.expects_only_zeros ? 1 : 3, tally);
    if (miscounts_mates[std::to_underlying(color)]) clear_miscounted_mates(game, color, tally);
  }
  if (has_mate && convention.score_side == Side::player) clear_opposed_mates(game, tally);
}

}  // namespace forkscan::pgn
