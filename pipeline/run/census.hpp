// How common each motif is in a dataset. It is computed afresh from the positions, whatever the file stores.
#pragma once

#include "base/text.hpp"
#include "dataset/dataset.hpp"
#include "names.hpp"

namespace forkscan {

struct ProofCounts {
  std::uint64_t moves = 0, with_payoff = 0, proven = 0, mates = 0;
};

// Each number counts positions, but for the proofs and the heat maps.
struct Census {
  std::uint64_t positions = 0, with_score = 0, with_result = 0, with_move = 0;
  // By flag: either side has a listed move with it; a SAFE one; a WINNING one; a PROVEN one.
  std::array<std::array<std::uint64_t, 4>, flag_names.size()> moves{};
  std::optional<ProofCounts> proofs;  // Only a dataset that has proofs gets them here, for the moves of its level.
  // By Plane: it is not empty for either side.
  std::array<std::uint64_t, plane_count> standing{};
  // By piece and square: WINNING forks, with Black's flipped to White's side of the board.
  std::array<std::array<std::uint64_t, 64>, 6> fork_squares{};

  [[nodiscard]] double share_of(std::uint64_t some) const {
    return static_cast<double>(some) / static_cast<double>(std::max<std::uint64_t>(positions, 1));
  }
};

constexpr bool is_motif(const PlaneName& plane) { return plane.first >= Plane::forkers; }
// Such a flag says how good a move is, and not what it does.
inline bool is_grade(std::string_view flag) { return is_one_of(flag, {"SAFE", "WINNING", "PROVEN"}); }

// Looks at about `rows` rows, spread evenly.
Census take_census(const Dataset& dataset, std::uint64_t rows);
// Of rows from a dataset with that content.
Census take_census(std::span<const Row> rows, const Content& content);

}  // namespace forkscan
