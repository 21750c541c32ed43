// What a source's labels mean: whose score, for which position, in which unit, how mates count, and whose result.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace forkscan {

struct ReadOptions;

// `mover` is the side to move in the position that a label describes. `player` has made the move that a comment
// follows, and so is the mover of the position before it.
enum class Side : std::uint8_t { white, mover, black, opponent, player };
// A comment's score is for the position before its move, or after it. Elsewhere a score is for its `own` record.
enum class Moment : std::uint8_t { before, after, own };
enum class Unit : std::uint8_t { centipawns, pawns, stockfish };
enum class MateUnit : std::uint8_t { moves, plies };
// The numbers for a loss, a draw and a win.
enum class ResultValues : std::uint8_t { points, signs, half_points };

// As the options spell them.
inline constexpr std::array<std::string_view, 4> side_names{"white", "mover", "black", "opponent"};
inline constexpr std::array<std::string_view, 2> moment_names{"before", "after"}, mate_unit_names{"moves", "plies"};
inline constexpr std::array<std::string_view, 3> unit_names{"centipawns", "pawns", "stockfish"},
    result_value_names{"0,0.5,1", "-1,0,1", "0,1,2"};

struct Convention {
  std::string_view name, writers;
  Side score_side = Side::white;
  Moment position = Moment::own;
  Unit unit = Unit::centipawns;
  MateUnit mates = MateUnit::moves;
  Side result_side = Side::white;
  bool is_fixed = false;  // By the format's definition, so that options meant for other inputs do not change it.
  ResultValues result_values = ResultValues::points;

  // Pawns are stored as centipawns.
  [[nodiscard]] std::string stored_unit() const { return unit == Unit::stockfish ? "stockfish" : "centipawns"; }

  // Returns `score_side`, with `player` resolved for the position that the score describes.
  [[nodiscard]] Side get_score_side() const {
    if (score_side != Side::player) return score_side;
    return position == Moment::after ? Side::opponent : Side::mover;
  }

  friend bool operator==(const Convention&, const Convention&) = default;
};

// The known ones. Their table is in catalog.cpp.
std::span<const Convention> conventions();
const Convention& convention_named(std::string_view name);

// With all that the options say in place of its own.
Convention with_options(Convention convention, const ReadOptions& options);

// "scores are White's, in pawns, ..." and "results are the mover's".
std::string scores_in_words(const Convention& convention);
std::string results_in_words(const Convention& convention);
std::string_view describe_side(Side side);

}  // namespace forkscan
