// Castling, by the rules of Chess960, which include the standard ones. It is written as the king taking its own rook.
#pragma once

#include "generic/pieces.hpp"

namespace forkscan::generic {

// Both squares, which lie on one rank, and all between them.
template <class Boards>
Boards span(Boards a, Boards b) noexcept {
  const Boards both = a | b, low = lowest(both), high = both ^ low;
  return both | if_any(high, high - low);
}

template <class Boards>
struct Wings {
  Boards kingside, queenside;
};

// The rooks among `rights` that Us may castle with now. The other side attacks `guarded`.
template <class Us, class Boards>
Wings<Boards> castling_rooks(Us us, const Pieces<Boards>& board, Boards rights, Boards guarded) noexcept {
  const auto home = [](int file) { return Boards(Us::home_rank & file_a << file); };
  const Boards king = board.of(us) & board.kings, west_of_king = king - Boards(1);
  const Boards rooks = rights & Boards(Us::home_rank);
  const auto legal = [&](Boards rook, Boards king_to, Boards rook_to) {
    const Boards walk = span(king, king_to);
    const Boards in_the_way = (walk | span(rook, rook_to)) & board.occupied & ~(king | rook);
    return if_none(in_the_way | (walk & guarded), rook);
  };
  // In Chess960 a rook on the b-file may be all that shields the c-file from an enemy in the corner.
  const Boards shielding = (home(0) & board.of(typename Us::Other()) & (board.rooks | board.queens)) << 1;
  return {legal(rooks & ~west_of_king, home(6), home(5)), legal(rooks & west_of_king & ~shielding, home(2), home(3))};
}

}  // namespace forkscan::generic
