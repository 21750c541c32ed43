// An idle attack is a SAFE double attack that is not WINNING. The `forks` set needs no more of one than its piece and
// its square, and most can be told from the views alone, set by set. Only the candidates in doubt are then graded.
//
// A target is worthy if its worth is above 0: it is loose, or dearer than its attacker. WINNING takes two of those.
#pragma once

#include "generic/candidates.hpp"

namespace forkscan::generic {

// Where the piece in view is worthy, for both colours. A weak piece, which is a king or a loose one, always is.
template <class Boards>
struct WorthySights {
  Boards to_queen, to_lesser;  // The bishop or the rook, whichever looks that way.
};

template <class D, class Boards>
WorthySights<Boards> find_worthy_sights(D direction, const Survey<Boards>& survey, Boards weak) noexcept {
  const Pieces<Boards>& ahead = survey.ahead(direction);
  const Boards weak_ahead = facing<D>(weak, survey.board.occupied);
  return {weak_ahead, weak_ahead | if_diagonal(direction, ahead.queens | ahead.rooks, ahead.queens)};
}

// Where a candidate is surely SAFE and has at most one worthy target, unless its origin raises a doubt.
template <class Boards>
struct IdleSquares {
  Boards knight, bishop, rook, queen;
};

template <class Us, class Boards>
IdleSquares<Boards> find_idle_squares(Us /*us*/, const Survey<Boards>& survey, const WorthySights<Boards> (&sights)[8],
                                      Boards weak) noexcept {
  using Them = Us::Other;
  const Pieces<Boards>& board = survey.board;
  const Boards enemy = board.of(Them());
  SliderCounts<Boards> lesser_worthy;
  SquareCounts<Boards> queen_worthy;
  SliderSums<Boards> by_lesser;
  Boards by_queen(0), interfering(0);
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Pieces<Boards>&ahead = survey.ahead(direction), &behind = survey.behind(direction);
    const Boards target = ahead.of(Them());
    lesser_worthy[direction].add(target & sights[D::index].to_lesser);
    queen_worthy.add(target & sights[D::index].to_queen);
    add_intersection(by_lesser[direction], target, ahead.lesser_sliders(direction));
    add_intersection(by_queen, target, ahead.queens);
    if constexpr (D::upward)
      interfering |= target & behind.of(Them()) & (ahead.sliders(direction) | behind.sliders(direction));
  });
  const auto [rook_worthy, bishop_worthy] = total(lesser_worthy);
  const auto [by_rook, by_bishop] = total(by_lesser);
  const Boards by_minor = by_bishop | pawn_attacks<Them>(enemy & board.pawns) | knight_attacks(enemy & board.knights);

  // A capture takes a defender away, and so may a piece that steps between two enemies.
  const Boards harmless = ~(board.occupied | total(interfering));
  // The piece that moves is itself one of the square's attackers, so it takes two for it to be defended.
  const Boards held = survey.attackers[Us::index].twice | ~survey.attackers[Them::index].once;
  const Boards for_minor = harmless & held & ~by_minor;
  return {.knight = for_minor & ~count_jumps(enemy & (weak | board.queens | board.rooks)).twice,
          .bishop = for_minor & ~bishop_worthy.twice,
          .rook = for_minor & ~(by_rook | rook_worthy.twice),
          .queen = for_minor & ~(by_rook | total(by_queen) | total(queen_worthy).twice)};
}

// The pieces whose move in direction D changes what the views show on its destination. A discovery adds a target, and
// so does backing away from one. An enemy slider that presses from behind will attack the new square too.
template <class D, class Boards>
Boards doubtful_movers(D direction, const Survey<Boards>& survey, const WorthySights<Boards>& behind) noexcept {
  const Pieces<Boards>& board = survey.board;
  const Boards backing_away = board.sliders(direction) & facing_foe(board, survey.behind(direction));
  return leaving_line(direction, survey.discoverers) | survey.pressed(direction) |
         (backing_away & blend(board.queens, behind.to_queen, behind.to_lesser));
}

// Takes idle attacks out of the `candidates` for SAFE double attacks, and calls `emit(side, piece, squares)` with them.
// Those are shares of a sum over directions. Pawns and kings make few, and are left to the grading.
template <class Boards, class Emit>
void take_idle_attacks(const Survey<Boards>& survey, MoveSets<Boards>& candidates, Emit emit) noexcept {
  const Pieces<Boards>& board = survey.board;
  const Boards defended = blend(board.white, survey.attackers[White::index].once, survey.attackers[Black::index].once);
  const Boards weak = board.kings | (board.occupied & ~defended);
  WorthySights<Boards> sights[8];
  for_each_direction<Boards>(
      [&]<class D>(D direction) { sights[D::index] = find_worthy_sights(direction, survey, weak); });
  const IdleSquares<Boards> idle[2] = {find_idle_squares(White(), survey, sights, weak),
                                       find_idle_squares(Black(), survey, sights, weak)};

  const auto take = [&]<class Us>(Us us, int step, Piece piece, Boards squares) {
    const int set = sets_per_side * Us::index + step;
    emit(us, piece, candidates.get(set) & squares);
    candidates.put(set, candidates.get(set) & ~squares);
  };
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Pieces<Boards>& mover = survey.behind(direction);
    const Boards clear = ~slide<D>(doubtful_movers(direction, survey, sights[D::Back::index]), board.occupied);
    for_each_side([&]<class Us>(Us us) {
      const IdleSquares<Boards>& to = idle[Us::index];
      take(us, D::index, Piece::queen, clear & mover.queens & to.queen);
      take(us, D::index, Piece::bishop, if_diagonal(direction, clear & mover.bishops & to.bishop, Boards(0)));
      take(us, D::index, Piece::rook, if_diagonal(direction, Boards(0), clear & mover.rooks & to.rook));
    });
  });
  for_each_side([&]<class Us>(Us us) {
    const Boards discovering = board.of(us) & board.knights & leaving_line(AnyJump(), survey.discoverers);
    const Boards squares = idle[Us::index].knight & ~knight_attacks(discovering);
    for_each_jump<Boards>([&]<class J>(J) { take(us, J::index, Piece::knight, squares); });
  });
}

}  // namespace forkscan::generic
