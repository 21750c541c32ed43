// Scores and results, from the ways in which they are written to the side to move's.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/tally.hpp"
#include "chess/row.hpp"
#include "formats/labels/convention.hpp"

namespace forkscan {

inline constexpr const char* unread_label_note = "looks like a label, and is not read";

inline constexpr const char* mate_parity_note = "mate that cannot be in plies, stored as no score; see --mate-unit";

// A score as text gives it. The sign is apart from the size, as "#-0" differs from "#0".
struct Evaluation {
  enum class Kind : std::uint8_t { points, mate, mate_in_moves };  // A plain `mate` counts as its convention says.
  Kind kind = Kind::points;
  bool negative = false;
  double size = 0;
};

// A decimal point, or a decimal comma.
inline bool has_point(std::string_view number) {
  return std::ranges::any_of(number, [](char letter) { return letter == '.' || letter == ','; });
}

// Reads "+56", "-1.5", "#3", "#-0", "-#6" or "M5".
std::optional<Evaluation> parse_evaluation(std::string_view text);

// Returns the score for the side to move on `board`, the position that `evaluation` describes. Points are multiplied by
// `scale` and then rounded. A mate that is impossible on that board gives no_score, and is counted in `tally`.
std::int16_t mover_score(const Evaluation& evaluation, const Convention& convention, double scale, const Board& board,
                         Tally& tally);

// Returns whether `evaluation` is a loss for `mover`.
constexpr bool is_losing(const Evaluation& evaluation, Side side, Color mover) {
  const bool is_opponents = side == Side::opponent || side == (mover == Color::white ? Side::black : Side::white);
  return evaluation.negative != is_opponents;
}

// For the sixteen bits of a trainer's format, which are kept as they are.
constexpr std::int16_t mover_score(std::int16_t stored, Side side, Color mover) {
  const int score = side == Side::white ? for_side(mover, stored) : stored;
  const bool none = stored == no_score || stored == stockfish_no_score || score == stockfish_no_score;
  return none ? no_score : static_cast<std::int16_t>(score);
}

// Mates and missing scores stay as they are.
std::int16_t scaled_score(std::int16_t score, double scale, Tally& tally);

// For White: "1-0", "1/2-1/2", "0-1", and "*" as no_result.
std::optional<std::int8_t> parse_game_result(std::string_view text);
// The same, or a number such as "1.0", "0,5" or "2".
std::optional<std::int8_t> parse_result(std::string_view text, ResultValues values = ResultValues::points);

constexpr std::int8_t mover_result(std::int8_t for_white, Color mover) {
  return for_white == no_result ? no_result : static_cast<std::int8_t>(for_side(mover, for_white));
}

// "", "NA", "null" and the like.
bool means_missing(std::string_view cell);

}  // namespace forkscan
