#include "formats/labels/placeholders.hpp"

#include <algorithm>

namespace forkscan {
namespace {

bool is_plain_capture(const Row& row) { return row.move && contains(row.position[!row.position.turn], row.move.to()); }
bool is_zero(const Row& row) { return row.score == 0; }
bool is_nonzero(const Row& row) { return row.score != 0 && row.score != no_score; }
bool is_unbalanced(const Row& row) { return row.score != no_score && std::abs(row.score) > 100; }

// Returns the number of captures that have the score 0 directly after an unbalanced position.
int count_isolated_zeros(std::span<const Row> game) {
  int zero_count = 0;
  for (std::size_t index = 1; index < game.size(); ++index)
    zero_count += is_zero(game[index]) && is_plain_capture(game[index]) && is_unbalanced(game[index - 1]) ? 1 : 0;
  return zero_count;
}

}  // namespace

ZeroScores classify_stockfish_zeros(std::span<const Row> rows) {
  std::size_t zero_capture_count = 0, nonzero_capture_count = 0;
  for (const Row& row : rows) {
    zero_capture_count += is_plain_capture(row) && is_zero(row) ? 1 : 0;
    nonzero_capture_count += is_plain_capture(row) && is_nonzero(row) ? 1 : 0;
  }
  const bool has_only_zeros = zero_capture_count >= 8 && zero_capture_count > 20 * nonzero_capture_count;
  return has_only_zeros && 3 * std::ranges::count_if(rows, is_nonzero) > std::ssize(rows)
             ? ZeroScores::tactical_in_source
             : ZeroScores::tactical_by_game;
}

ZeroScores classify_text_zeros(std::span<const Row> rows) {
  const auto is_implausible = [](const Row& row) {
    return is_zero(row) && (std::abs(material_lead(row.position)) >= 3 || std::abs(row.result) == 1);
  };
  return std::ranges::none_of(rows, is_nonzero) && std::ranges::count_if(rows, is_implausible) >= 8 ? ZeroScores::all
                                                                                                    : ZeroScores::none;
}

std::size_t clear_placeholders(std::span<Row> rows, ZeroScores placeholders, bool has_games) {
  std::size_t cleared_count = 0;
  for (std::size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
    const auto continues_game = [&](const Row& previous, const Row& row) {
      if (placeholders == ZeroScores::all) return true;
      return has_games ? row.offset == previous.offset : row.stored_ply > previous.stored_ply;
    };
    while (end < rows.size() && continues_game(rows[end - 1], rows[end])) ++end;
    const std::span<Row> game = rows.subspan(begin, end - begin);
    if (placeholders != ZeroScores::all) {
      if (std::ranges::any_of(game, [](const Row& row) { return is_plain_capture(row) && is_nonzero(row); })) continue;
      if (placeholders == ZeroScores::tactical_by_game && count_isolated_zeros(game) < 3) continue;
    }
    for (Row& row : game) {
      if (!is_zero(row) || (placeholders != ZeroScores::all && !is_plain_capture(row) && !in_check(row.position)))
        continue;
      clear_placeholder(row);
      ++cleared_count;
    }
  }
  return cleared_count;
}

}  // namespace forkscan
