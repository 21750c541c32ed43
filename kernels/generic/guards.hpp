// Squares on which a piece is surely not SAFE. Dropping those moves early spares most of the grading.
#pragma once

#include "generic/survey.hpp"

namespace forkscan::generic {

// Squares where one side can legally capture whichever enemy piece steps there. Each member counts the captures by the
// piece that it names and by all cheaper ones.
template <class Boards>
struct Guards {
  Boards pawn = Boards(0), minor = Boards(0), rook = Boards(0), queen = Boards(0), king = Boards(0);
};

template <class Boards>
struct Dangers {
  Guards<Boards> guards[2];  // Empty until add_guards().
  Boards followed[8];        // By direction: where a piece moving that way has its own slider behind it.
  Boards pinnable;
};

// The pieces that are pinned, or would be once one enemy piece has left their line. With T for such a piece, K for its
// king, S for an enemy slider and X for the enemy that may leave, the line reads S T K, S X T K or S T X K.
template <class Boards>
Boards find_pinnable(const Survey<Boards>& survey, const Boards (&followed)[8]) noexcept {
  const Pieces<Boards>& board = survey.board;
  Boards pieces(0);
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Pieces<Boards>&ahead = survey.ahead(direction), &behind = survey.behind(direction);
    const Boards foe_ahead = facing_foe(board, ahead);
    pieces |= facing_friend(board, ahead) & ahead.kings & facing_foe(board, behind) &
              (behind.sliders(direction) | followed[D::index]);
    pieces |= survey.pressed(direction) & foe_ahead & facing<D>(foe_ahead & ahead.kings, board.occupied);
  });
  return total(pieces);
}

template <class Boards>
Dangers<Boards> find_dangers(const Survey<Boards>& survey) noexcept {
  Dangers<Boards> dangers;
  for_each_direction<Boards>([&]<class D>(D direction) {
    dangers.followed[D::index] = slide<D>(survey.backed(direction), survey.board.occupied);
  });
  dangers.pinnable = find_pinnable(survey, dangers.followed);
  return dangers;
}

template <class Boards>
void add_guards(const Survey<Boards>& survey, Dangers<Boards>& dangers) noexcept {
  const Pieces<Boards>& board = survey.board;
  // A discovered check leaves no time to capture, except with the king.
  const Boards check_givers = leaving_line(AnyJump(), survey.check_givers);
  const Boards distracted = if_any(check_givers & board.of(White()), board.of(Black())) |
                            if_any(check_givers & board.of(Black()), board.of(White()));
  const Boards free = board.occupied & ~(dangers.pinnable | distracted);

  SliderSums<Boards> lesser[2];
  Boards sliders[2] = {Boards(0), Boards(0)};
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Pieces<Boards>& behind = survey.behind(direction);
    const Boards hit = slide<D>(free & board.sliders(direction), board.occupied);
    for_each_side([&]<class Us>(Us us) {
      add_intersection(sliders[Us::index], hit, behind.of(us));
      add_intersection(lesser[Us::index][direction], hit & ~behind.queens, behind.of(us));
    });
  });
  for_each_side([&]<class Us>(Us us) {
    Guards<Boards>& guards = dangers.guards[Us::index];
    const Boards own = board.of(us);
    const auto [rooks, bishops] = total(lesser[Us::index]);
    guards.pawn = pawn_attacks<Us>(own & free & board.pawns);
    guards.minor = guards.pawn | knight_attacks(own & free & board.knights) | bishops;
    guards.rook = guards.minor | rooks;
    guards.queen = guards.rook | total(sliders[Us::index]);
    guards.king = guards.queen | king_attacks(own & board.kings);
  });
}

}  // namespace forkscan::generic
