// The evaluation: a quantised net as forkscan.train exports it. docs/training.md describes the file.
#pragma once

#include <filesystem>
#include <vector>

#include "encode/feature_sets.hpp"

namespace forkscan {

class Net {
 public:
  // Counts material alone.
  Net() = default;
  // Throws Failure.
  explicit Net(const std::filesystem::path& path);

  // In centipawns, for the side to move. It is quickest for a board that is much like the last.
  int evaluate(const Board& board);

 private:
  using Numbers = std::vector<std::int16_t>;
  enum class Tactics : std::uint8_t { none, forks, forks_proven };  // The inputs that follow those of the pieces.

  void add(Views<Numbers>& sums, Feature input, int sign) const;
  void follow_pieces(const Board& board);
  void add_tactics(const Board& board);

  std::size_t hidden_ = 0;
  Tactics tactics_ = Tactics::none;
  Numbers table_, output_;
  int output_bias_ = 0;

  PieceSets pieces_{};         // Of the last board.
  Views<Numbers> piece_sums_;  // The biases, and the table's rows for those pieces.
  Views<Numbers> sums_;        // The same, and the rows for the board's tactics.
};

}  // namespace forkscan
