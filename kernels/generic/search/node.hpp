// A position in a search, and the step to the next one.
#pragma once

#include "generic/pieces.hpp"
#include "generic/where.hpp"

namespace forkscan::generic {

// The board is turned over after every move, so that Black is to move in all lanes. Black rather than White, since its
// lowest squares are those farthest ahead, and trying those first makes for smaller trees.
using Mover = Black;
using Waiter = White;

template <class Boards>
struct Node {
  PackedPieces<Boards> pieces;
  Boards passed;  // The square that a pawn has just passed, if one of the mover's stands ready to take it there.
};

// Gives the turn to the other side.
template <class Boards>
PackedPieces<Boards> turned_over(const PackedPieces<Boards>& pieces) noexcept {
  const Boards black = (pieces.rqk | pieces.nbq | pieces.pbk) & ~pieces.white;
  return {flip_ranks(black), flip_ranks(pieces.rqk), flip_ranks(pieces.nbq), flip_ranks(pieces.pbk)};
}

// In castling, the king takes its own rook.
template <class Boards>
struct NodeMove {
  Boards from, to;
};

// Where the rook lands if `move` castles.
template <class Boards>
Boards castled_rook(NodeMove<Boards> move) noexcept {
  constexpr Bitboard d8 = Mover::home_rank & file_a << 3, f8 = Mover::home_rank & file_a << 5;
  const Boards west = move.to & (move.from - Boards(1));
  return if_any(west, Boards(d8)) | if_none(west, Boards(f8));
}

template <class Boards>
struct Successor {
  Node<Boards> node;
  Boards won;  // The value of what the move captures, and what it gains by promoting.
};

// Pawns become knights in the lanes where `to_knight` has a bit, and queens in the others.
template <class Boards>
Successor<Boards> make_move(PackedPieces<Boards> pieces, NodeMove<Boards> move, Boards to_knight) noexcept {
  const Pieces<Boards> board = pieces.unpacked();
  const auto [from, to] = move;
  const Boards pawn = from & board.pawns, trail = shift<Waiter::Push>(to);
  const Boards taken = (to & board.white) | if_none(to & board.occupied, trail & beside(pawn));
  const Boards promoted = if_any(pawn, to & Boards(end_ranks)), new_queen = if_none(to_knight, promoted);

  const auto moved = [&](Boards set) { return overlap(set, from).add(set & ~(from | to | taken), to); };
  pieces = {board.white ^ taken, moved(pieces.rqk) | new_queen, moved(pieces.nbq) | promoted,
            moved(pieces.pbk) & ~promoted};
  if (const Boards castled = to & board.of(Mover()); any_lane(castled)) {
    const Boards rook = if_any(castled, castled_rook(move));
    const Boards king = (rook << 1 | rook >> 1) & Boards(file_a << 2 | file_a << 6);
    pieces.rqk = (pieces.rqk ^ castled) | king | rook;
    pieces.pbk = (pieces.pbk ^ castled) | king;
  }

  const Boards passed = if_any(beside(to) & board.white & board.pawns, trail & shift<Mover::Push>(pawn));
  Boards won = overlap(taken, board.pawns).only(Boards(1));
  won = overlap(taken, board.minors()).add(won, Boards(3));
  won = overlap(taken, board.rooks).add(won, Boards(5));
  won = overlap(taken, board.queens).add(won, Boards(9));
  won += if_any(promoted, Boards(3 - 1)) + if_any(new_queen, Boards(9 - 3));
  return {{turned_over(pieces), flip_ranks(passed)}, won};
}

}  // namespace forkscan::generic
