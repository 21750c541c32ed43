// Makes one move in each lane.
#pragma once

#include "generic/pieces.hpp"
#include "generic/where.hpp"

namespace forkscan::generic {

// A move travels as one word, a byte for each field. Until its origin has been traced, that byte holds its Step::index.
namespace move_field {
inline constexpr int destination = 0, origin = 8, step = 8, color = 16, to_knight = 24, row = 56;
}

template <int Field, class Boards>
Boards field(Boards move) noexcept {
  return shift_bits<-Field>(move) & Boards(0xFF);
}

// The position after the move. X is the piece that moved; after castling, the rook.
template <class Boards>
struct Played {
  Pieces<Boards> board;  // Its `white` is left empty, since `own` and `enemy` tell the colours.
  Boards own, enemy;
  Boards black;  // All ones where Black has moved.
  Boards x;
  Boards origin_number, x_number;
  Boards may_discover;      // The own pieces other than X. None after castling, which never opens a line.
  Boards taken_en_passant;  // The square that the captured pawn has left.
  Boards passed;            // The square that a double step has crossed.

  [[nodiscard]] Where<Boards> x_is(Boards pieces) const noexcept { return overlap(x, pieces); }
};

// The king has just taken its own rook. Puts both where they belong.
template <class Boards>
void finish_castling(Played<Boards>& after, Boards castled, Boards from) noexcept {
  const Boards short_side = if_any(castled & ~(from - Boards(1)), Boards(everywhere));
  const Boards rook_number = (after.black & Boards(56)) + blend(short_side, Boards(5), Boards(3));
  const Boards rook = if_any(castled, shift_each<true>(Boards(1), rook_number));
  const Boards king = blend(short_side, rook << 1, rook >> 1);
  after.board.kings = (after.board.kings ^ castled) | king;
  after.board.rooks |= rook;
  after.own = (after.own ^ castled) | king | rook;
  after.x = (after.x ^ castled) | rook;
  after.x_number = if_none(castled, after.x_number) | if_any(castled, rook_number);
  after.may_discover = if_none(castled, after.may_discover);
}

template <class Boards>
Played<Boards> play(const Pieces<Boards>& before, Boards move) noexcept {
  Played<Boards> after;
  after.black = Boards(0) - field<move_field::color>(move);
  after.origin_number = field<move_field::origin>(move);
  after.x_number = field<move_field::destination>(move);
  const Boards from = shift_each<true>(Boards(1), after.origin_number),
               to = shift_each<true>(Boards(1), after.x_number);
  const Boards own = before.white ^ (before.occupied & after.black);

  const auto moved = [&](Boards pieces) { return overlap(pieces, from).add(pieces & ~(from | to), to); };
  Pieces<Boards>& board = after.board;
  board = {Boards(0),
           Boards(0),
           moved(before.pawns),
           moved(before.knights),
           moved(before.bishops),
           moved(before.rooks),
           moved(before.queens),
           moved(before.kings)};

  const Boards promoted = board.pawns & Boards(end_ranks);
  const Boards new_knight = overlap(move, Boards(Bitboard{1} << move_field::to_knight)).only(promoted);
  board.knights |= new_knight;
  board.queens |= promoted ^ new_knight;

  const Boards pawn = from & before.pawns, trail = forward(to, ~after.black);
  after.taken_en_passant = (~overlap(to, before.occupied)).only(trail & beside(pawn));
  after.passed = trail & forward(pawn, after.black);
  board.pawns &= ~(promoted | after.taken_en_passant);

  after.x = to;
  after.may_discover = own ^ from;
  after.own = after.may_discover | to;
  after.enemy = before.occupied & ~(own | to | after.taken_en_passant);
  if (overlap(to, own).is_anywhere()) [[unlikely]]
    finish_castling(after, to & own, from);
  board.occupied = after.own | after.enemy;
  return after;
}

}  // namespace forkscan::generic
