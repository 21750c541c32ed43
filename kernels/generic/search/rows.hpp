// Moves words between vectors and rows in memory, where each lane has a row of its own. Like lanes.hpp, this is spelled
// out for each instruction set.
#pragma once

#include "generic/lanes.hpp"

namespace forkscan::generic {

// Each lane writes its two words side by side, at `offset` in a row of its own. Scatter instructions would be slower,
// and AVX2 has none.
template <class Boards>
void store_pair(Bitboard* const* rows, std::size_t offset, Boards first, Boards second) noexcept {
  if constexpr (lanes<Boards> == 1) {
    rows[0][offset] = first;
    rows[0][offset + 1] = second;
  } else {
#if defined(__SSE2__)
    const auto put = [&](int lane, __m128i pair) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(rows[lane] + offset), pair);
    };
#endif
#if defined(__AVX512F__)
    const auto put_every_other = [&](int lane, __m512i pairs) {
      put(lane, _mm512_castsi512_si128(pairs));
      put(lane + 2, _mm512_extracti64x2_epi64(pairs, 1));
      put(lane + 4, _mm512_extracti64x2_epi64(pairs, 2));
      put(lane + 6, _mm512_extracti64x2_epi64(pairs, 3));
    };
    put_every_other(0, _mm512_unpacklo_epi64(first, second));
    put_every_other(1, _mm512_unpackhi_epi64(first, second));
#elif defined(__AVX2__)
    const auto put_every_other = [&](int lane, __m256i pairs) {
      put(lane, _mm256_castsi256_si128(pairs));
      put(lane + 2, _mm256_extracti128_si256(pairs, 1));
    };
    put_every_other(0, _mm256_unpacklo_epi64(first, second));
    put_every_other(1, _mm256_unpackhi_epi64(first, second));
#elif defined(__SSE2__)
    put(0, _mm_unpacklo_epi64(first, second));
    put(1, _mm_unpackhi_epi64(first, second));
#elif defined(__aarch64__)
    vst1q_u64(rows[0] + offset, vzip1q_u64(first, second));
    vst1q_u64(rows[1] + offset, vzip2q_u64(first, second));
#endif
  }
}

template <class Boards>
void load_pair(Bitboard* const* rows, std::size_t offset, Boards& first, Boards& second) noexcept {
  if constexpr (lanes<Boards> == 1) {
    first = rows[0][offset];
    second = rows[0][offset + 1];
  } else {
#if defined(__SSE2__)
    const auto get = [&](int lane) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(rows[lane] + offset)); };
#endif
#if defined(__AVX512F__)
    const auto every_other = [&](int lane) {
      const __m512i two = _mm512_inserti32x4(_mm512_castsi128_si512(get(lane)), get(lane + 2), 1);
      return _mm512_inserti32x4(_mm512_inserti32x4(two, get(lane + 4), 2), get(lane + 6), 3);
    };
    const __m512i even = every_other(0), odd = every_other(1);
    first = _mm512_unpacklo_epi64(even, odd);
    second = _mm512_unpackhi_epi64(even, odd);
#elif defined(__AVX2__)
    const __m256i even = _mm256_set_m128i(get(2), get(0)), odd = _mm256_set_m128i(get(3), get(1));
    first = _mm256_unpacklo_epi64(even, odd);
    second = _mm256_unpackhi_epi64(even, odd);
#elif defined(__SSE2__)
    first = _mm_unpacklo_epi64(get(0), get(1));
    second = _mm_unpackhi_epi64(get(0), get(1));
#elif defined(__aarch64__)
    const uint64x2_t even = vld1q_u64(rows[0] + offset), odd = vld1q_u64(rows[1] + offset);
    first = vzip1q_u64(even, odd);
    second = vzip2q_u64(even, odd);
#endif
  }
}

}  // namespace forkscan::generic
