// Rays from one square in each lane. For a single square this is cheaper than a fill.
#pragma once

#include "generic/geometry.hpp"

namespace forkscan::generic {

template <class Boards>
class Rays {
 public:
  explicit Rays(Boards square_number) noexcept : number_(square_number), from_h8_(square_number ^ Boards(63)) {
    const Boards file = shift_each<true>(Boards(file_a), square_number & Boards(7));
    west_ = file - Boards(file_a);
    east_ = ~(west_ | file);
  }

  // Those of `pieces` that stand in direction D, at any distance.
  template <class D>
  [[nodiscard]] Boards on(D /*direction*/, Boards pieces) const noexcept {
    // The ray of seven steps from a corner is shifted to begin at the square. A step that wraps round the board lands
    // on the wrong side of the square's file, where `east_` or `west_` masks it out.
    constexpr Bitboard steps = [] {
      Bitboard squares = 0;
      for (int step = 1; step < 8; ++step)
        squares |= Bitboard{1} << (D::bits > 0 ? step * D::bits : 63 + step * D::bits);
      return squares;
    }();
    if constexpr (D::east != 0) pieces &= D::east > 0 ? east_ : west_;
    return pieces & shift_each<(D::bits > 0)>(Boards(steps), D::bits > 0 ? number_ : from_h8_);
  }

 private:
  Boards number_, from_h8_, west_, east_;
};

// The first of `pieces`, which lie on one ray in direction D.
template <class D, class Boards>
Boards nearest(D /*direction*/, Boards pieces) noexcept {
  if constexpr (D::bits > 0) return lowest(pieces);
  else return highest_on_ray<D::distance>(pieces);
}

template <class Boards>
struct LineUp {
  Boards front, back;
};

template <class D, class Boards>
LineUp<Boards> nearest_two(D direction, Boards pieces) noexcept {
  const Boards front = nearest(direction, pieces);
  return {front, nearest(direction, pieces ^ front)};
}

}  // namespace forkscan::generic
