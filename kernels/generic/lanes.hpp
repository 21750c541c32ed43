// The few operations whose spelling depends on the instruction set.
//
// Throughout generic/, `Boards` is an xsimd batch of uint64_t, one board per lane, or a plain uint64_t.
// Every function is a template over it, so no two ISA files share a symbol (see docs/architecture.md).
#pragma once

#include <type_traits>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "forkscan/chess.hpp"

// Inlines all that a kernel calls. GCC would need a quarter of an hour to instrument the result.
#ifdef __SANITIZE_ADDRESS__
#define FORKSCAN_FLATTEN
#else
#define FORKSCAN_FLATTEN [[gnu::flatten]]
#endif

namespace forkscan::generic {

template <class Boards>
inline constexpr std::size_t lanes = sizeof(Boards) / 8;

inline constexpr Bitboard everywhere = ~Bitboard{0};

template <class Boards>
Boards load_lanes(const Bitboard* words) noexcept {
  if constexpr (lanes<Boards> == 1) return *words;
  else return Boards::load_unaligned(words);
}

template <class Boards>
void store_lanes(Bitboard* words, Boards value) noexcept {
  if constexpr (lanes<Boards> == 1) *words = value;
  else value.store_unaligned(words);
}

// All ones in the lanes where `test` is empty. AVX-512 has mask registers instead, and does not come here.
template <class Boards>
Boards empty_lanes(Boards test) noexcept {
  if constexpr (lanes<Boards> == 1) return -static_cast<Bitboard>(test == 0);
  else return Boards((test == Boards(0)).data);
}

// `value` in the lanes where `test` has a bit, and nothing in the others.
template <class Boards>
Boards if_any(Boards test, Boards value) noexcept {
#ifdef __AVX512F__
  if constexpr (lanes<Boards> == 8) return _mm512_maskz_mov_epi64(_mm512_test_epi64_mask(test, test), value);
  else
#endif
    return value & ~empty_lanes(test);
}

template <class Boards>
Boards if_none(Boards test, Boards value) noexcept {
#ifdef __AVX512F__
  if constexpr (lanes<Boards> == 8) return _mm512_maskz_mov_epi64(_mm512_testn_epi64_mask(test, test), value);
  else
#endif
    return value & empty_lanes(test);
}

// The immediate that makes VPTERNLOG compute `Operation`.
template <auto Operation>
inline constexpr int truth_table = Operation(0xF0, 0xCC, 0xAA) & 0xFF;

// Returns `Operation(dead, second, third)`, a bitwise function. With AVX-512 that is one VPTERNLOG, which overwrites
// its first operand, so `dead` should not be used afterwards. GCC 16 would often choose a live operand, and copy it
// first.
template <auto Operation, class Boards>
Boards apply_ternary_logic(Boards dead, Boards second, Boards third) noexcept {
#ifdef __AVX512F__
  if constexpr (lanes<Boards> == 8) return _mm512_ternarylogic_epi32(dead, second, third, truth_table<Operation>);
  else
#endif
    return Operation(dead, second, third);
}

inline constexpr auto or_and = [](auto first, auto second, auto third) { return first | (second & third); };
inline constexpr auto and_or = [](auto first, auto second, auto third) { return (first & second) | third; };

// sum |= first & second
template <class Boards>
void add_intersection(Boards& sum, Boards first, Boards second) noexcept {
  sum = apply_ternary_logic<or_and>(sum, first, second);
}

// Returns `value`, and stops the optimiser from merging its computation into its uses. For a value with many uses,
// GCC 16 would recompute it in each use's VPTERNLOG, which keeps its operands live too and causes spills.
template <class Boards>
Boards materialize_value(Boards value) noexcept {
#ifdef __AVX512F__
  if constexpr (lanes<Boards> == 8) asm("" : "+v"(value.data));
#endif
  return value;
}

// Bit by bit: `yes` where `mask` is set, else `no`.
template <class Boards>
Boards blend(Boards mask, Boards yes, Boards no) noexcept {
  return no ^ (mask & (yes ^ no));
}

template <class Boards>
bool any_lane(Boards test) noexcept {
  if constexpr (lanes<Boards> == 1) return test != 0;
  else return !xsimd::all(test == Boards(0));
}

// The top bit of each lane, side by side. This and the next serve Where, and so are not needed with AVX-512.
template <class Boards>
unsigned top_bits(Boards words) noexcept {
  if constexpr (lanes<Boards> == 1) return words >> 63;
#if defined(__AVX2__)
  else return _mm256_movemask_pd(_mm256_castsi256_pd(words));
#elif defined(__SSE2__)
  else return _mm_movemask_pd(_mm_castsi128_pd(words));
#elif defined(__aarch64__)
  else return vgetq_lane_u64(words, 0) >> 63 | vgetq_lane_u64(words, 1) >> 63 << 1;
#endif
}

// The greater of two numbers below 256. Narrow vectors can compare bytes, but no whole words.
template <class Boards>
Boards greater_byte(Boards a, Boards b) noexcept {
  if constexpr (lanes<Boards> == 1) return a > b ? a : b;
#if defined(__AVX2__)
  else return _mm256_max_epu8(a, b);
#elif defined(__SSE2__)
  else return _mm_max_epu8(a, b);
#elif defined(__aarch64__)
  else return vreinterpretq_u64_u8(vmaxq_u8(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b)));
#endif
}

// Shifts each lane by its own count, 0 to 63. xsimd 8.1 falls back to a scalar loop for most of these.
template <bool Left, class Boards>
Boards shift_each(Boards value, Boards count) noexcept {
  if constexpr (lanes<Boards> == 1) return Left ? value << count : value >> count;
#if defined(__AVX512F__)
  else return Left ? _mm512_sllv_epi64(value, count) : _mm512_srlv_epi64(value, count);
#elif defined(__AVX2__)
  else return Left ? _mm256_sllv_epi64(value, count) : _mm256_srlv_epi64(value, count);
#elif defined(__SSE2__)
  else {
    const auto by = [&](__m128i n) {
      return _mm_castsi128_pd(Left ? _mm_sll_epi64(value, n) : _mm_srl_epi64(value, n));
    };
    return _mm_castpd_si128(_mm_move_sd(by(_mm_unpackhi_epi64(count, count)), by(count)));
  }
#elif defined(__aarch64__)
  else return vshlq_u64(value, Left ? vreinterpretq_s64_u64(count) : vnegq_s64(vreinterpretq_s64_u64(count)));
#endif
}

template <class Boards>
Boards without_lowest(Boards squares) noexcept {
  return squares & (squares + Boards(everywhere));
}

template <class Boards>
Boards lowest(Boards squares) noexcept {
  return squares & (Boards(0) - squares);
}

// A vector with `word(lane)` in each lane.
template <class Boards, class Word>
Boards lane_by_lane(Word word) noexcept {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    if constexpr (lanes<Boards> == 1) return word(0);
    else {
      using Register = Boards::register_type;
      using Element = std::remove_cvref_t<decltype(Register()[0])>;
      return Boards(Register{static_cast<Element>(word(Lane))...});
    }
  }(std::make_index_sequence<lanes<Boards>>());
}

// The number of the highest of `squares`. Where there is none, it means nothing.
template <class Boards>
Boards highest_square(Boards squares) noexcept {
#ifdef __AVX512CD__
  return Boards(_mm512_lzcnt_epi64(squares)) ^ Boards(63);
#else
  Bitboard words[lanes<Boards>];
  store_lanes(words, squares | Boards(1));
  return lane_by_lane<Boards>([&](std::size_t lane) { return Bitboard(63 - __builtin_clzll(words[lane])); });
#endif
}

// Rotates each lane to the right by its own count, 0 to 63.
template <class Boards>
Boards rotate_each(Boards value, Boards count) noexcept {
#ifdef __AVX512F__
  return _mm512_rorv_epi64(value, count);
#else
  return shift_each<false>(value, count) | shift_each<true>(value + value, count ^ Boards(63));
#endif
}

// Turns each board upside down.
template <class Boards>
Boards flip_ranks(Boards squares) noexcept {
  if constexpr (lanes<Boards> == 1) return __builtin_bswap64(squares);
#if defined(__AVX512BW__)
  else return _mm512_shuffle_epi8(squares, _mm512_set4_epi32(0x08090A0B, 0x0C0D0E0F, 0x00010203, 0x04050607));
#elif defined(__AVX2__)
  else
    return _mm256_shuffle_epi8(squares, _mm256_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607,  //
                                                          0x08090A0B0C0D0E0F, 0x0001020304050607));
#elif defined(__SSE2__)
  else {
    const __m128i pairs = _mm_shufflehi_epi16(_mm_shufflelo_epi16(squares, 0x1B), 0x1B);
    return _mm_or_si128(_mm_slli_epi16(pairs, 8), _mm_srli_epi16(pairs, 8));
  }
#elif defined(__aarch64__)
  else return vreinterpretq_u64_u8(vrev64q_u8(vreinterpretq_u8_u64(squares)));
#endif
}

// The highest of `squares`, which lie on one ray, `Stride` bits from step to step.
template <int Stride, class Boards>
Boards highest_on_ray(Boards squares) noexcept {
  if constexpr (lanes<Boards> == 1) return squares & (Bitboard{1} << (63 - __builtin_clzll(squares | 1)));
#if defined(__AVX512CD__)
  else if constexpr (lanes<Boards> == 8)
    return _mm512_srlv_epi64(Boards(Bitboard{1} << 63), _mm512_lzcnt_epi64(squares));
#elif defined(__AVX2__)
  // With one square to a rank, reversing the ranks makes the highest the lowest.
  else if constexpr (Stride > 1) return flip_ranks(lowest(flip_ranks(squares)));
#endif
  else {
    Boards shadow = squares >> Stride;
    shadow |= shadow >> Stride;
    shadow |= shadow >> (2 * Stride);
    shadow |= shadow >> (4 * Stride);
    return squares & ~shadow;
  }
}

}  // namespace forkscan::generic
