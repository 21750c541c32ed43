// forkscan head: the first rows of any input, as a table. Its columns have the names of the Arrow table's.
#include <fmt/format.h>

#include <ranges>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "run/preview.hpp"

namespace forkscan {
namespace {

// Columns of text, of which some are shown only if they have something to show.
class TextTable {
 public:
  enum class Shown : std::uint8_t { always, if_known };

  // Every row must give the same columns, in the same order. An empty cell is unknown.
  void add(std::string_view heading, std::string_view cell, Shown shown = Shown::if_known) {
    if (next_ == columns_.size()) columns_.push_back({{printable(heading)}, shown == Shown::always});
    Column& column = columns_[next_++];
    column.is_shown = column.is_shown || !cell.empty();
    column.cells.push_back(cell.empty() ? "-" : printable(cell));
  }
  void end_row() { next_ = 0; }

  void show_lines() const {
    std::vector<std::string> lines(columns_.empty() ? 0 : columns_[0].cells.size());
    for (const Column& column : columns_) {
      if (!column.is_shown) continue;
      const std::size_t width =
          std::ranges::max(column.cells, {}, [](const std::string& cell) { return cell.size(); }).size();
      const bool is_numbers = std::all_of(column.cells.begin() + 1, column.cells.end(),
                                          [](std::string_view cell) { return cell == "-" || to_number<double>(cell); });
      for (auto&& [line, cell] : std::views::zip(lines, column.cells))
        line += is_numbers ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
    }
    for (const std::string& line : lines) show(trim_back(line));
  }

 private:
  struct Column {
    std::vector<std::string> cells;  // The first is the heading.
    bool is_shown;
  };

  std::vector<Column> columns_;
  std::size_t next_ = 0;
};

std::string cell_unless(int unknown, int value) { return value == unknown ? "" : std::to_string(value); }

void add_label_cells(const Row& row, TextTable& table) {
  using enum TextTable::Shown;
  table.add("fen", to_fen(row.position), always);
  table.add("move", row.move ? to_uci(row.position, row.move) : "", always);
  table.add("score", cell_unless(no_score, row.score), always);
  table.add("result", cell_unless(no_result, row.result), always);
}

void add_metadata_cells(const Row& row, const MetadataTable& metadata, std::span<const std::string> tags,
                        TextTable& table) {
  const Metadata& numbers = metadata.numbers(row);
  table.add("mover_elo", cell_unless(Metadata::unknown, numbers.mover_elo));
  table.add("opponent_elo", cell_unless(Metadata::unknown, numbers.opponent_elo));
  table.add("clock", numbers.clock_ms == Metadata::unknown ? "" : fmt::to_string(numbers.clock_ms / 1000.0));
  table.add("time_control", metadata.text(row, MetadataText::time_control));
  table.add("game_id", metadata.text(row, MetadataText::game_id));
  table.add("puzzle_id", metadata.text(row, MetadataText::puzzle_id));
  table.add("puzzle_rating", cell_unless(Metadata::unknown, numbers.puzzle_rating));
  table.add("themes", metadata.text(row, MetadataText::themes));
  for (const auto& [index, tag] : std::views::enumerate(tags))
    table.add(tag, metadata.text(row, tag_text(index)), TextTable::Shown::always);
}

}  // namespace

void head_command(const ExtractOptions& options) {
  const Preview preview = preview_rows(options);
  if (preview.slices.empty()) return say("there is no position to show");
  TextTable table;
  std::size_t shown = 0;
  for (const ParsedRows& slice : preview.slices)
    for (const Row& row : slice.rows) {
      table.add("row", std::to_string(shown++));
      add_label_cells(row, table);
      add_metadata_cells(row, slice.metadata, preview.tags, table);
      table.end_row();
    }
  table.show_lines();
}

}  // namespace forkscan
