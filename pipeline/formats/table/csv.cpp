// CSV and TSV: tables of evaluations and Lichess's puzzles, which have a FEN column, and tables of games.
#include <algorithm>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/lines.hpp"
#include "formats/table/table_rows.hpp"

namespace forkscan {
namespace {

// What both kinds of table do with a record.
class CsvRecords {
 public:
  CsvRecords(const CsvGrid& grid, ColumnPlace game, Head& head)
      : name_(head.name),
        separator_(grid.separator),
        body_start_(grid.body_start),
        table_(find_columns(grid, grid.fen, game, head), grid, true, head) {}

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] char separator() const { return separator_; }

  // `take_record` removes one record from the text that it is given.
  template <class TakeRecord>
  void parse(const Slice& slice, ParsedRows& out, TakeRecord take_record) const {
    TableRows rows(table_, out);
    Cells cells;
    std::string_view text = slice.bytes;
    if (slice.offset == 0) text.remove_prefix(std::min(body_start_, text.size()));
    while (!text.empty()) {
      const std::size_t place = slice.bytes.size() - text.size();
      const std::string_view record = take_record(text);
      attempt_line(record, place, out, [&] {
        if (is_data(record, cells, rows, slice.offsets.in_file(place))) rows.add(cells, place);
      });
    }
    rows.finish();
  }

 private:
  // Splits the record. False for a comment, an empty row or a repeated header.
  bool is_data(std::string_view record, Cells& cells, TableRows& rows, std::uint64_t offset) const {
    const TableColumns& columns = table_.columns();
    const bool is_closed = split_cells(columns.game ? record : without_outer_quotes(record), separator_, cells);
    const auto has_board = [&] {
      return !columns.game && *columns.fen < cells.size() && begins_with_board(cells[*columns.fen]);
    };
    if (table_.has_search_lines() && has_board()) rows.see_position(cells[*columns.fen]);
    if (record.size() > most_lines_in_a_row && count_lines(record) >= most_lines_in_a_row)
      reject("the row has more than 1,000 lines");
    if (!is_closed) reject("a quote is not closed", record);
    const auto filled = [](std::string_view cell) { return !cell.empty(); };
    // A first cell such as "#3" is a score, and no comment, where a FEN follows it.
    if (is_blank_or_comment(trim(record)) && !(has_board() && parse_evaluation(cells[0])) && filled(cells[0]))
      return false;
    if (std::ranges::none_of(cells, filled) || is_repeated_header(cells, offset)) return false;
    const auto width = std::ssize(columns.headings);
    if (width > 0 && std::ssize(cells) == width + 1) join_thousands(cells);
    if (width > 0 && std::ssize(cells) > width && std::any_of(cells.begin() + width, cells.end(), filled))
      reject("more cells than the header has", record);
    return true;
  }

  // Rejoins a score such as 1,232 that was written without quotes, so that it costs only the label.
  void join_thousands(Cells& cells) const {
    const ColumnPlace score = table_.columns().score;
    if (separator_ != ',' || !score) return;
    const std::string_view first = cells[*score], second = cells[*score + 1];
    const bool is_thousands = first.size() <= 3 && to_number<int>(first).value_or(0) != 0 && second.size() == 3 &&
                              std::ranges::all_of(second, is_digit) && first.data() + first.size() + 1 == second.data();
    if (!is_thousands) return;
    cells[*score] = {first.data(), first.size() + 1 + second.size()};
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(*score) + 1);
  }

  // Throws Failure for one that moves the labels, as the rows below it would be misread.
  [[nodiscard]] bool is_repeated_header(const Cells& cells, std::uint64_t offset) const {
    const TableColumns& columns = table_.columns();
    const std::vector<std::string>& first = columns.headings;
    const auto repeats = [&](std::size_t column) {
      return column < cells.size() && folded(cells[column]) == first[column];
    };
    // A FEN has slashes, and a game is long: neither is worth folding.
    constexpr std::size_t longest_heading = 100;
    const std::size_t key = columns.game ? *columns.game : *columns.fen;
    if (key >= std::min(first.size(), cells.size()) || cells[key].empty() || cells[key].size() > longest_heading ||
        cells[key].contains('/') || !repeats(key))
      return false;
    for (std::size_t column = 0; column < first.size(); ++column)
      if (columns.reads(column) && !repeats(column))
        throw Failure(
            fmt::format("{}: at byte {} a second header has another column {}; give each table a file of its own",
                        name_, offset, column + 1));
    return true;
  }

  std::string name_;
  char separator_;
  std::size_t body_start_;
  Table table_;
};

class PositionTableReader final : public TextReader {
 public:
  PositionTableReader(const CsvGrid& grid, Head& head) : records_(grid, std::nullopt, head) {}

 private:
  // A quoted cell may hold line breaks, so a record surely begins only on a line with a FEN in the right column.
  [[nodiscard]] std::optional<std::string_view> fen_on(std::string_view line) const {
    Cells cells;
    split_cells(line, records_.separator(), cells);
    const std::size_t column = *records_.table().columns().fen;
    return column < cells.size() && begins_with_board(cells[column]) ? std::optional(cells[column]) : std::nullopt;
  }

  [[nodiscard]] std::size_t sure_start(std::string_view text, std::size_t from) const override {
    std::optional<std::string_view> first_fen;
    for (std::size_t start = next_line(text, from), end = 0; start != npos; start = end) {
      if (end = next_line(text, start + 1); end == npos) break;
      const std::optional<std::string_view> fen = fen_on(text.substr(start, end - start));
      if (fen && (!records_.table().has_search_lines() || (first_fen && fen != first_fen))) return start;
      if (!first_fen) first_fen = fen;
    }
    return npos;
  }

  // A quote that is never closed spoils only the lines up to the next FEN.
  std::string_view take_record(std::string_view& text) const {
    std::string_view record = take_until(text, '\n');
    Cells cells;
    if (!record.contains('"') || split_cells(record, records_.separator(), cells)) return record;
    for (std::size_t lines = 1; !text.empty() && !fen_on(text.substr(0, text.find('\n')));) {
      const std::string_view line = take_until(text, '\n');
      record = {record.data(), line.data() + line.size()};
      const bool may_close = ++lines <= most_lines_in_a_row && record.size() <= longest_line;
      if (may_close && line.contains('"') && split_cells(record, records_.separator(), cells)) break;
    }
    return record;
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    records_.parse(slice, out, [this](std::string_view& text) { return take_record(text); });
  }

  CsvRecords records_;
};

// A cell of PGN has lines of any kind, so its records can be found only from the start of the file.
class GameTableReader final : public ByteReader {
 public:
  GameTableReader(const CsvGrid& grid, Head& head)
      : body_start_(grid.body_start), records_(grid, find_games(grid, head), head) {}

 private:
  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override {
    std::size_t at = 0;
    while (at < std::max(from, body_start_)) {
      const std::size_t length = record_length(bytes.substr(at), records_.separator());
      if (length == npos) return npos;
      at += length + 1;
    }
    return at;
  }
  [[nodiscard]] std::size_t slice_size() const override { return records_.table().slice_size(); }

  void parse(const Slice& slice, ParsedRows& out) const override {
    records_.parse(slice, out, [this](std::string_view& text) {
      const std::string_view record = text.substr(0, record_length(text, records_.separator()));
      text.remove_prefix(std::min(text.size(), record.size() + 1));
      return record;
    });
  }

  std::size_t body_start_;
  CsvRecords records_;
};

bool is_table_of_games(const Head& head) {
  if (head.options.game_column == "none") return false;
  const CsvGrid grid = grid_of_games(head.bytes, head.options.game_column);
  // A PGN file may have the title "Game" or "PGN".
  const bool may_be_title =
      grid.width() == 1 && !grid.header.empty() && !std::ranges::contains(game_headings, grid.header[0]);
  return !grid.rows.empty() && !may_be_title && find_games(grid, head);
}

bool is_table_of_positions(const Head& head) {
  const CsvGrid grid = grid_of_positions(head.bytes, 0);
  if (grid.rows.empty()) {  // A header alone.
    const std::vector<std::string_view> lines = first_lines(head.bytes);
    return lines.size() == 1 && head.bytes.size() < head_size &&
           (lines[0].contains("FEN") || lines[0].contains("fen")) && lines[0].find_first_of(",;\t") != npos;
  }
  if (2 * grid.rows.size() < fen_tails(head.bytes).size()) return false;
  if (!grid.header.empty() || grid.fen > 0) return true;
  // EPD's operations follow a semicolon or a tab too.
  const auto is_operation = [](std::string_view cell) {
    return cell.empty() || cell[0] == '#' || (is_letter(cell[0]) && !looks_like_uci(take_word(cell)));
  };
  // Lucas Chess writes "FEN|title|1.Nc7+ Kd7".
  if (grid.separator == '|' && grid.mostly(2, is_numbered_line)) return true;
  return grid.rows[0].size() > 1 && (grid.separator == ',' || 2 * grid.count_in(1, is_operation) <= grid.rows.size());
}

ReaderPointer open_table(Head& head) {
  if (is_table_of_games(head))
    return std::make_shared<GameTableReader>(grid_of_games(head.bytes, head.options.game_column), head);
  if (!is_one_of(head.options.game_column, {"", "none"}))
    throw UsageError(fmt::format("{}: --game-column {} names no column; give a heading, or a number from 1", head.name,
                                 excerpt(head.options.game_column)));
  constexpr std::size_t sampled_rows = 1000;
  const CsvGrid grid = grid_of_positions(head.bytes, sampled_rows);
  if (grid.rows.empty()) throw Failure(fmt::format("{}: the table has no row with a FEN", head.name));
  if (grid.header.empty() && head.options.fen_column.empty() && std::ranges::count_if(grid.rows[0], is_fen_cell) > 2)
    throw Failure(fmt::format(
        "{}: its first line has several FENs; put each on a line of its own, or choose one with --fen-column",
        head.name));
  return std::make_shared<PositionTableReader>(grid, head);
}

}  // namespace

// A cell of PGN looks like a PGN file, so tables of games are tried before that format, and others after it.
extern const Format csv_games_format{"csv-games", "table", Format::text | Format::moves, is_table_of_games, open_table};
extern const Format csv_format{"csv", "table", Format::text | Format::moves, is_table_of_positions, open_table};

}  // namespace forkscan
