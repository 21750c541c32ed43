// Refuses a job whose scores would mix units, or would not be in the unit that its output expects.
#pragma once

#include "formats/read_options.hpp"
#include "input/source.hpp"

namespace forkscan {

// Stockfish's unit has no fixed factor to centipawns, so only --score-scale converts between them.
class ScoreUnitValidator {
 public:
  explicit ScoreUnitValidator(const ReadOptions& options) : options_(options) {}

  // Adds the files that declare scores. Every method may throw Failure.
  void add_source(const Source& source);
  // Adds a file in which a score has been found. `file` is a Row::file of `source`.
  void add_scored_file(const Source& source, std::uint32_t file);
  void add_scored_origin(const Origin& origin, double stored_scale, const std::string& dataset_name);

 private:
  struct StoredUnit {
    std::string unit, path;
    std::string dataset_name;  // Empty unless all files with this unit are in that one dataset.
    double scale = 1;          // Before this job.
    bool has_factor = false;   // A --score-scale of this job applies to it.

    [[nodiscard]] std::string describe() const;
  };

  const ReadOptions& options_;
  std::vector<StoredUnit> units_;  // One for each distinct unit and scale.
};

}  // namespace forkscan
