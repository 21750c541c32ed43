// A board in four words. This needs no xsimd, so that code outside the kernels can hold one.
#pragma once

namespace forkscan::generic {

template <class Boards>
struct Pieces;

// Each of the last three words holds the types of piece that its name lists.
template <class Boards>
struct PackedPieces {
  Boards white, rqk, nbq, pbk;

  [[nodiscard]] static PackedPieces from(const Pieces<Boards>& board) noexcept {
    return {board.white, board.rooks | board.queens | board.kings, board.knights | board.bishops | board.queens,
            board.pawns | board.bishops | board.kings};
  }
  [[nodiscard]] Pieces<Boards> unpacked() const noexcept {
    return {.occupied = rqk | nbq | pbk,
            .white = white,
            .pawns = pbk & ~(rqk | nbq),
            .knights = nbq & ~(rqk | pbk),
            .bishops = nbq & pbk,
            .rooks = rqk & ~(nbq | pbk),
            .queens = rqk & nbq,
            .kings = rqk & pbk};
  }
};

}  // namespace forkscan::generic
