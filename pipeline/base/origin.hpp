// What a dataset records of each input file.
#pragma once

#include <string>
#include <vector>

namespace forkscan {

// Up to so many inputs, a run opens each at its start, and every shard lists them all.
inline constexpr std::size_t few_inputs = 32;

// What an input may say of its rows, and so what they can be filtered by.
struct PossibleMetadata {
  bool ratings = false, time_controls = false, clocks = false, bots = false, puzzle_ratings = false;
};
inline constexpr PossibleMetadata metadata_of_pgn{true, true, true, true, false};

// One entry of the table that Row::file points into.
struct Origin {
  std::string path, format, score_unit;
  double score_scale = 1;
  bool has_plies = false, has_moves = false, has_games = false;
  std::string convention;         // How its labels were read, in words. Empty if it has none.
  bool has_stored_plies = false;  // See Row::stored_ply.
  PossibleMetadata may_have;      // No file keeps it.

  // Whether its first rows had scores. Without that, later rows may still have some.
  [[nodiscard]] bool declares_scores() const { return convention.starts_with("scores"); }
  // Gives a unit to a file whose scores begin after its first rows. Such scores are always stored as centipawns.
  void add_late_scores() {
    if (score_unit == "none") score_unit = "centipawns";
  }

  // Else the entry only holds a place in the table, and none of the rows at hand points to it.
  [[nodiscard]] bool is_known() const { return !format.empty(); }
};

inline std::vector<Origin> known_origins(std::vector<Origin> origins) {
  std::erase_if(origins, [](const Origin& origin) { return !origin.is_known(); });
  return origins;
}

}  // namespace forkscan
