#include "input/score_units.hpp"

#include <fmt/format.h>

#include <ranges>

namespace forkscan {

std::string ScoreUnitValidator::StoredUnit::describe() const {
  return fmt::format("{}{}", unit == "stockfish" ? "Stockfish's unit" : unit,
                     scale == 1 ? "" : fmt::format(" x {:g}", scale));
}

void ScoreUnitValidator::add_source(const Source& source) {
  for (const auto& [index, origin] : std::views::enumerate(source.origins))
    if (origin.declares_scores()) add_scored_file(source, source.first_file + index);
}

void ScoreUnitValidator::add_scored_file(const Source& source, std::uint32_t file) {
  const std::size_t index = file - source.first_file;
  const Origin& origin = source.origins.at(index);
  const double stored_scale = source.stored_scales.empty() ? origin.score_scale : source.stored_scales[index];
  add_scored_origin(origin, stored_scale, source.is_dataset ? source.name : "");
}

void ScoreUnitValidator::add_scored_origin(const Origin& origin, double stored_scale, const std::string& dataset_name) {
  const std::string unit = origin.score_unit == "stockfish" ? "stockfish" : "centipawns";
  const StoredUnit added{unit, dataset_name.empty() ? origin.path : dataset_name, dataset_name, stored_scale,
                         options_.find_scale(stored_scale == 1 ? unit : "").has_value()};
  // Scaled scores have left their unit, and are taken to be in the other one.
  const std::string& expected = options_.output_score_unit;
  if (!expected.empty() && !added.has_factor && (unit == expected) != (stored_scale == 1))
    throw Failure(
        fmt::format("{}: its scores are in {}, and the output expects {}; give the factor with --score-scale, or "
                    "--score-scale 1 to "
                    "keep the numbers (Stockfish has from 208 to about 385 units to a pawn, by version)",
                    added.path, added.describe(), StoredUnit{.unit = expected, .scale = 1}.describe()));

  bool is_new = true;
  for (StoredUnit& other : units_) {
    const bool is_same = other.unit == unit && other.scale == stored_scale;
    const bool is_converted = other.unit != unit && (other.scale != 1 || stored_scale != 1);
    // The units within one dataset were combined by an earlier run.
    const bool is_one_dataset = !dataset_name.empty() && other.dataset_name == dataset_name;
    if (is_same && other.dataset_name != dataset_name) other.dataset_name.clear();
    is_new &= !is_same;
    if (is_same || is_converted || is_one_dataset || other.has_factor || added.has_factor) continue;
    throw Failure(fmt::format(
        "score units are mixed: {} in {}, and {} in {}; give the factor with --score-scale, as in --score-scale "
        "stockfish=0.48 for 208 units to a pawn, or --score-scale 1 to keep the numbers",
        other.describe(), other.path, added.describe(), added.path));
  }
  if (is_new) units_.push_back(added);
}

}  // namespace forkscan
