// A vector of boards, and what each of their squares sees along a line.
#pragma once

#include "forkscan/internal/tile.hpp"
#include "generic/geometry.hpp"
#include "generic/packed_pieces.hpp"

namespace forkscan::generic {

template <class Boards>
struct Pieces {
  Boards occupied, white, pawns, knights, bishops, rooks, queens, kings;

  template <class Us>
  [[nodiscard]] Boards of(Us /*side*/) const noexcept {
    if constexpr (Us::index == 0) return white;
    else return occupied & ~white;
  }
  [[nodiscard]] Boards minors() const noexcept { return knights | bishops; }
  // The bishops or the rooks, whichever move in direction D.
  template <class D>
  [[nodiscard]] Boards lesser_sliders(D direction) const noexcept {
    return if_diagonal(direction, bishops, rooks);
  }
  template <class D>
  [[nodiscard]] Boards sliders(D direction) const noexcept {
    return materialize_value(lesser_sliders(direction) | queens);
  }
};

// `take` gives a vector from one of the columns of a BoardTile, or from one of the words of a LoneBoard.
template <class Boards, class Tile, class Take>
Pieces<Boards> pieces_from(const Tile& tile, Take take) noexcept {
  const auto piece = [&](int type) { return take(tile.by_piece[type]); };
  const Boards white = take(tile.by_color[0]);
  return {white | take(tile.by_color[1]), white, piece(0), piece(1), piece(2), piece(3), piece(4), piece(5)};
}

template <class Boards>
auto take_rows(std::size_t first) noexcept {
  return [first](const Bitboard* column) { return load_lanes<Boards>(column + first); };
}

template <class Boards>
Pieces<Boards> load_pieces(const internal::BoardTile& tile, std::size_t row) noexcept {
  return pieces_from<Boards>(tile, take_rows<Boards>(row));
}

// Asks for one vector's share of the tile that follows, if there is one. The CPU does not foresee reads that jump from
// column to column.
template <class Boards>
void prefetch_next_tile(const internal::BoardTile& tile, std::size_t row) noexcept {
  constexpr std::size_t bytes_per_row = sizeof tile / internal::tile_size;
  const char* const share = reinterpret_cast<const char*>(&tile + 1) + bytes_per_row * row;
  for (std::size_t byte = 0; byte < bytes_per_row * lanes<Boards>; byte += 64) __builtin_prefetch(share + byte);
}

// The board as seen in direction D: every square takes on the nearest piece that way. Looking north:
//
//   . r . .         . . . .
//   . . . N         . r . .
//   . P . .   =>    . r . N
//   . . . .         . P . N
//
// Four fills carry all twelve kinds of piece.
template <class D, class Boards>
Pieces<Boards> look(const Pieces<Boards>& board) noexcept {
  const auto seen = [&](Boards pieces) { return facing<D>(pieces, board.occupied); };
  const auto packed = PackedPieces<Boards>::from(board);
  const Boards rqk = seen(packed.rqk), nbq = seen(packed.nbq), pbk = seen(packed.pbk);
  return PackedPieces<Boards>{seen(packed.white), rqk, nbq, pbk}.unpacked();
}

// Pieces, of either colour, that see one of the other colour.
template <class Boards>
Boards facing_foe(const Pieces<Boards>& board, const Pieces<Boards>& seen) noexcept {
  return board.occupied & seen.occupied & (board.white ^ seen.white);
}

template <class Boards>
Boards facing_friend(const Pieces<Boards>& board, const Pieces<Boards>& seen) noexcept {
  return board.occupied & seen.occupied & ~(board.white ^ seen.white);
}

// All that `side` attacks. Its pawns move down the board in the lanes where `black` is set.
template <class Boards>
Boards attacks_of(Boards side, Boards black, const Pieces<Boards>& board) noexcept {
  Boards attacks = forward(beside(side & board.pawns), black) | knight_attacks(side & board.knights) |
                   king_attacks(side & board.kings);
  for_each_direction([&]<class D>(D ahead) { attacks |= slide<D>(side & board.sliders(ahead), board.occupied); });
  return attacks;
}

// The pawns of `side` that may legally take en passant on `passed`. Two pawns leave their squares at once, which
// no pin describes, so this makes each capture and looks for a check. It is rarely needed, and so kept out of line.
template <class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN Boards en_passant_takers(const Pieces<Boards>& board, Boards side, Boards black,
                                                            Boards passed) noexcept {
  const Boards victim = forward(passed, ~black);
  Boards waiting = beside(victim) & side & board.pawns, legal(0);
  for (int capture = 0; capture < 2; ++capture) {
    const Boards taker = lowest(waiting);
    Pieces<Boards> after = board;
    after.occupied = (board.occupied & ~(taker | victim)) | passed;
    legal |= if_none(side & board.kings & attacks_of(board.occupied & ~(side | victim), ~black, after), taker);
    waiting ^= taker;
  }
  return legal;
}

}  // namespace forkscan::generic
