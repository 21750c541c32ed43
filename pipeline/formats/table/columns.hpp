// Which column of a table holds what.
#pragma once

#include <algorithm>

#include "formats/table/metadata_columns.hpp"

namespace forkscan {

using ColumnPlace = std::optional<std::size_t>;

struct TableColumns {
  ColumnPlace fen, score, mate, result, move;
  ColumnPlace score_kind;               // Says "cp" or "mate" for each score, as UCI does.
  ColumnPlace score_unit, score_scale;  // In forkscan's own CSV.
  ColumnPlace puzzle;
  ColumnPlace depth, nodes, rank;                       // Of a search, where a position may have several lines.
  ColumnPlace game, winner, status, variant, analysis;  // With a game, `fen` is its start.

  std::array<std::string, 2> first_unit;  // The first cells of `score_unit` and `score_scale`.
  bool has_fen_lists = false;             // A cell of `fen` may have several FENs, one on each line.
  std::optional<double> no_mate;          // A number such as -1 that means none in the column `mate`.

  MetadataColumns metadata;

  std::vector<std::size_t> unread;    // Those that look like labels.
  std::vector<std::string> headings;  // Folded.

  [[nodiscard]] bool reads(std::size_t column) const {
    return column == score || column == score_kind || column == mate || column == result || column == move ||
           column == score_unit || column == score_scale || column == puzzle || column == game || column == winner ||
           column == analysis || metadata.reads(column);
  }

  // Whether its cells make any difference.
  [[nodiscard]] bool looks_at(std::size_t column) const {
    return reads(column) || column == fen || column == depth || column == nodes || column == rank || column == status ||
           column == variant || std::ranges::contains(unread, column);
  }

  // JSON leaves out the keys that a record does not need, so a key may first turn up far down a file. This gives
  // each column that could turn up so a place beyond the known ones, and returns their headings.
  LateKeys expect_late_keys(const ReadOptions& options);
};

// Whether a folded heading is a usual one for a label.
bool is_label_heading(std::string_view heading);

// Returns the headings that a run with these options may read, apart from those that only their cells identify.
std::vector<std::string> get_used_headings(const ReadOptions& options);

// Applies the unit and the scale that a table written by forkscan states. Throws Failure for mixed units.
void apply_stored_unit(std::string_view unit, double scale, Head& head);

// The column of whole games, if the table is one of games.
ColumnPlace find_games(const Grid& grid, const Head& head);

// `fen` is the column in which FENs were seen, and `game` is from find_games(). Throws Failure where the columns cannot
// be told, and adds warnings to the head.
TableColumns find_columns(const Grid& grid, ColumnPlace fen, ColumnPlace game, Head& head);

}  // namespace forkscan
