// Sums over directions: unions and counts of sets of squares.
#pragma once

#include "generic/four_lines.hpp"

namespace forkscan::generic {

// Counts, square by square, the sets that cover it. This intersects all pairs of them in linear time.
template <class Boards>
struct SquareCounts {
  Boards once = Boards(0), twice = Boards(0), thrice = Boards(0);

  void add(Boards squares) noexcept {
    add_intersection(thrice, twice, squares);
    add_intersection(twice, once, squares);
    once |= squares;
  }
};

template <class Boards>
inline constexpr bool lines_in_lanes<SquareCounts<Boards>> = lines_in_lanes<Boards>;

template <int... Lane, class Boards>
SquareCounts<Boards> shuffled(const SquareCounts<Boards>& counts) noexcept {
  return {shuffled<Lane...>(counts.once), shuffled<Lane...>(counts.twice), shuffled<Lane...>(counts.thrice)};
}

template <class Boards>
SquareCounts<Boards> merge(const SquareCounts<Boards>& a, const SquareCounts<Boards>& b) noexcept {
  SquareCounts<Boards> sum{a.once | b.once, a.twice | b.twice, a.thrice | b.thrice};
  add_intersection(sum.twice, a.once, b.once);
  add_intersection(sum.thrice, a.twice, b.once);
  add_intersection(sum.thrice, a.once, b.twice);
  return sum;
}

template <class Boards>
FourLines<Boards> merge(FourLines<Boards> a, FourLines<Boards> b) noexcept {
  return a | b;
}

// Ends a sum over directions. With FourLines each lane has only its own line's share until then.
template <class Sum>
Sum total(Sum sum) noexcept {
  if constexpr (lines_in_lanes<Sum>) {
    sum = merge(sum, shuffled<1, 0, 3, 2>(sum));
    sum = merge(sum, shuffled<2, 3, 0, 1>(sum));
  }
  return sum;
}

// One sum over a rook's directions, and one over a bishop's.
template <class Boards, class Sum = Boards>
struct SliderSums {
  Sum straight{Boards(0)}, diagonal{Boards(0)};

  // FourLines has room for both in the first, until total() parts them.
  template <class D>
  Sum& operator[](D /*direction*/) noexcept {
    if constexpr (lines_in_lanes<Sum>) return straight;
    else return D::diagonal ? diagonal : straight;
  }
};

template <class Boards, class Sum>
SliderSums<Boards, Sum> total(const SliderSums<Boards, Sum>& sums) noexcept {
  if constexpr (lines_in_lanes<Sum>) {
    const Sum both = merge(sums.straight, shuffled<1, 0, 3, 2>(sums.straight));
    return {shuffled<0, 1, 0, 1>(both), shuffled<2, 3, 2, 3>(both)};
  } else {
    return sums;
  }
}

template <class Boards>
using SliderCounts = SliderSums<Boards, SquareCounts<Boards>>;

}  // namespace forkscan::generic
