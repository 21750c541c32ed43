#include "report/games.hpp"

#include <bit>
#include <utility>

namespace forkscan::report {
namespace {

// A game that a source holds ten times is still one witness.
void keep_first_of_each_position(std::vector<SampledRow>& rows) {
  std::vector<PositionKey> seen(std::bit_ceil(2 * rows.size() + 1));  // A hash table, in which 0 is a free slot.
  std::erase_if(rows, [&](const SampledRow& row) {
    std::size_t slot = row.key >> 1 & (seen.size() - 1);
    while (seen[slot] != 0 && seen[slot] != row.key) slot = (slot + 1) & (seen.size() - 1);
    return std::exchange(seen[slot], row.key) != 0;
  });
}

// Within a game no piece comes back, and the ply rises.
bool may_follow(const SampledRow& row, const SampledRow& earlier, const Origin& origin) {
  return row.pieces <= earlier.pieces && (!origin.has_plies || row.ply > earlier.ply);
}

}  // namespace

double pawn_of(const Origin& origin) {
  return (origin.score_unit == "stockfish" ? 208 : 100) * std::abs(origin.score_scale);
}

void Games::add(const SourceSample& source, const Origin& origin) {
  // This undoes a shuffle.
  std::vector<SampledRow> rows = source.taken;
  const auto place = [](const SampledRow& row) { return std::pair(row.offset, row.ply); };
  if (!std::ranges::is_sorted(rows, {}, place)) std::ranges::stable_sort(rows, {}, place);
  keep_first_of_each_position(rows);

  // Trainers' formats cut a game into chains or single records, so rows that look like one game are joined, up to the
  // length of a very long one. Short runs are joined too, in case the rows are in some other order.
  const double fewest_rows = origin.has_games ? 40 : 100, most_rows = 600;
  for (std::size_t at = 1, begin = 0; at <= rows.size(); ++at) {
    const double length = static_cast<double>(at - begin) * source.weight();
    const bool goes_on = at < rows.size() && (rows[at].offset == rows[at - 1].offset || length < fewest_rows ||
                                              (length < most_rows && may_follow(rows[at], rows[at - 1], origin)));
    if (goes_on) continue;
    games_.push_back({rows_.size() + at, pawn_of(origin)});
    begin = at;
  }
  if (rows_.empty()) rows_ = std::move(rows);
  else rows_.append_range(rows);
}

}  // namespace forkscan::report
