// What the move generator must know about a vector of boards: pins, checks, attacks and discoveries.
#pragma once

#include "generic/pieces.hpp"

namespace forkscan::generic {

// Sets of pieces hold both colours, unless they are indexed by side.
template <class Boards>
struct Survey {
  Pieces<Boards> board;
  Pieces<Boards> seen[8];  // What look() gives in each direction.
  // These are indexed by Step::line. A check giver is a discoverer that uncovers an attack on the enemy king.
  Boards pinned[4], discoverers[4], check_givers[4];
  SquareCounts<Boards> attackers[2];
  Boards checkers = Boards(0);
  Boards evasions = Boards(0);  // Where a piece other than the king can answer the check.

  explicit Survey(const Pieces<Boards>& pieces) noexcept : board(pieces) {
    for_each_line<Boards>([&]<class D>(D direction) {
      using Back = D::Back;
      seen[D::index] = look<D>(board);
      seen[Back::index] = look<Back>(board);
      pinned[D::line] = discoverers[D::line] = check_givers[D::line] = Boards(0);
      follow(direction);
      follow(Back());
    });
    checkers = total(checkers);
    for_each_side([&]<class Us>(Us us) {
      using Them = Us::Other;
      const Boards own = board.of(us), enemy_king = board.of(Them()) & board.kings;
      SquareCounts<Boards>& counts = attackers[Us::index];
      counts = merge(total(counts), merge(count_pawn_attacks<Us>(own & board.pawns), count_jumps(own & board.knights)));
      counts.add(king_attacks(own & board.kings));
      checkers |= own & ((board.pawns & pawn_attacks<Them>(enemy_king)) | (board.knights & knight_attacks(enemy_king)));
    });
    evasions = if_none(without_lowest(checkers), total(evasions) | checkers);
  }

  template <class D>
  [[nodiscard]] const Pieces<Boards>& ahead(D /*direction*/) const noexcept {
    return seen[D::index];
  }
  template <class D>
  [[nodiscard]] const Pieces<Boards>& behind(D /*direction*/) const noexcept {
    return seen[D::Back::index];
  }
  // The pieces that block a slider of their own colour, which looks in this direction.
  template <class D>
  [[nodiscard]] Boards backed(D direction) const noexcept {
    return behind(direction).sliders(direction) & facing_friend(board, behind(direction));
  }
  // The pieces that block an enemy slider, which looks in this direction.
  template <class D>
  [[nodiscard]] Boards pressed(D direction) const noexcept {
    return behind(direction).sliders(direction) & facing_foe(board, behind(direction));
  }

 private:
  template <class D>
  void follow(D direction) noexcept {
    const Pieces<Boards>&front = ahead(direction), &back = behind(direction);
    const Boards uncovering = backed(direction) & facing_foe(board, front);
    add_intersection(pinned[D::line], pressed(direction) & facing_friend(board, front), front.kings);
    discoverers[D::line] |= uncovering;
    add_intersection(check_givers[D::line], uncovering, front.kings);
    add_intersection(checkers, board.sliders(direction) & facing_foe(board, front), front.kings);
    evasions |= ~board.occupied & back.sliders(direction) & front.kings & (back.white ^ front.white);
    for_each_side([&]<class Us>(Us us) { attackers[Us::index].add(back.of(us) & back.sliders(direction)); });
  }
};

// A knight's jump leaves every line, so for leaving_line() one jump stands for all.
using AnyJump = Step<1, 2>;

// The pieces in `by_line` that step D takes off their line.
template <class D, class Boards>
Boards leaving_line(D /*step*/, const Boards (&by_line)[4]) noexcept {
  Boards pieces(0);
  for (int line = 0; line < 4; ++line)
    if (line != D::line) pieces |= by_line[line];
  return pieces;
}

// FourLines has all the lines in the first word.
template <class D, class Boards>
FourLines<Boards> leaving_line(D /*step*/, const FourLines<Boards> (&by_line)[4]) noexcept {
  if constexpr (D::line >= FourJumps::line) return total(by_line[0]);
  const FourLines<Boards> crossing = shuffled<1, 0, 3, 2>(by_line[0]);
  return crossing | shuffled<2, 3, 0, 1>(crossing | by_line[0]);
}

}  // namespace forkscan::generic
