// The few vector operations that finding matches needs, with AVX2 and for any CPU. Both give the same answers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/cpu.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace forkscan {

// A bit for each of 64 bytes, with the first byte's lowest.
using ByteMask = std::uint64_t;
inline constexpr std::size_t mask_width = 64;
constexpr std::size_t masks_for(std::size_t bytes) { return (bytes + mask_width - 1) / mask_width; }

struct PortableVectors {
  static ByteMask equal_bytes(const std::byte* one, const std::byte* other) {
    using Vector [[gnu::vector_size(16)]] = std::uint8_t;
    // Each byte keeps a bit of its own, and the product adds all eight up in its top byte.
    constexpr std::uint64_t own_bits = 0x8040'2010'0804'0201, add_bytes = 0x0101'0101'0101'0101;
    ByteMask mask = 0;
    for (std::size_t at = 0; at < mask_width; at += sizeof(Vector)) {
      Vector ones, others;
      std::memcpy(&ones, one + at, sizeof ones);
      std::memcpy(&others, other + at, sizeof others);
      const auto equal = ones == others;
      std::uint64_t halves[2];
      std::memcpy(halves, &equal, sizeof halves);
      for (std::size_t half = 0; half < 2; ++half)
        mask |= (halves[half] & own_bits) * add_bytes >> 56 << (at + 8 * half);
    }
    return mask;
  }

  // Any number for an empty mask. With std::countr_zero, GCC would branch on that case.
  static std::size_t first_of(ByteMask mask) { return std::countr_zero(mask | ByteMask{1} << 63); }

  static void widen_eight(const std::byte* bytes, std::uint16_t* out) {
    std::uint8_t narrow[8];
    std::memcpy(narrow, bytes, sizeof narrow);
    std::ranges::copy(narrow, out);
  }
};

#ifdef __x86_64__
struct Avx2Vectors {
  [[FORKSCAN_BIT_INSTRUCTIONS]] static ByteMask equal_bytes(const std::byte* one, const std::byte* other) {
    ByteMask mask = 0;
    for (std::size_t at = 0; at < mask_width; at += sizeof(__m256i)) {
      const __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(one + at)),
                                              _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(other + at)));
      mask |= ByteMask{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal))} << at;
    }
    return mask;
  }

  [[FORKSCAN_BIT_INSTRUCTIONS]] static std::size_t first_of(ByteMask mask) { return _tzcnt_u64(mask); }

  [[FORKSCAN_BIT_INSTRUCTIONS]] static void widen_eight(const std::byte* bytes, std::uint16_t* out) {
    _mm_storeu_si128(reinterpret_cast<__m128i_u*>(out), _mm_cvtepu8_epi16(_mm_loadu_si64(bytes)));
  }
};
#endif

// As tuned_to_cpu(), and passes `work` the operations that suit its copy.
template <class Work>
auto with_vectors([[maybe_unused]] Tuning tuning, const Work& work) {
#ifdef __x86_64__
  if (tuning == Tuning::this_cpu && has_bit_instructions)
    return with_bit_instructions([&] { return work(Avx2Vectors()); });
#endif
  return on_any_cpu([&] { return work(PortableVectors()); });
}

}  // namespace forkscan
