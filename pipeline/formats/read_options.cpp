#include "formats/read_options.hpp"

#include <cmath>
#include <ranges>

#include "base/option.hpp"
#include "formats/format.hpp"

namespace forkscan {
namespace {

void add_score_scale(ReadOptions& reading, std::string_view given) {
  const std::string unit(given.contains('=') ? take_until(given, '=') : "");
  const double factor = to_number<double>(given).value_or(0);
  if (!is_one_of(unit, {"", "stockfish", "centipawns"}) || !std::isfinite(factor) || factor <= 0)
    throw UsageError("--score-scale must be a positive factor, alone or after stockfish= or centipawns=");
  reading.score_scales[unit] = factor;
}

std::vector<std::string> choices(std::span<const std::string_view> names) {
  return std::ranges::to<std::vector<std::string>>(names);
}

}  // namespace

std::optional<double> ReadOptions::find_scale(const std::string& unit) const {
  for (const std::string& key : {unit, std::string()})
    if (const auto found = score_scales.find(key); found != score_scales.end()) return found->second;
  return std::nullopt;
}

Options layout_options(ReadOptions& reading) {
  using namespace option;
  return {
      choice("--format", names_in(formats()), reading.format,
             "The input's format, if it cannot be told from the content"),
      text("--encoding", "NAME", reading.encoding,
           "The encoding of text that is neither Unicode nor Western: cp1251, GBK, ..."),
      text("--fen-column", "COLUMN", reading.fen_column,
           "The column of a table, or the JSON key, that holds the FEN.\nA COLUMN is a heading, or a number from 1"),
      text("--score-column", "COLUMN", reading.score_column, "The column with the score, or none to read no scores"),
      text("--result-column", "COLUMN", reading.result_column, "The column with the game's result"),
      text("--move-column", "COLUMN", reading.move_column, "The column with the move played, or the best move"),
      text("--puzzle-column", "COLUMN", reading.puzzle_column,
           "The column with a puzzle's moves, which begin with the opponent's"),
      text("--game-column", "COLUMN", reading.game_column, "The column with a whole game, as PGN or bare moves"),
      // It is not recorded, so that a run that was refused can be resumed with it.
      toggle("--lenient", reading.lenient,
             "Keep what can be read of an input that is truncated, or that\nloses more than 5% of its records or bytes")
          .recording({}),
  };
}

Options label_options(ReadOptions& reading) {
  using namespace option;
  return {
      choice("--score-side", choices(side_names), reading.score_side,
             "Whose view the input's scores take; the mover is the side to move"),
      choice("--score-position", choices(moment_names), reading.score_position,
             "Whether a PGN comment's score is for the position\nbefore its move, or after it"),
      choice("--score-unit", choices(unit_names), reading.score_unit,
             "The unit of scores that do not show theirs; stockfish is that engine's internal unit"),
      choice("--mate-unit", choices(mate_unit_names), reading.mate_unit,
             "Whether a mate score such as #3 or M3 counts moves or plies"),
      repeated(
          "--score-scale", "[UNIT=]X", [&](const std::string& given) { add_score_scale(reading, given); },
          "Multiply scores by X, except mate scores; with stockfish=X or\ncentipawns=X, only the scores in that unit")
          .recording(unless_empty(reading.score_scales)),
      choice("--result-side", choices(std::span(side_names).first(2)), reading.result_side,
             "Whether the input's results are for White or for the side to move"),
      choice("--result-values", choices(result_value_names), reading.result_values,
             "The input's numbers for a loss, a draw and a win"),
      toggle("--keep-placeholder-zeros", reading.keep_placeholder_zeros,
             "Store a 0 that stands for no score unchanged, for an exact conversion"),
  };
}

}  // namespace forkscan
