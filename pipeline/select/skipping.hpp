// The ways in which nnue-pytorch thins its data: their options, and the chances that they give a row.
#pragma once

#include <optional>
#include <vector>

#include "base/option.hpp"
#include "chess/row.hpp"

namespace forkscan {

// What is not given is left to a preset.
struct Skipping {
  std::optional<unsigned> random;  // So many rows are skipped for each that is kept.
  bool captures = false, by_result = false;
  std::optional<unsigned> simple_eval, soft_ply;
  std::vector<double> soft_ply_curve;       // Four pairs of a ply and a chance.
  std::vector<double> piece_count_weights;  // At 0, 8, 16, 24 and 32 pieces.

  [[nodiscard]] bool needs_plies() const { return by_result || soft_ply > 0U; }
  [[nodiscard]] bool draws() const { return random > 0U || needs_plies() || !piece_count_weights.empty(); }
};

Options skipping_options(Skipping& skipping);
// Throws UsageError for a list of the wrong length or sense.
void validate(const Skipping& skipping);

// White's material less Black's, in Stockfish's unit.
inline int simple_eval(const Board& board) {
  constexpr std::array worths{208, 781, 825, 1276, 2538};
  int lead = 0;
  for (std::size_t piece = 0; piece < worths.size(); ++piece) {
    const Bitboard pieces = board.by_piece[piece];
    lead += worths[piece] * static_cast<int>(count(pieces & board[Color::white]) - count(pieces & board[Color::black]));
  }
  return lead;
}

// The chance to be kept at each ply up to `soft_ply`, where it is 1.
std::vector<float> soft_ply_chances(const Skipping& skipping);

// What a stored score of this origin is to be multiplied by to give centipawns.
float centipawns_per_unit(const Origin& origin);

// How likely each result is at a score and a ply, by a fit to Stockfish's games.
class ResultModel {
 public:
  ResultModel();

  // `result` is 1, 0 or -1, for the side whose score it is.
  [[nodiscard]] float chance_of(int result, float centipawns, unsigned ply) const {
    const auto [even_odds, steepness] = curves_[std::min(ply, last_ply)];
    const float lead = std::min(std::max(centipawns, -2000.F), 2000.F);
    const float win = logistic((lead - even_odds) * steepness), loss = logistic((-lead - even_odds) * steepness);
    return std::array{loss, 1 - win - loss, win}[result + 1];
  }

 private:
  static constexpr unsigned last_ply = 240;
  // Two calls of exp() would take as long as reading the row. Between these steps a line is within 0.00002.
  static constexpr int steps_per_unit = 32, reach = 16;

  [[nodiscard]] float logistic(float value) const {
    const float place = (std::min(std::max(value, -float{reach}), float{reach}) + reach) * steps_per_unit;
    const int step = static_cast<int>(place);
    return logistic_[step] + (place - static_cast<float>(step)) * (logistic_[step + 1] - logistic_[step]);
  }

  struct Curve {
    float even_odds;  // The score that wins half of the games.
    float steepness;
  };
  std::array<Curve, last_ply + 1> curves_;
  std::array<float, 2 * reach * steps_per_unit + 2> logistic_;
};

// A random word as a number from 0 up to, but not including, 1.
constexpr float as_fraction(std::uint64_t word) { return static_cast<float>(static_cast<int>(word >> 40)) * 0x1p-24F; }

}  // namespace forkscan
