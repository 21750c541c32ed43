// Internal: the memory layout that the kernels read and write. It may change in any release.
#pragma once

#include "forkscan/chess.hpp"

namespace forkscan::internal {

// Columns are cut into tiles, so that all of a board's words lie within a few pages and do not compete for
// the same cache sets. Plain arrays, because the ISA files may not instantiate standard containers.
inline constexpr std::size_t tile_size = 64;

struct alignas(64) BoardTile {
  Bitboard by_color[2][tile_size];
  Bitboard by_piece[6][tile_size];
  Bitboard castling[tile_size];
  Bitboard en_passant[tile_size];
  Bitboard movers[tile_size];  // The pieces of the side to move.
};

// The planes of eight boards lie together, so that the kernels write memory in order.
inline constexpr std::size_t block_size = 8;

struct alignas(64) PlaneTile {
  Bitboard blocks[tile_size / block_size][2][plane_count][block_size];
};

}  // namespace forkscan::internal
