// Turns a stack of bitboards for each lane into one list of squares.
#pragma once

#include "generic/lists.hpp"
#include "generic/where.hpp"

namespace forkscan::generic {

template <class Boards, int Count>
struct alignas(64) SquareSets {
  static_assert(Count <= 64);
  Bitboard words[Count * lanes<Boards>];

  Bitboard& at(int set, std::size_t lane) noexcept { return words[set * lanes<Boards> + lane]; }
  void put(int set, Boards squares) noexcept { store_lanes(&at(set, 0), squares); }
  [[nodiscard]] Boards get(int set) const noexcept { return load_lanes<Boards>(&words[set * lanes<Boards>]); }
  void add(int set, Boards squares) noexcept { put(set, get(set) | squares); }

  // Calls `visit(lane, set, squares)` for the sets that are not empty, lane by lane. One loop runs over all lanes, as
  // a short loop for each would mispredict.
  template <class Visit>
  void for_each_filled(Visit visit) const noexcept {
    Boards in_use(0);  // Bit n: set n is not empty.
#pragma GCC unroll 64
    for (int set = 0; set < Count; ++set) in_use = filled(get(set)).add(in_use, Boards(Bitboard{1} << set));
    alignas(64) Bitboard filled_in[lanes<Boards>];
    store_lanes(filled_in, in_use);

    std::uint16_t numbers[Count * lanes<Boards> + 8];
    std::uint16_t* end = numbers;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < lanes<Boards>; ++lane)
      end += list_dense<Boards, Count, lanes<Boards>>(filled_in[lane], lane, end);
    for (const std::uint16_t* number = numbers; number != end; ++number)
      visit(*number % lanes<Boards>, *number / lanes<Boards>, words[*number]);
  }
};

// A row to which nothing was written, and whose end is still 0, ends where the one before it does.
template <class Boards>
void end_empty_rows(std::uint32_t* ends, std::size_t count) noexcept {
  std::uint32_t end = 0;
  for (std::size_t row = 0; row < count; ++row) ends[row] = end = ends[row] > end ? ends[row] : end;
}

}  // namespace forkscan::generic
