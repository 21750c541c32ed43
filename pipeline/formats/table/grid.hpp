// The first records of a table, or of a list of JSON objects, from which its columns are told.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "formats/table/cells.hpp"

namespace forkscan {

struct Grid {
  Cells header;  // Empty if there is none.
  std::vector<Cells> rows;
  std::string key_prefix;  // Of the JSON object that has the FEN, such as "puzzle.". Its other keys need no prefix.

  // Returns the folded heading of `column`, without `key_prefix`.
  [[nodiscard]] std::string get_column_name(std::size_t column) const;

  [[nodiscard]] std::size_t width() const { return std::max(header.size(), rows.empty() ? 0 : rows[0].size()); }

  // Those that are not missing.
  [[nodiscard]] Cells cells_of(std::optional<std::size_t> column) const;
  // The first that mostly holds FENs.
  [[nodiscard]] std::optional<std::size_t> fen_column() const;

  template <class Test>
  [[nodiscard]] std::size_t count_in(std::size_t column, Test test) const {
    return std::ranges::count_if(rows,
                                 [&](const Cells& cells) { return column < cells.size() && test(cells[column]); });
  }
  // Of the cells that are not missing, and only the first few of them.
  template <class Test>
  [[nodiscard]] bool mostly(std::size_t column, Test test) const {
    Cells cells = cells_of(column);
    cells.resize(std::min<std::size_t>(cells.size(), 200));
    return 2 * std::ranges::count_if(cells, test) > std::ssize(cells);
  }
};

struct CsvGrid : Grid {
  char separator = ',';
  std::size_t fen = 0;         // The column in which the first FEN stands.
  std::size_t body_start = 0;  // Titles and the header lie before this place.
};

// A board and two to five more fields, and nothing else.
bool is_fen_cell(std::string_view cell);
// A list of FENs from JSON has one on each line.
bool has_fen_cells(std::string_view cell);
// Moves that begin with their number, as in "1.Nc7+ Kd7".
bool is_numbered_line(std::string_view cell);
// PGN, or bare moves from the start position.
bool is_game_cell(std::string_view cell);

// The lines that have a FEN, cut by the separator that shows the most of them.
CsvGrid grid_of_positions(std::string_view head, std::size_t most_rows);
// The records below a header that names a column of games. `choice` is ReadOptions::game_column.
CsvGrid grid_of_games(std::string_view head, const std::string& choice);

// The usual headings of such a column, the most telling first.
inline constexpr std::array<std::string_view, 10> game_headings{"pgn", "movetext", "moves", "movessan",   "movesuci",
                                                                "an",  "san",      "uci",   "transcript", "game"};

// A cell's moves as PGN has them: a list such as ['e4', 'e5'] loses its punctuation.
std::string as_movetext(std::string text);

}  // namespace forkscan
