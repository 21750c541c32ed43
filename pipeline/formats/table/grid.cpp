#include "formats/table/grid.hpp"

#include <algorithm>

#include "chess/fen.hpp"
#include "chess/spelling.hpp"
#include "formats/lines.hpp"
#include "formats/pgn/game.hpp"

namespace forkscan {
namespace {

constexpr std::array separators{',', '\t', ';', '|'};

struct LineAbove {
  std::size_t end;
  Cells cells;
};

// The last line above the rows that has a word over the FENs, and is about as wide as they are. One that says "FEN"
// there beats a line of units below it.
void find_header(const std::vector<LineAbove>& above, CsvGrid& grid) {
  const auto is_fen_name = [](std::string_view cell) { return folded(cell) == "fen"; };
  const std::size_t fen = grid.fen;
  const Cells& first_row = grid.rows[0];
  bool says_fen = false;
  for (auto [end, cells] : above) {
    // R leaves out the heading of its row names.
    if (fen > 0 && cells.size() + 1 == first_row.size() && is_fen_name(cells[fen - 1])) cells.insert(cells.begin(), "");
    if (cells.size() <= fen || cells[fen].empty() || begins_with_board(cells[fen])) continue;
    const bool wide_enough = cells.size() > 1 && (cells.size() >= first_row.size() || first_row[cells.size()].empty());
    if (!is_fen_name(cells[fen]) && (says_fen || !wide_enough || cells[0].starts_with('#'))) continue;
    says_fen = is_fen_name(cells[fen]);
    grid.header = cells;
    grid.body_start = end;
  }
}

CsvGrid positions_by(char separator, std::string_view head, std::size_t most_rows) {
  CsvGrid grid{.separator = separator};
  std::vector<LineAbove> above;
  Cells cells;
  for (std::string_view text = head; !text.empty() && grid.rows.size() < most_rows;) {
    const std::string_view line = take_until(text, '\n');
    split_cells(line, separator, cells);
    const auto found = std::ranges::find_if(cells, is_fen_cell);
    if (found != cells.end() && !trim(line).starts_with('#')) {
      if (grid.rows.empty()) grid.fen = found - cells.begin();
      grid.rows.push_back(cells);
    } else if (grid.rows.empty()) {
      above.push_back({head.size() - text.size(), cells});
    }
  }
  if (!grid.rows.empty()) find_header(above, grid);
  return grid;
}

CsvGrid games_by(char separator, std::string_view head, const std::string& choice) {
  constexpr std::size_t most_lines_above = 20;
  const auto names_games = [&](std::string_view cell) {
    return choice.empty() ? std::ranges::contains(game_headings, folded(cell)) : folded(cell) == folded(choice);
  };
  CsvGrid grid{.separator = separator};
  Cells cells;
  std::string_view text = head;
  const std::optional<std::size_t> place = to_number<std::size_t>(choice);
  for (std::size_t line = 0; grid.header.empty() && !text.empty(); ++line) {
    if (line == most_lines_above) return grid;
    const std::string_view start = text;
    split_cells(take_until(text, '\n'), separator, cells);
    const bool has_place = place && *place >= 1 && *place <= cells.size();
    if (has_place && is_game_cell(cells[*place - 1])) {  // There is no header.
      text = start;
      break;
    }
    if (has_place || std::ranges::any_of(cells, names_games)) grid.header = cells;
  }
  grid.body_start = head.size() - text.size();
  while (!text.empty() && head.size() - text.size() < sampled_size) {
    const std::string_view record = text.substr(0, record_length(text, separator));
    text.remove_prefix(std::min(text.size(), record.size() + 1));
    if (split_cells(record, separator, cells) && !trim(record).empty()) grid.rows.push_back(cells);
  }
  return grid;
}

}  // namespace

std::optional<std::size_t> Grid::fen_column() const {
  for (std::size_t column = 0; column < width(); ++column)
    if (mostly(column, has_fen_cells)) return column;
  return std::nullopt;
}

std::string Grid::get_column_name(std::size_t column) const {
  std::string_view heading = column < header.size() ? header[column] : "";
  take(heading, key_prefix);
  return folded(heading);
}

Cells Grid::cells_of(std::optional<std::size_t> column) const {
  Cells found;
  for (const Cells& cells : rows)
    if (column && *column < cells.size() && !means_missing(cells[*column])) found.push_back(cells[*column]);
  return found;
}

bool is_fen_cell(std::string_view cell) {
  if (!begins_with_board(cell) || cell.find_first_of(",;|[\"") != npos) return false;
  std::size_t fields = 0;
  for (std::string_view word; !(word = take_word(cell)).empty(); ++fields)
    if (fields >= 4 && !std::ranges::all_of(word, is_digit)) return false;
  return fields >= 2 && fields <= 6;
}

bool has_fen_cells(std::string_view cell) { return is_fen_cell(take_until(cell, '\n')); }

bool is_numbered_line(std::string_view cell) {
  const std::string_view moves = pgn::without_move_number(cell);
  return moves.size() < cell.size() && moves.size() > 1 && is_letter(moves[0]);
}

bool is_game_cell(std::string_view cell) {
  return pgn::is_tag_line(cell) || pgn::begins_like_game(as_movetext(std::string(cell)));
}

std::string as_movetext(std::string text) {
  if (!is_all_ascii(text)) text = respelled(text);  // JSON may have hidden these in escapes.
  const bool is_list = text.starts_with('[') ? !pgn::is_tag_line(text) : text.contains(',') && !text.contains('{');
  if (is_list)
    std::ranges::replace_if(text, [](char letter) { return std::string_view("[],'\"").contains(letter); }, ' ');
  return text;
}

CsvGrid grid_of_positions(std::string_view head, std::size_t most_rows) {
  constexpr std::size_t rows_to_compare = 200;
  const auto merit = [](const CsvGrid& grid) {
    return std::pair(grid.rows.size(), grid.rows.empty() ? 0 : grid.rows[0].size());
  };
  CsvGrid best;
  for (const char separator : separators)
    if (CsvGrid grid = positions_by(separator, head, rows_to_compare); merit(grid) > merit(best))
      best = std::move(grid);
  return most_rows > best.rows.size() && best.rows.size() == rows_to_compare
             ? positions_by(best.separator, head, most_rows)
             : best;
}

CsvGrid grid_of_games(std::string_view head, const std::string& choice) {
  CsvGrid best;
  for (const char separator : separators)
    if (CsvGrid grid = games_by(separator, head, choice); !grid.rows.empty() && grid.width() > best.width())
      best = std::move(grid);
  return best;
}

}  // namespace forkscan
