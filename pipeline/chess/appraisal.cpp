#include "chess/appraisal.hpp"

#include <algorithm>

namespace forkscan {

Appraisal::Appraisal(const Position& before, Move move)
    : after_(after(before, move)),
      square_(landing_of(before, move)),
      direct_(attacks(piece(), before.turn, square_, after_.occupied()) & after_[after_.turn]) {
  const Bitboard sliders = after_[Piece::bishop] | after_[Piece::rook] | after_[Piece::queen];
  for (const Square slider : SquaresOf(sliders & after_[before.turn] & ~bit(square_))) {
    const auto seen = [&](const Board& board) {
      return attacks(piece_on(after_, slider), before.turn, slider, board.occupied());
    };
    const Bitboard fresh = seen(after_) & ~seen(before) & after_[after_.turn];
    discovered_ |= fresh;
    if (fresh != 0) discovering_sliders_ |= bit(slider);
  }
}

int Appraisal::worth(Square target) const {
  const Piece prey = piece_on(after_, target);
  const Bitboard around = attackers(after_, target, after_.occupied());
  if (prey == Piece::king || (around & after_[after_.turn]) == 0) return value_of(prey);
  // A move opens one line to a slider, but for en passant, so one that sees a discovered target has discovered it.
  int best = 0;
  for (const Square hunter :
       SquaresOf(around & (bit(square_) | (contains(discovered_, target) ? discovering_sliders_ : 0))))
    best = std::max(best, value_of(prey) - value_of(piece_on(after_, hunter)));
  return best;
}

Bitboard Appraisal::guards() const {
  const Bitboard around = attackers(after_, square_, after_.occupied());
  const bool defended = (around & after_[!after_.turn]) != 0;
  Bitboard found = 0;
  for (const Square taker : SquaresOf(around & after_[after_.turn]))
    if ((!defended || value_of(piece_on(after_, taker)) <= value_of(piece())) &&
        leaves_king_safe(after_, Move(taker, square_)))
      found |= bit(taker);
  if (after_.en_passant != no_square)
    for (const Square taker : SquaresOf(pieces_of(after_, after_.turn, Piece::pawn)))
      if (is_legal(after_, Move(taker, after_.en_passant))) found |= bit(taker);
  return found;
}

std::optional<Position> with_turn(const Position& position, Color color) {
  if (color == position.turn) return position;
  if (in_check(position)) return std::nullopt;
  Position passed = position;
  pass(passed);
  return passed;
}

}  // namespace forkscan
