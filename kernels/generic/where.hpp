// A yes or a no for each lane. AVX-512 keeps those in mask registers, where a test includes an AND, and an operation on
// the chosen lanes costs no more than one on all. GCC does not find that by itself.
#pragma once

#include "generic/lanes.hpp"

namespace forkscan::generic {

template <class Boards>
struct Where {
  Boards elsewhere;  // All ones in the lanes that say no.

  static Where overlap(Boards a, Boards b) noexcept { return {empty_lanes(a & b)}; }
  Where operator~() const noexcept { return {~elsewhere}; }
  Where operator&(Where other) const noexcept { return {elsewhere | other.elsewhere}; }
  Where operator|(Where other) const noexcept { return {elsewhere & other.elsewhere}; }

  // A bit for each lane.
  [[nodiscard]] unsigned bits() const noexcept { return top_bits(elsewhere) ^ ((1U << lanes<Boards>)-1); }
  [[nodiscard]] bool is_anywhere() const noexcept { return bits() != 0; }

  // `value` in these lanes, and nothing in the others.
  [[nodiscard]] Boards only(Boards value) const noexcept { return value & ~elsewhere; }
  // `squares`, and in these lanes `more` too.
  [[nodiscard]] Boards add(Boards squares, Boards more) const noexcept { return squares | only(more); }
  // `squares & subset` in these lanes, and `squares` in the others.
  [[nodiscard]] Boards intersect(Boards squares, Boards subset) const noexcept {
    return squares & (subset | elsewhere);
  }
  // `number`, but in these lanes at least `floor`. Both are below 256.
  [[nodiscard]] Boards raise(Boards number, Boards floor) const noexcept { return greater_byte(number, only(floor)); }
};

#ifdef __AVX512F__
template <class Boards>
  requires(lanes<Boards> == 8)
struct Where<Boards> {
  __mmask8 mask;

  static Where overlap(Boards a, Boards b) noexcept { return {_mm512_test_epi64_mask(a, b)}; }
  Where operator~() const noexcept { return {_knot_mask8(mask)}; }
  Where operator&(Where other) const noexcept { return {_kand_mask8(mask, other.mask)}; }
  Where operator|(Where other) const noexcept { return {_kor_mask8(mask, other.mask)}; }

  [[nodiscard]] unsigned bits() const noexcept { return mask; }
  [[nodiscard]] bool is_anywhere() const noexcept { return mask != 0; }

  [[nodiscard]] Boards only(Boards value) const noexcept { return _mm512_maskz_mov_epi64(mask, value); }
  [[nodiscard]] Boards add(Boards squares, Boards more) const noexcept {
    return _mm512_mask_or_epi64(squares, mask, squares, more);
  }
  [[nodiscard]] Boards intersect(Boards squares, Boards subset) const noexcept {
    return _mm512_mask_and_epi64(squares, mask, squares, subset);
  }
  [[nodiscard]] Boards raise(Boards number, Boards floor) const noexcept {
    return _mm512_mask_max_epu64(number, mask, number, floor);
  }
};
#endif

// The lanes where two sets have a square in common.
template <class Boards>
Where<Boards> overlap(Boards a, Boards b) noexcept {
  return Where<Boards>::overlap(a, b);
}

// The lanes with one square or more.
template <class Boards>
Where<Boards> filled(Boards squares) noexcept {
  return overlap(squares, squares);
}

// The lanes with two or more. Subtracting 1 clears the lowest square, and leaves the others.
template <class Boards>
Where<Boards> several(Boards squares) noexcept {
  return overlap(squares, squares + Boards(everywhere));
}

}  // namespace forkscan::generic
