// One move, made and looked at. The kernels grade the listed moves; this tells why, and works for any move.
#pragma once

#include <optional>

#include "chess/moves.hpp"

namespace forkscan {

class Appraisal {
 public:
  Appraisal(const Position& before, Move move);

  [[nodiscard]] const Position& position() const { return after_; }
  [[nodiscard]] Square square() const { return square_; }
  [[nodiscard]] Piece piece() const { return piece_on(after_, square_); }
  [[nodiscard]] Bitboard direct() const { return direct_; }
  [[nodiscard]] Bitboard targets() const { return direct_ | discovered_; }
  // A target's worth, as `gain` counts it.
  [[nodiscard]] int worth(Square target) const;
  // The enemy pieces whose legal capture of the moved piece keeps it from being SAFE.
  [[nodiscard]] Bitboard guards() const;

 private:
  Position after_;
  Square square_;
  Bitboard direct_, discovered_ = 0, discovering_sliders_ = 0;
};

// The position with `color` to move: its own turn, or the one that its threats assume. Nothing if it has no threats
// because the other side is in check.
std::optional<Position> with_turn(const Position& position, Color color);

}  // namespace forkscan
