// Writing memory that is far larger than the caches. Ordinary stores would first read all of it, and push out what is
// still needed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace forkscan {

// `to` is a row of a table that begins on a multiple of 16 bytes, and whose rows are as long as `from`.
inline void copy_past_cache(std::span<const std::int32_t> from, std::int32_t* to) {
#ifdef __x86_64__
  if (from.size_bytes() % sizeof(__m128i) == 0) {
    const auto* const vectors = reinterpret_cast<const __m128i*>(from.data());
    for (std::size_t at = 0; at < from.size_bytes() / sizeof(__m128i); ++at)
      _mm_stream_si128(reinterpret_cast<__m128i*>(to) + at, _mm_loadu_si128(vectors + at));
    return;
  }
#endif
  std::ranges::copy(from, to);
}

// Before another thread may read them. A mutex does not order such stores.
inline void finish_copies_past_cache() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace forkscan
