#include "formats/table/metadata_columns.hpp"

#include <utility>

namespace forkscan {
namespace {

template <class Headings>
std::optional<std::size_t> place_among(const Headings& headings, std::string_view name) {
  const auto found = std::ranges::find(headings, name);
  return found == headings.end() || name.empty() ? std::nullopt : std::optional<std::size_t>(found - headings.begin());
}

}  // namespace

MetadataColumns::MetadataColumns(const Grid& grid, FactName::Where kind, const MetadataRequest& request) : kind_(kind) {
  std::vector<std::string> headings;
  for (std::size_t column = 0; column < grid.header.size(); ++column) headings.push_back(grid.get_column_name(column));
  is_from_lichess_api_ = std::ranges::any_of(headings, [](std::string_view heading) {
    return heading.starts_with("playerswhite") || heading == "clockinitial";
  });
  for (const FactName& known : fact_names())
    if (may_state(known) && !has(known.fact))
      facts_[std::to_underlying(known.fact)] = place_among(headings, known.name);
  // Maia's tables give each clock after the row's move, and so not the time that the mover had for it.
  if (std::ranges::contains(headings, "oppclock") && std::ranges::contains(headings, "clockpercent"))
    facts_[std::to_underlying(Fact::clock)].reset();
  has_titles_ = is_from_lichess_api_ || (has(Fact::white_title) && has(Fact::black_title));
  for (const std::string& tag : request.tags) {
    const std::optional<std::size_t> exact = place_among(grid.header, tag);
    tags_.push_back(exact ? exact : place_among(headings, folded(tag)));
  }
}

// Another program's list of clocks may have any unit, and its speeds any meaning.
bool MetadataColumns::may_state(const FactName& known) const {
  return (known.where & kind_) != 0 &&
         ((known.fact != Fact::clock_list && known.fact != Fact::speed) || is_from_lichess_api_);
}

// PuzzleId, FEN, Moves, Rating, RatingDeviation, Popularity, NbPlays, Themes, GameUrl; or only the first few of those.
void MetadataColumns::find_in_bare_puzzles(const Grid& grid, std::size_t fen) {
  const auto holds_numbers = [&](std::size_t column) {
    return grid.mostly(column, [](std::string_view cell) { return to_number<int>(cell).has_value(); });
  };
  const auto is_lichess_puzzle_id = [](std::string_view cell) { return cell.size() == 5; };
  if (fen == 0 || !grid.mostly(fen - 1, is_lichess_puzzle_id)) return;
  facts_[std::to_underlying(Fact::puzzle_id)] = fen - 1;
  if (!holds_numbers(fen + 2)) return;
  facts_[std::to_underlying(Fact::puzzle_rating)] = fen + 2;
  if (!holds_numbers(fen + 3) || !holds_numbers(fen + 4) || !holds_numbers(fen + 5)) return;
  facts_[std::to_underlying(Fact::themes)] = fen + 6;
  facts_[std::to_underlying(Fact::link)] = fen + 7;
}

void MetadataColumns::expect_late_keys(const MetadataRequest& request, std::size_t next, LateKeys& late) {
  const auto known_at_start = facts_;
  for (const FactName& known : fact_names()) {
    if (!may_state(known) || known_at_start[std::to_underlying(known.fact)]) continue;
    std::optional<std::size_t>& column = facts_[std::to_underlying(known.fact)];
    if (!column) column = next++;
    late.emplace_back(known.name, *column);
  }
  for (std::size_t tag = 0; tag < tags_.size(); ++tag) {
    const std::string name = folded(request.tags[tag]);
    if (tags_[tag] || name.empty()) continue;
    const auto expected = std::ranges::find(late, name, &LateKeys::value_type::first);
    tags_[tag] = expected != late.end() ? expected->second : late.emplace_back(name, next++).second;
  }
}

bool MetadataColumns::reads(std::size_t column) const {
  const auto is_it = [column](std::optional<std::size_t> place) { return place == column; };
  return std::ranges::any_of(facts_, is_it) || std::ranges::any_of(tags_, is_it);
}

PossibleMetadata MetadataColumns::possible() const {
  using enum Fact;
  return {.ratings = (has(white_elo) && has(black_elo)) || (has(mover_elo) && has(opponent_elo)),
          .time_controls = has(time_control) || has(base_seconds) || has(days_per_move) || is_from_lichess_api_,
          .clocks = kind_ == FactName::games || has(clock) || has(clock_ms),
          .bots = has_titles_ || has(white_title) || has(black_title) || has(white_type) || has(black_type) ||
                  has(mover_is_bot) || has(opponent_is_bot),
          .puzzle_ratings = has(puzzle_rating)};
}

// A record that is too short for one of these columns is not lost for that.
void MetadataColumns::state(const Cells& cells, bool doubles_quotes, RecordMetadata& metadata) const {
  std::string undoubled;
  const auto text_in = [&](std::size_t column) -> std::string_view {
    if (column >= cells.size()) return {};
    if (!doubles_quotes || !cells[column].contains('"')) return cells[column];
    return undoubled = with_single_quotes(cells[column]);
  };
  for (std::size_t fact = 0; fact < facts_.size(); ++fact)
    if (const std::optional<std::size_t> column = facts_[fact]) metadata.state(Fact(fact), text_in(*column));
  for (std::size_t tag = 0; tag < tags_.size(); ++tag)
    if (const std::optional<std::size_t> column = tags_[tag]) metadata.state_tag(tag, text_in(*column));
  if (has_titles_) metadata.expect_titles();
}

}  // namespace forkscan
