#include "select/skipping.hpp"

#include <algorithm>
#include <cmath>

namespace forkscan {
namespace {

constexpr std::array usual_soft_ply_curve{0.0, 0.1, 6.0, 0.15, 10.0, 0.25, 18.0, 0.75};

// The highest power comes first.
double cubic(std::array<double, 4> coefficients, double at) {
  double sum = 0;
  for (const double coefficient : coefficients) sum = sum * at + coefficient;
  return sum;
}

}  // namespace

Options skipping_options(Skipping& skipping) {
  using namespace option;
  return {
      ranged("--random-skipping", skipping.random, 0U, 1U << 20, "Skip N positions at random for each that is kept"),
      toggle("--capture-skipping", skipping.captures, "Skip positions whose move lands on an enemy piece"),
      ranged("--soft-ply-skipping", skipping.soft_ply, 0U, 1U << 17,
             "Below ply N, keep only a share of the positions, which rises with the ply"),
      numbers("--soft-ply-curve", "PLY,SHARE,...", skipping.soft_ply_curve,
              "The share that --soft-ply-skipping keeps at each of four plies\n(default 0,0.1,6,0.15,10,0.25,18,0.75)"),
      ranged("--simple-eval-skipping", skipping.simple_eval, 0U, 1U << 17,
             "Skip positions in which neither side leads by N in material; a pawn is 208"),
      toggle("--result-skipping", skipping.by_result,
             "Keep a position with the probability that its score gives to the game's result"),
      numbers("--piece-count-skipping", "W0,...,W4", skipping.piece_count_weights,
              "Skip positions so that the numbers of pieces follow a curve\nthrough these weights for 0, 8, 16, 24 and "
              "32 pieces"),
  };
}

void validate(const Skipping& skipping) {
  const std::vector<double>& curve = skipping.soft_ply_curve;
  if (!curve.empty() && (curve.size() != usual_soft_ply_curve.size() || curve[0] > curve[2] || curve[2] > curve[4] ||
                         curve[4] > curve[6]))
    throw UsageError("--soft-ply-curve needs eight numbers: four rising plies, each with the share to keep");
  if (!curve.empty() && !skipping.soft_ply) throw UsageError("--soft-ply-curve needs --soft-ply-skipping");
  if (const std::size_t given = skipping.piece_count_weights.size(); given != 0 && given != 5)
    throw UsageError("--piece-count-skipping needs five weights, for 0, 8, 16, 24 and 32 pieces");
}

std::vector<float> soft_ply_chances(const Skipping& skipping) {
  std::vector<double> points = skipping.soft_ply_curve;
  if (points.empty()) points.assign_range(usual_soft_ply_curve);
  const unsigned last = skipping.soft_ply.value_or(0);
  points.insert(points.end(), {static_cast<double>(last), 1});
  std::vector<float> chances(last + 1, 1);
  for (unsigned ply = 0, next = 0; ply < last; ++ply) {
    while (points[next] < ply) next += 2;
    double chance = points[1];
    if (next > 0)
      chance =
          std::lerp(points[next - 1], points[next + 1], (ply - points[next - 2]) / (points[next] - points[next - 2]));
    chances[ply] = static_cast<float>(chance);
  }
  return chances;
}

float centipawns_per_unit(const Origin& origin) {
  const double own_unit = origin.score_unit == "stockfish" ? 100.0 / 208 : 1;
  return static_cast<float>(own_unit / origin.score_scale);
}

ResultModel::ResultModel() {
  for (unsigned ply = 0; ply <= last_ply; ++ply) {
    const double stage = ply / 64.0;
    const double spread = 1.5 * cubic({-2.0181857, 15.85685038, -29.83452023, 47.59078827}, stage);
    curves_[ply] = {static_cast<float>(cubic({-3.68389304, 30.07065921, -60.52878723, 149.53378557}, stage)),
                    static_cast<float>(1 / spread)};
  }
  for (std::size_t step = 0; step < logistic_.size(); ++step)
    logistic_[step] = static_cast<float>(1 / (1 + std::exp(reach - static_cast<double>(step) / steps_per_unit)));
}

}  // namespace forkscan
