// From sets and vectors to lists in memory, and back. Like lanes.hpp, this is spelled out for each instruction set.
#pragma once

#include "generic/lanes.hpp"

namespace forkscan::generic {

// Writes `number(square)` for each of `squares`, and returns their count. Most sets are small, and writing
// `Blind` numbers whether or not there are so many is cheaper than a mispredicted branch.
template <class Boards, int Blind, class Entry, class Number>
std::size_t list_squares_as(Bitboard squares, Number number, Entry* out) noexcept {
#if defined(__BMI__) && defined(__POPCNT__)
  const std::size_t count = __builtin_popcountll(squares);
  const auto write_blind = [&](Bitboard left) {
    for (int blind = 0; blind < Blind; ++blind, left &= left - 1) *out++ = number(_tzcnt_u64(left));
    return left;
  };
  squares = write_blind(squares);
  while (squares != 0) [[unlikely]]
    squares = write_blind(squares);
#else
  std::size_t count = 0;
  do {
    for (int blind = 0; blind < Blind; ++blind, squares &= squares - 1) {
      out[count] = number(__builtin_ctzll(squares | Bitboard{1} << 63));
      count += squares != 0 ? 1 : 0;
    }
  } while (squares != 0);
#endif
  return count;
}

// Writes `base` plus each of `squares`.
template <class Boards, int Blind, class Number>
std::size_t list_squares(Bitboard squares, Bitboard base, Number* out) noexcept {
  const auto number = [base](Bitboard square) { return static_cast<Number>(base + square); };
  return list_squares_as<Boards, Blind>(squares, number, out);
}

// For each byte, the places of its bits from the lowest on, times `Stride`.
template <int Stride>
struct BitPlaces {
  alignas(16) std::uint16_t of[256][8];
  std::uint8_t counts[256];
};

template <int Stride>
inline constexpr BitPlaces<Stride> bit_places = [] {
  BitPlaces<Stride> places{};
  for (int byte = 0; byte < 256; ++byte)
    for (int bit = 0; bit < 8; ++bit)
      if ((byte >> bit & 1) != 0) places.of[byte][places.counts[byte]++] = Stride * bit;
  return places;
}();

// Like list_squares(), for a set in which many of the low `Bits` bits are on, and with each multiplied by `Stride`.
// It takes a byte at a time, without a branch, and may overwrite eight numbers beyond the end.
template <class Boards, int Bits, int Stride>
std::size_t list_dense(Bitboard set, unsigned base, std::uint16_t* out) noexcept {
  using Eight = std::uint16_t __attribute__((vector_size(16)));
  std::size_t count = 0;
#pragma GCC unroll 8
  for (int first = 0; first < Bits; first += 8) {
    const auto byte = static_cast<std::uint8_t>(set >> first);
    Eight numbers;
    __builtin_memcpy(&numbers, bit_places<Stride>.of[byte], sizeof numbers);
    numbers += static_cast<std::uint16_t>(base + Stride * first);
    __builtin_memcpy(out + count, &numbers, sizeof numbers);
    count += bit_places<Stride>.counts[byte];
  }
  return count;
}

// Writes a record of two words for each lane that has a bit in `chosen`, and returns their end. It may overwrite a
// record for each lane.
template <class Boards, class Record>
Record* list_pairs(unsigned chosen, Boards first, Boards second, Record* out) noexcept {
  static_assert(sizeof(Record) == 2 * sizeof(Bitboard));
#ifdef __AVX512F__
  const __m512i firsts = _mm512_mask_compress_epi64(first, chosen, first);
  const __m512i seconds = _mm512_mask_compress_epi64(second, chosen, second);
  _mm512_storeu_si512(out, _mm512_permutex2var_epi64(firsts, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), seconds));
  _mm512_storeu_si512(out + 4,
                      _mm512_permutex2var_epi64(firsts, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), seconds));
  return out + __builtin_popcount(chosen);
#else
  Bitboard firsts[lanes<Boards>], seconds[lanes<Boards>];
  store_lanes(firsts, first);
  store_lanes(seconds, second);
  for (std::size_t lane = 0; lane < lanes<Boards>; ++lane) {
    const Bitboard pair[2] = {firsts[lane], seconds[lane]};
    __builtin_memcpy(out, pair, sizeof pair);
    out += chosen >> lane & 1;
  }
  return out;
#endif
}

// How many neighbouring words a Picker can choose from.
template <class Boards>
inline constexpr std::size_t window = lanes<Boards> == 8 ? 16 : 64;

// Gives each lane the one of some words that its place names. With AVX-512 that is one permute of the whole window, and
// a place beyond it gives some word within. Gather instructions would be slower, on some CPUs many times.
template <class Boards>
class Picker {
 public:
#ifdef __AVX512F__
  explicit Picker(Boards places) noexcept : places_(places) {}
  Boards operator()(const Bitboard* words) const noexcept {
    return _mm512_permutex2var_epi64(load_lanes<Boards>(words), places_, load_lanes<Boards>(words + 8));
  }

 private:
  Boards places_;
#else
  explicit Picker(Boards places) noexcept { store_lanes(places_, places); }
  Boards operator()(const Bitboard* words) const noexcept {
    return lane_by_lane<Boards>([&](std::size_t lane) { return words[places_[lane]]; });
  }

 private:
  Bitboard places_[lanes<Boards>];
#endif
};

}  // namespace forkscan::generic
