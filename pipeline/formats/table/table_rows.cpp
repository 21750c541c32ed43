#include "formats/table/table_rows.hpp"

#include <cmath>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/pgn/game.hpp"

namespace forkscan {
namespace {

std::string_view cell_at(const Cells& cells, std::size_t column) {
  if (column >= cells.size()) reject("too few cells", cells[0]);
  return cells[column];
}

// Empty where the table has no such column, or the cell means that nothing is known.
std::string_view given(const Cells& cells, ColumnPlace column) {
  return column && !means_missing(cell_at(cells, *column)) ? cells[*column] : "";
}

WrittenLabels labels_in_grid(const Grid& grid, const TableColumns& columns) {
  const auto heading = [&](ColumnPlace column) {
    return column && *column < grid.header.size() ? grid.header[*column] : "";
  };
  if (columns.puzzle) return {};
  return {columns.score == columns.mate ? Cells() : grid.cells_of(columns.score), grid.cells_of(columns.result),
          heading(columns.score), heading(columns.result), true};
}

// Many programs write 0 or False where there is no mate.
bool means_no_mate(std::string_view cell, const Board& board) {
  return folded(cell) == "false" || (to_number<double>(cell) == 0.0 && !is_checkmate(board));
}

// "30,35,,#1": White's score after each ply.
std::vector<pgn::ScoreAnnotation> annotations_in_analysis(std::string_view analysis, std::size_t place) {
  std::vector<pgn::ScoreAnnotation> annotations;
  std::string_view rest = analysis;
  for (std::size_t plies = 1; !rest.empty(); ++plies) {
    const std::string_view text = trim(take_until(rest, ','));
    if (const std::optional<Evaluation> score = parse_evaluation(text); score && score->size == std::floor(score->size))
      annotations.push_back({pgn::ScoreSyntax::analysis, *score, text, place, plies});
    else if (!text.empty()) return {{pgn::ScoreSyntax::unknown, {}, analysis, place}};
  }
  return annotations;
}

}  // namespace

Table::Table(TableColumns columns, const Grid& grid, bool doubles_quotes, Head& head)
    : name_(head.name),
      columns_(std::move(columns)),
      doubles_quotes_(doubles_quotes),
      labels_(head, labels_in_grid(grid, columns_)) {
  head.origin.has_games = columns_.puzzle || columns_.game;
  if (!columns_.game) return;
  head.convention.result_side = Side::white;  // A whole game has no mover.
  apply_scores_ = pgn::make_score_applier(head, [&](const pgn::ScoreApplier& survey) {
    ParsedRows unused;
    for (const Cells& cells : grid.rows) unused.attempt(0, [&] { add_game(cells, 0, survey, unused); });
  });
}

Row Table::position_in(const Cells& cells, std::size_t place, ParsedRows& out) const {
  Row row{.offset = place};
  row.has_ply = read_fen(cell_at(cells, *columns_.fen), row.position);
  if (columns_.score_unit && (given(cells, columns_.score_unit) != columns_.first_unit[0] ||
                              given(cells, columns_.score_scale) != columns_.first_unit[1]))
    throw Failure(fmt::format("{}: its score_unit or score_scale changes; give each table a file of its own", name_));
  const ColumnPlace mate_column = given(cells, columns_.score_kind) == "mate" ? columns_.score : columns_.mate;
  const std::string_view mate = given(cells, mate_column);
  const bool is_filler =
      columns_.no_mate && mate_column == columns_.mate && to_number<double>(mate) == columns_.no_mate;
  if (!mate.empty() && !is_filler && !means_no_mate(mate, row.position)) {
    const std::optional<Evaluation> evaluation = parse_evaluation((mate[0] == '#' ? "" : "#") + std::string(mate));
    if (evaluation) row.score = labels_.score(*evaluation, row, out.tally);
    else out.note_unreadable_label("unreadable number of moves to a mate, stored as no score", mate, place);
  } else if (columns_.score && columns_.score != columns_.mate) {
    row.score = labels_.score(cell_at(cells, *columns_.score), row, out);
  }
  if (const std::string_view result = given(cells, columns_.result); !result.empty())
    row.result = labels_.result(result, row, out);
  if (std::string_view moves = pgn::without_move_number(given(cells, columns_.move)); !is_one_of(moves, {"", "0000"}))
    row.move = parse_move(row.position, take_word(moves));
  return row;
}

// The FEN is from before the opponent's mistake, which is the first move. Then the solver moves, and so on.
void Table::add_puzzle(const Cells& cells, std::size_t place, ParsedRows& out) const {
  Row row{.offset = place};
  row.has_ply = read_fen(cell_at(cells, *columns_.fen), row.position);
  std::string_view moves = cell_at(cells, *columns_.puzzle);
  std::size_t played = 0;
  for (std::string_view word; !(word = take_word(moves)).empty(); ++played) {
    if (played == most_plies) reject(too_many_plies);
    row.move = parse_move(row.position, word);
    if (played % 2 == 1) out.rows.push_back(row);
    play(row.position, row.move);
  }
  if (played < 2) reject("the puzzle has no move for the solver");
}

std::int8_t Table::result_of_game(const Cells& cells, std::size_t place, ParsedRows& out) const {
  for (const ColumnPlace column : {columns_.result, columns_.winner}) {
    const std::string_view text = given(cells, column);
    if (text.empty()) continue;
    // A winner of 1 or 0 may be either side.
    const bool is_clear = column == columns_.result || is_letter(text[0]) || parse_game_result(text);
    if (const auto result = is_clear && (labels_.knows_result_values() || !parse_evaluation(text))
                                ? labels_.try_result(text, Color::white)
                                : std::nullopt)
      return *result;
    out.note(unread_label_note, text, place);
  }
  // Lichess names no winner of a drawn game. Time may run out against a side that cannot mate, and a
  // player whose opponent has left may claim a draw.
  const std::string status =
      columns_.winner && given(cells, columns_.winner).empty() ? folded(given(cells, columns_.status)) : "";
  return is_one_of(status, {"draw", "stalemate", "outoftime", "timeout", "insufficientmaterialclaim"}) ? 0 : no_result;
}

void Table::add_game(const Cells& cells, std::size_t place, const pgn::ScoreApplier& apply_scores,
                     ParsedRows& out) const {
  const pgn::Record record{place,
                           given(cells, columns_.fen),
                           given(cells, columns_.variant),
                           result_of_game(cells, place, out),
                           annotations_in_analysis(given(cells, columns_.analysis), place),
                           [&](RecordMetadata& metadata) { state_metadata(cells, metadata); }};
  const std::string_view cell = given(cells, columns_.game);
  const std::string text =
      cell.empty() ? "*" : as_movetext(doubles_quotes_ ? with_single_quotes(cell) : std::string(cell));
  pgn::GameReader games(apply_scores, out, &record);
  pgn::Scanner(text, {}, games).scan();
}

void TableRows::see_position(std::string_view fen) {
  if (fen == fen_) return;
  fen_ = fen;
  best_.reset();
}

// The deepest search, then the one with the most nodes. Its best line comes first, or is numbered 1.
TableRows::Merit TableRows::merit_of(const Cells& cells) const {
  const auto value = [&](ColumnPlace column) {
    std::string text(given(cells, column));
    std::erase_if(text, [](char letter) { return letter == ',' || letter == ' '; });  // Between thousands.
    const std::optional<double> parsed = text.empty() ? 0 : to_number<double>(text.substr(0, text.find('/')));
    if (!parsed) reject("bad depth, node count or line number", text);
    return *parsed;
  };
  const TableColumns& columns = table_.columns();
  return {value(columns.depth), -value(columns.rank), value(columns.nodes)};
}

void TableRows::attach_metadata(const Cells& cells, std::size_t place, std::span<Row> rows) {
  RecordMetadata& metadata = metadata_.value();
  metadata.begin(place);
  table_.state_metadata(cells, metadata);
  metadata.settle();
  metadata.attach(rows);
}

void TableRows::add(const Cells& cells, std::size_t place) {
  const TableColumns& columns = table_.columns();
  for (const std::size_t column : columns.unread)
    unread_labels_ += column < cells.size() && !cells[column].empty() ? 1 : 0;
  if (columns.game) return table_.add_game(cells, place, out_);
  if (columns.puzzle) {
    const std::size_t first = out_.rows.size();
    table_.add_puzzle(cells, place, out_);
    if (metadata_) attach_metadata(cells, place, std::span(out_.rows).subspan(first));
    return;
  }
  if (columns.has_fen_lists) add_position_list(cells, place);
  else add_position(cells, place);
}

// A record with a list of FENs has one result, and may have lists of as many scores and moves.
void TableRows::add_position_list(const Cells& cells, std::size_t place) {
  const TableColumns& columns = table_.columns();
  const std::size_t position_count = count_lines(cell_at(cells, *columns.fen)) + 1;
  Cells lists = cells, row_cells = cells;
  const std::array<ColumnPlace, 3> list_columns{columns.score, columns.mate, columns.move};
  for (const ColumnPlace column : list_columns) {
    std::size_t word_count = 0;
    for (std::string_view list = given(cells, column); !take_word(list).empty();) ++word_count;
    if (word_count == 0 || word_count == position_count) continue;
    out_.note(unread_label_note, lists[*column], place);
    lists[*column] = {};
  }
  for (std::size_t index = 0; index < position_count; ++index) {
    row_cells[*columns.fen] = take_until(lists[*columns.fen], '\n');
    for (const ColumnPlace column : list_columns)
      if (column) row_cells[*column] = take_word(lists[*column]);
    add_position(row_cells, place);
  }
}

void TableRows::add_position(const Cells& cells, std::size_t place) {
  Row row = table_.position_in(cells, place, out_);
  if (metadata_) attach_metadata(cells, place, {&row, 1});
  if (!table_.has_search_lines()) return out_.rows.push_back(row);

  const Merit merit = merit_of(cells);
  if (best_) ++lesser_lines_;
  else out_.rows.emplace_back();
  if (best_ && merit <= *best_) return;
  out_.rows.back() = row;
  best_ = merit;
}

void TableRows::finish() {
  if (lesser_lines_ > 0) out_.tally.notes["search line left out, as its position has a better one"] += lesser_lines_;
  if (unread_labels_ > 0) out_.tally.notes["cell of a column that may hold labels, not read"] += unread_labels_;
}

}  // namespace forkscan
