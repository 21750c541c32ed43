// Takes one move out of each lane's choices. Among the favourite targets it picks the dearest victim, and then the
// cheapest piece that can go there.
#pragma once

#include "generic/search/choices.hpp"

namespace forkscan::generic {

// Those of `squares` that are `preferred`, or all of them if none is.
template <class Boards>
Boards prefer(Boards squares, Boards preferred) noexcept {
  return overlap(squares, preferred).intersect(squares, preferred);
}

// The whole line through `king` that `target` is on, if there is one. A pinned piece may move only along it.
template <class Boards>
Boards line_through(Boards king, Boards target) noexcept {
  Boards found(0);
  for_each_line([&]<class D>(D) {
    const Boards line = slide<D>(king, Boards(0)) | facing<D>(king, Boards(0));
    found |= if_any(line & target, line);
  });
  return found;
}

// The pieces whose legal move to `target` is worth trying.
template <class Boards>
Boards find_origins(const Pieces<Boards>& board, const Choices<Boards>& choices, Boards target) noexcept {
  const Boards own = board.of(Mover()), king = own & board.kings, enemy_king = board.kings ^ king;
  Boards diagonal(0), straight(0);
  for_each_direction([&]<class D>(D) { (D::diagonal ? diagonal : straight) |= slide<D>(target, board.occupied); });
  const Boards diagonal_sliders = board.bishops | board.queens, straight_sliders = board.rooks | board.queens;
  const Boards jumps = knight_attacks(target);

  const Boards attackers = (diagonal & diagonal_sliders) | (straight & straight_sliders) | (jumps & board.knights) |
                           (pawn_attacks<Waiter>(target & board.occupied) & board.pawns);
  const Boards trail = shift<Waiter::Push>(target & choices.pushes);
  const Boards pusher = trail | shift<Waiter::Push>(trail & ~board.occupied);
  Boards origins = own & overlap(target, choices.landings).add(pusher, attackers);
  if (any_lane(origins & choices.pinned)) origins &= ~choices.pinned | line_through(king, target);
  // A target among the own pieces is a rook to castle with.
  origins = overlap(target, choices.king_steps | own).add(origins, king);
  origins = overlap(target, choices.en_passant & ~own).add(origins, choices.en_passant & own);

  Boards checking = overlap(target, pawn_attacks<Waiter>(enemy_king) | Boards(end_ranks)).only(board.pawns);
  checking = overlap(jumps, enemy_king).add(checking, board.knights);
  checking = overlap(diagonal, enemy_king).add(checking, diagonal_sliders);
  checking = overlap(straight, enemy_king).add(checking, straight_sliders);
  // A move that neither checks nor is promising cannot succeed, and is dropped. The targets err on the side of too
  // many, so that may leave no origin. Then all are kept, because the lane must make some move.
  return prefer(origins, overlap(target, choices.promising).add(checking | choices.promising, origins));
}

template <class Boards>
NodeMove<Boards> take_next_move(const Pieces<Boards>& board, Choices<Boards>& choices) noexcept {
  const Favourites<Boards>& favourites = choices.favourites;
  Boards target =
      prefer(prefer(prefer(choices.targets, favourites.safe_checks), favourites.profitable), favourites.sound);
  target = prefer(prefer(target, board.queens), board.rooks);
  target = lowest(prefer(prefer(target, board.minors()), board.pawns));

  const Boards origins = find_origins(board, choices, target) & ~choices.tried;
  Boards from = prefer(prefer(origins, board.pawns), board.minors());
  from = lowest(prefer(prefer(from, board.rooks), board.queens));

  const Boards others = origins ^ from;
  choices.tried = if_any(others, choices.tried | from);
  choices.targets ^= if_none(others, target);
  // A pawn whose target is beside it takes en passant, and lands a step further.
  const Boards sideways = target & beside(from & board.pawns);
  return {from, (target ^ sideways) | shift<Mover::Push>(sideways)};
}

}  // namespace forkscan::generic
