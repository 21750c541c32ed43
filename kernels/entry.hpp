// What each file in isa/ exports. The kernels work on the first `count` boards of one tile; the rest of the
// last vector must hold empty boards.
#pragma once

#include <cstddef>
#include <cstring>

#include "forkscan/internal/tile.hpp"
#include "search/slots.hpp"

namespace forkscan::internal {

// Rows of a tile, laid end to end: row i ends at values[ends[i]].
template <class T>
struct TileRows {
  T* values;
  std::uint32_t* ends;
};

// A Tactic, together with the row of the tile that it belongs to.
struct TileTactic {
  Color color;
  Square origin, square;
  Piece piece;
  std::uint16_t flags;
  std::uint8_t gain;
  std::uint8_t row;
  Bitboard targets;

  // The common fields lie at the same offsets, so this is one copy. With std::bit_cast, GCC splits it up.
  // The ISA files must not call this, since it is no template.
  operator Tactic() const noexcept {
    Tactic tactic;
    std::memcpy(&tactic, this, sizeof tactic);
    return tactic;
  }
};

static_assert(sizeof(TileTactic) == sizeof(Tactic) && offsetof(TileTactic, color) == offsetof(Tactic, color) &&
              offsetof(TileTactic, origin) == offsetof(Tactic, origin) &&
              offsetof(TileTactic, square) == offsetof(Tactic, square) &&
              offsetof(TileTactic, piece) == offsetof(Tactic, piece) &&
              offsetof(TileTactic, flags) == offsetof(Tactic, flags) &&
              offsetof(TileTactic, gain) == offsetof(Tactic, gain) &&
              offsetof(TileTactic, targets) == offsetof(Tactic, targets));

// A board that has no tile, in the words that a tile would hold of it.
struct LoneBoard {
  Bitboard by_color[2], by_piece[6], castling, en_passant, movers;
};

// Black's view swaps the two colours' halves and flips the ranks. The ISA files may call this only in a constant.
constexpr Views<std::uint16_t> both_views(std::uint16_t white) noexcept {
  constexpr unsigned half = forks_size / 2;
  return {white, static_cast<std::uint16_t>((white < half ? white + half : white - half) ^ 56U)};
}

// To spare a branch, the kernels may write this many values past the end of a list.
inline constexpr std::size_t overshoot = 8;

// When this internal flag is `required`, tactics() lists every move that has a target whose worth is above 0.
inline constexpr unsigned worthy_target = 1U << 15;

struct Kernels {
  void (*planes)(const BoardTile&, std::size_t count, PlaneTile& out) noexcept;
  // Lists the moves that have all the `required` flags. `out` has room for max_tactics a board, and the overshoot.
  void (*tactics)(const BoardTile&, std::size_t count, unsigned required, TileRows<TileTactic> out) noexcept;
  // Does what tactics() does for one of the Levels, and lists the indices of the `forks` feature set in White's view.
  // `indices` has room for max_fork_indices a board, and the overshoot.
  void (*forks)(const BoardTile&, std::size_t count, unsigned required, TileRows<TileTactic> tactics,
                TileRows<std::uint16_t> indices) noexcept;
  // Runs the searches in the first `count` slots until some have their answer. Returns those, a bit for each slot.
  std::uint32_t (*search)(SearchSlots&, std::size_t count) noexcept;

  // These serve engine.hpp, and return the end of their list. No board comes so near to max_tactics or
  // max_fork_indices that the overshoot would not fit: only four squares give a queen 27 moves, and no move ends on
  // its own king.
  Tactic* (*lone_tactics)(const LoneBoard&, unsigned required, Tactic* out) noexcept;
  Tactic* (*lone_winning_moves)(const LoneBoard&, Tactic* out) noexcept;
  Views<std::uint16_t>* (*lone_forks)(const LoneBoard&, Views<std::uint16_t>* out) noexcept;
};

extern const Kernels scalar_kernels, sse2_kernels, avx2_kernels, avx512_kernels, neon_kernels;

}  // namespace forkscan::internal
