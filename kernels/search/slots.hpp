// The memory of the searches that run side by side. generic/search/ advances them, a slot to a lane.
#pragma once

#include "forkscan/chess.hpp"

namespace forkscan::internal {

// A few vectors' worth, so that the CPU can work on one vector while it waits for another.
inline constexpr std::size_t search_slots = 16;
inline constexpr int most_plies = 8;

// A ply is named by one bit: bit n stands for the node with n plies left. So the deepest of a set of plies is the
// lowest.
struct alignas(64) SearchSlots {
  // Plain arrays, because the ISA files may not instantiate standard containers.
  using Column = Bitboard[search_slots];

  // The node that each search visits next: see generic::Node.
  Column white, rqk, nbq, pbk, passed;
  Column need;  // What its side to move must win, as a signed number.
  Column ply;
  Column must_move, castling;  // Both are empty below the root.

  Column root;                  // The ply at which the search began.
  Column to_knight;             // The ply, if any, at which pawns become knights.
  Column unfinished;            // The plies of the current line that have moves left to try.
  Column first_from, first_to;  // The root's latest move.

  // Each search's stack: a frame for each ply, and two beyond the root, at which a search ends.
  static constexpr std::size_t frame_words = 16;
  Bitboard frames[search_slots][most_plies + 3][frame_words];
};

}  // namespace forkscan::internal
