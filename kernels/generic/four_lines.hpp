// A word for one board alone. Its lanes stand for the four lines through a square: the rank, the file and the two
// diagonals. So a loop over the lines takes one turn, and what does not depend on a line is the same in every lane.
#pragma once

#include "generic/lanes.hpp"

namespace forkscan::generic {

// The four words, in the registers that the instruction set has. `Boards` only keeps the ISA files' symbols apart.
#ifdef __AVX2__
template <class Boards>
struct LineWords {
  using Vector = Bitboard __attribute__((vector_size(32)));
  Vector all;

  static LineWords of(Bitboard a, Bitboard b, Bitboard c, Bitboard d) noexcept { return {Vector{a, b, c, d}}; }
  Bitboard operator[](int lane) const noexcept { return all[lane]; }

  template <class Operation>
  [[nodiscard]] LineWords with(LineWords other, Operation operation) const noexcept {
    return {operation(all, other.all)};
  }
  template <int... Lane>
  [[nodiscard]] LineWords shuffled(LineWords other) const noexcept {
    return {__builtin_shufflevector(all, other.all, Lane...)};
  }
};
#else
// GCC would take a vector that is too wide apart into single words, and pass those through memory.
template <class Boards>
struct LineWords {
  using Vector = Bitboard __attribute__((vector_size(16)));
  Vector straight, diagonal;

  static LineWords of(Bitboard a, Bitboard b, Bitboard c, Bitboard d) noexcept { return {Vector{a, b}, Vector{c, d}}; }
  Bitboard operator[](int lane) const noexcept { return lane < 2 ? straight[lane] : diagonal[lane - 2]; }

  template <class Operation>
  [[nodiscard]] LineWords with(LineWords other, Operation operation) const noexcept {
    return {operation(straight, other.straight), operation(diagonal, other.diagonal)};
  }
  template <int A, int B, int C, int D>
  [[nodiscard]] LineWords shuffled(LineWords other) const noexcept {
    const Vector pairs[] = {straight, diagonal, other.straight, other.diagonal};
    return {__builtin_shufflevector(pairs[A / 2], pairs[B / 2], A % 2, 2 + B % 2),
            __builtin_shufflevector(pairs[C / 2], pairs[D / 2], C % 2, 2 + D % 2)};
  }
};
#endif

template <class Boards>
struct FourLines {
  using Words = LineWords<Boards>;
  using Vector = Words::Vector;
  Words words;

  FourLines() = default;
  explicit FourLines(Bitboard all) noexcept : words(Words::of(all, all, all, all)) {}
  explicit FourLines(Words each) noexcept : words(each) {}

  static FourLines load_unaligned(const Bitboard* from) noexcept {
    FourLines loaded;
    __builtin_memcpy(&loaded.words, from, sizeof(Words));
    return loaded;
  }
  void store_unaligned(Bitboard* to) const noexcept { __builtin_memcpy(to, &words, sizeof words); }

  template <class Operation>
  [[nodiscard]] FourLines with(FourLines other, Operation operation) const noexcept {
    return FourLines(words.with(other.words, operation));
  }
  FourLines operator~() const noexcept { return *this ^ FourLines(everywhere); }
  FourLines operator&(FourLines other) const noexcept {
    return with(other, [](Vector a, Vector b) { return a & b; });
  }
  FourLines operator|(FourLines other) const noexcept {
    return with(other, [](Vector a, Vector b) { return a | b; });
  }
  FourLines operator^(FourLines other) const noexcept {
    return with(other, [](Vector a, Vector b) { return a ^ b; });
  }
  FourLines operator+(FourLines other) const noexcept {
    return with(other, [](Vector a, Vector b) { return a + b; });
  }
  FourLines operator-(FourLines other) const noexcept {
    return with(other, [](Vector a, Vector b) { return a - b; });
  }
  FourLines operator<<(int count) const noexcept {
    return with(*this, [count](Vector a, Vector) { return a << count; });
  }
  FourLines operator>>(int count) const noexcept {
    return with(*this, [count](Vector a, Vector) { return a >> count; });
  }
  FourLines& operator&=(FourLines other) noexcept { return *this = *this & other; }
  FourLines& operator|=(FourLines other) noexcept { return *this = *this | other; }
  FourLines& operator^=(FourLines other) noexcept { return *this = *this ^ other; }
};

// Whether the lanes of a word, or of a struct of words, stand for lines.
template <class T>
inline constexpr bool lines_in_lanes = false;
template <class Boards>
inline constexpr bool lines_in_lanes<FourLines<Boards>> = true;

template <class Boards>
FourLines<Boards> empty_lanes(FourLines<Boards> test) noexcept {
  return test.with(FourLines<Boards>(0), []<class Vector>(Vector a, Vector b) { return Vector(a == b); });
}

#ifdef __AVX512VL__
template <auto Operation, class Boards>
FourLines<Boards> apply_ternary_logic(FourLines<Boards> dead, FourLines<Boards> second,
                                      FourLines<Boards> third) noexcept {
  const auto bits = [](FourLines<Boards> lines) { return __m256i(lines.words.all); };
  const __m256i result = _mm256_ternarylogic_epi64(bits(dead), bits(second), bits(third), truth_table<Operation>);
  dead.words.all = typename FourLines<Boards>::Vector(result);
  return dead;
}

template <class Boards>
FourLines<Boards> materialize_value(FourLines<Boards> value) noexcept {
  asm("" : "+v"(value.words.all));
  return value;
}
#endif

template <bool Left, class Boards>
FourLines<Boards> shift_each(FourLines<Boards> value, FourLines<Boards> count) noexcept {
  return value.with(count, [](auto words, auto counts) {
    const auto by = [words](auto bits) { return Left ? words << bits : words >> bits; };
#if defined(__SSE2__) && !defined(__AVX2__)
    return __builtin_shufflevector(by(counts[0]), by(counts[1]), 0, 3);
#else
    return by(counts);
#endif
  });
}

// `test` must be the same in every lane.
template <class Boards>
bool any_lane(FourLines<Boards> test) noexcept {
  return test.words[0] != 0;
}

// Picks four lanes. Those of `second` have the numbers 4 to 7.
template <int... Lane, class Boards>
FourLines<Boards> shuffled(FourLines<Boards> first, FourLines<Boards> second) noexcept {
  return FourLines<Boards>(first.words.template shuffled<Lane...>(second.words));
}

template <int... Lane, class Boards>
FourLines<Boards> shuffled(FourLines<Boards> squares) noexcept {
  return shuffled<Lane...>(squares, squares);
}

}  // namespace forkscan::generic
