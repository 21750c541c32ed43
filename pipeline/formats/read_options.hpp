// What the user may say about the inputs where their content does not.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/metadata/request.hpp"

namespace forkscan {

// An empty string leaves the choice to the content.
struct ReadOptions {
  std::string format, encoding;
  // Each a heading, a number, or "none".
  std::string fen_column, score_column, result_column, move_column, puzzle_column, game_column;
  // Each one of the names in labels/convention.hpp.
  std::string score_side, score_position, score_unit, mate_unit, result_side, result_values;
  std::map<std::string, double> score_scales;  // By stored unit; "" for any.
  MetadataRequest metadata;
  bool lenient = false, keep_placeholder_zeros = false;
  std::string output_score_unit;  // The stored unit that an export format or a trainer expects; empty for any.

  [[nodiscard]] bool names_label_columns() const {
    return !score_column.empty() || !result_column.empty() || !move_column.empty() || !puzzle_column.empty();
  }
  // Headings are meant for tables, but numbers may be meant for any list.
  [[nodiscard]] bool numbers_columns() const {
    const auto is_number = [](const std::string& choice) {
      return choice.size() == 1 && choice[0] >= '1' && choice[0] <= '9';
    };
    return is_number(score_column) || is_number(result_column) || is_number(move_column);
  }
  // Returns the --score-scale factor that applies to scores stored in `unit`, if there is one.
  [[nodiscard]] std::optional<double> find_scale(const std::string& unit) const;
};

// Those that find the records and their columns, and those that say what the labels mean.
std::vector<Option> layout_options(ReadOptions& reading);
std::vector<Option> label_options(ReadOptions& reading);

}  // namespace forkscan
