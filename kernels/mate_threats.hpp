// Internal: double attacks on a piece and a square. Such a move is SAFE, gives no check, attacks a target of some worth
// and threatens mate in one.
#pragma once

#include "forkscan/batch.hpp"

namespace forkscan {

// All the fields but `mating_squares` mean what they do in a Tactic.
struct MateThreat {
  Color color;
  Square origin, square;
  Piece piece;
  Bitboard targets;
  Bitboard mating_squares;  // Where the mating moves land.

  friend auto operator<=>(const MateThreat&, const MateThreat&) = default;
};

// Replaces `out`. A row has White's and then Black's, by origin and square; a queen comes before a knight, and castling
// comes last, kingside first.
void find_mate_threats(const Batch& batch, Isa isa, Ragged<MateThreat>& out);

}  // namespace forkscan
