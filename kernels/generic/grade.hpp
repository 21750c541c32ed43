// Grading: the flags, targets and gain of one move in each lane.
#pragma once

#include "entry.hpp"
#include "generic/play.hpp"
#include "generic/rays.hpp"

namespace forkscan::generic {

// X is the piece that has moved: see Played. In the structs below, a member that is named like a flag has some bit set
// in the lanes where that flag holds.

// What X attacks, and what attacks or defends X.
template <class Boards>
struct Contacts {
  Boards direct, attackers;
  Boards line, vee, skewer, pin;
};

// Orders the pieces other than pawns by value, in two bits: a minor piece is 0, a rook 1, a queen 2 and a king 3.
template <class Boards>
struct ValueClass {
  Boards high, low;

  [[nodiscard]] Boards above(const ValueClass& other) const noexcept {
    return (high & ~other.high) | (~(high ^ other.high) & low & ~other.low);
  }
};

template <class Boards>
Contacts<Boards> find_contacts(const Played<Boards>& after) noexcept {
  const Pieces<Boards>& board = after.board;
  const Rays<Boards> rays(after.x_number);
  const Boards diagonal_prey = after.x_is(board.bishops | board.queens).only(after.enemy);
  const Boards straight_prey = after.x_is(board.rooks | board.queens).only(after.enemy);
  const ValueClass<Boards> value{board.queens | board.kings, board.rooks | board.kings};

  Boards direct(0), attackers(0), line(0), vee(0);
  // A pair's two values meet on the back piece's square, where all eight directions can be compared at once.
  Boards backs(0);
  ValueClass<Boards> front_value{Boards(0), Boards(0)};
  for_each_line([&]<class D>(D ahead) {
    const Boards prey = D::diagonal ? diagonal_prey : straight_prey;
    const auto scan = [&](auto direction) {
      const auto [front, back] = nearest_two(direction, rays.on(direction, board.occupied));
      backs = overlap(front, prey & ~board.pawns).add(backs, back);
      front_value.high = overlap(front, value.high).add(front_value.high, back);
      front_value.low = overlap(front, value.low).add(front_value.low, back);
      return front;
    };
    const Boards neighbours = scan(ahead) | scan(typename D::Back());
    const Boards targets = neighbours & prey;
    attackers |= neighbours & board.sliders(ahead);
    line |= without_lowest(targets);
    vee = filled(direct).add(vee, targets);
    direct |= targets;
  });
  backs &= after.enemy & ~board.pawns;
  const ValueClass<Boards> x_value{after.x_is(value.high).only(Boards(everywhere)),
                                   after.x_is(value.low).only(Boards(everywhere))};

  const Boards jumps = knight_attacks(after.x), steps = king_attacks(after.x);
  const Boards pawn_front = forward(beside(after.x), after.black), pawn_rear = forward(beside(after.x), ~after.black);
  Boards leaps = after.x_is(board.pawns).only(pawn_front);
  leaps = after.x_is(board.knights).add(leaps, jumps);
  leaps = after.x_is(board.kings).add(leaps, steps);
  direct |= after.enemy & leaps;
  attackers |=
      (jumps & board.knights) | (steps & board.kings) | (blend(after.own, pawn_rear, pawn_front) & board.pawns);
  return {.direct = direct,
          .attackers = attackers,
          .line = line,
          .vee = vee,
          .skewer = backs & front_value.above(value) & front_value.above(x_value),
          .pin = backs & value.above(front_value) & value.above(x_value)};
}

template <class Boards>
struct Discoveries {
  Boards targets = Boards(0), by_bishop = Boards(0), by_rook = Boards(0);

  // Adds the attacks that run through a square which the move has emptied.
  void add(const Played<Boards>& after, Boards square_number, Boards own) noexcept {
    const Rays<Boards> rays(square_number);
    for_each_line([&]<class D>(D ahead) {
      const auto first = [&](auto direction) { return nearest(direction, rays.on(direction, after.board.occupied)); };
      const Boards ends = first(ahead) | first(typename D::Back());
      Boards& by_lesser = D::diagonal ? by_bishop : by_rook;
      by_lesser = overlap(ends, own & after.board.lesser_sliders(ahead)).add(by_lesser, ends);
      targets = overlap(ends, own & after.board.queens).add(targets, ends);
    });
    by_bishop &= after.enemy;
    by_rook &= after.enemy;
    targets = (targets & after.enemy) | by_bishop | by_rook;
  }
};

template <class Boards>
Discoveries<Boards> find_discoveries(const Played<Boards>& after) noexcept {
  Discoveries<Boards> found;
  found.add(after, after.origin_number, after.may_discover);
  if (filled(after.taken_en_passant).is_anywhere()) [[unlikely]]
    found.add(after, after.x_number ^ Boards(8), if_any(after.taken_en_passant, after.may_discover));
  return found;
}

// The pieces whose capture of X, if it is legal, keeps the move from being SAFE. If X is defended, only those count
// that are worth no more than X.
template <class Boards>
Boards threats_to_x(const Played<Boards>& after, Boards attackers) noexcept {
  const Pieces<Boards>& board = after.board;
  Boards counted = (~after.x_is(board.pawns)).add(board.pawns, board.minors());
  counted = after.x_is(board.rooks | board.queens).add(counted, board.rooks);
  counted = after.x_is(board.queens).add(counted, board.queens);
  return after.enemy & attackers & (~overlap(attackers, after.own)).add(counted, attackers);
}

// What the sliders other than X do to the enemy king. A piece that X itself pins may still capture it.
template <class Boards>
struct KingLines {
  Boards checkers = Boards(0), pinned = Boards(0);
};

template <class Boards>
KingLines<Boards> find_king_lines(const Played<Boards>& after) noexcept {
  const Rays<Boards> rays(highest_square(after.enemy & after.board.kings));
  KingLines<Boards> found;
  for_each_direction([&]<class D>(D direction) {
    const Boards sliders = after.own & ~after.x & after.board.sliders(direction);
    const auto [front, back] = nearest_two(direction, rays.on(direction, after.board.occupied));
    found.checkers |= front & sliders;
    found.pinned = overlap(back, sliders).add(found.pinned, front);
  });
  return found;
}

template <class Boards>
struct Replies {
  Boards refutations;  // The threats to X whose capture is legal.
  Boards checkers;     // Other than X.
};

// `pinnable` is from before the move. It spares most vectors the look along the king's lines.
template <class Boards>
Replies<Boards> find_replies(const Played<Boards>& after, Boards attackers, Boards discovered,
                             Boards pinnable) noexcept {
  const Pieces<Boards>& board = after.board;
  Replies<Boards> found{threats_to_x(after, attackers), Boards(0)};
  const Where<Boards> all_pinnable = filled(found.refutations) & ~overlap(found.refutations, ~pinnable);
  if ((all_pinnable | filled((discovered & board.kings) | after.taken_en_passant)).is_anywhere()) [[unlikely]] {
    const KingLines<Boards> king = find_king_lines(after);
    found.refutations &= board.kings | if_none(king.checkers, ~king.pinned);
    found.checkers = king.checkers;
  }
  if (const Where<Boards> flanked = overlap(beside(after.x), after.enemy & board.pawns) & filled(after.passed);
      flanked.is_anywhere()) [[unlikely]]
    found.refutations |=
        en_passant_takers(Pieces<Boards>(board), after.enemy, ~after.black, flanked.only(after.passed));
  return found;
}

template <class Boards>
struct Worths {
  Boards gain;    // The second highest worth among the targets: the highest threshold that two of them reach.
  Boards worthy;  // The targets whose worth is above 0.
};

template <class Boards>
Worths<Boards> find_worths(const Played<Boards>& after, Boards direct, const Discoveries<Boards>& discovered) noexcept {
  const Pieces<Boards>& board = after.board;
  const Boards targets = direct | discovered.targets;
  const Boards loose = targets & ~attacks_of(after.enemy, ~after.black, board);
  const Boards by_pawn = after.x_is(board.pawns).only(direct);
  const Boards by_minor = after.x_is(board.minors()).add(discovered.by_bishop, direct);
  const Boards by_rook = after.x_is(board.rooks).add(discovered.by_rook, direct);

  // A loose target is worth its value, and a defended one its value less that of its cheapest attacker. A target that
  // fits several rows has the worth of the first. The king stands above them all.
  const struct {
    Bitboard worth;
    Boards targets;
  } table[] = {{9, board.queens & loose},
               {8, board.queens & by_pawn},
               {6, board.queens & by_minor},
               {5, board.rooks & loose},
               {4, (board.queens & by_rook) | (board.rooks & by_pawn)},
               {3, board.minors() & loose},
               {2, (board.rooks & by_minor) | (board.minors() & by_pawn)},
               {1, loose}};

  // The second best target has the worth of the first row by which two have been reached.
  Boards reached = targets & board.kings, gain(0);
#pragma GCC unroll 8
  for (const auto& row : table) {
    reached |= row.targets;
    gain = several(reached).raise(gain, Boards(row.worth));
  }
  return {gain, reached};
}

// The two words of a TileTactic.
template <class Boards>
struct Graded {
  Boards head, targets;
};

namespace tactic_field {
inline constexpr int color = 0, origin = 8, square = 16, piece = 24, flags = 32, gain = 48, row = 56;
}
static_assert(move_field::origin == tactic_field::origin && move_field::row == tactic_field::row);

template <class Boards>
Graded<Boards> grade(const Pieces<Boards>& before, Boards pinnable, Boards move, unsigned required) noexcept {
  const Played<Boards> after = play(before, move);
  const Pieces<Boards>& board = after.board;
  const Contacts<Boards> contacts = find_contacts(after);
  const Discoveries<Boards> discovered = find_discoveries(after);
  const Replies<Boards> replies = find_replies(after, contacts.attackers, discovered.targets, pinnable);
  const Worths<Boards> worths = find_worths(after, contacts.direct, discovered);

  const Boards direct = contacts.direct, targets = direct | discovered.targets;
  const Where<Boards> double_attack = filled(direct) & several(targets), safe = ~filled(replies.refutations);
  const Where<Boards> check = overlap(direct, board.kings);
  const Boards gain = double_attack.only(worths.gain << tactic_field::gain);

  constexpr Bitboard copied = Bitboard{0xFF} << tactic_field::origin | Bitboard{0xFF} << tactic_field::row;
  Boards head =
      (move & Boards(copied)) | field<move_field::color>(move) | after.x_number << tactic_field::square | gain;
  const auto raise = [&](Bitboard bit, Where<Boards> where) {
    head = where.add(head, Boards(bit << tactic_field::flags));
  };
  raise(flag::fork, several(direct));
  raise(flag::multiple, several(without_lowest(direct)));
  raise(flag::line, filled(contacts.line));
  raise(flag::vee, filled(contacts.vee));
  raise(flag::check, check);
  raise(flag::royal, check & overlap(direct, board.queens));
  raise(flag::discovered, filled(discovered.targets));
  raise(flag::discovered_check, filled(replies.checkers));
  raise(flag::double_check, several(replies.checkers | (direct & board.kings)));
  raise(flag::double_attack, double_attack);
  raise(flag::skewer, filled(contacts.skewer));
  raise(flag::pin, filled(contacts.pin));
  raise(flag::safe, safe);
  raise(flag::winning, safe & filled(gain));
  raise(required & internal::worthy_target, filled(worths.worthy));

  const auto piece_bit = [&](Bitboard bit, Boards pieces) {
    head = after.x_is(pieces).add(head, Boards(bit << tactic_field::piece));
  };
  piece_bit(1, board.knights | board.rooks | board.kings);
  piece_bit(2, board.bishops | board.rooks);
  piece_bit(4, board.queens | board.kings);
  return {head, targets};
}

}  // namespace forkscan::generic
