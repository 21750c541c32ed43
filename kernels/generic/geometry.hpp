// How sets of squares move across the board.
#pragma once

#include "generic/square_counts.hpp"

namespace forkscan::generic {

inline constexpr Bitboard file_a = 0x0101010101010101;
inline constexpr Bitboard rank_1 = 0xFF;
inline constexpr Bitboard end_ranks = rank_1 | rank_1 << 56;

// A king's step or a knight's jump. Opposite steps have indices 2n and 2n + 1, and share line n.
template <int East, int North>
struct Step {
  using Back = Step<-East, -North>;
  static constexpr int east = East, north = North;
  static constexpr int bits = 8 * North + East;
  static constexpr bool diagonal = East != 0 && North != 0, upward = bits > 0, may_wrap = East != 0;
  static constexpr int distance = bits < 0 ? -bits : bits;
  static constexpr int line = distance == 1    ? 0
                              : distance == 8  ? 1
                              : distance == 9  ? 2
                              : distance == 7  ? 3
                              : distance == 6  ? 4
                              : distance == 10 ? 5
                              : distance == 15 ? 6
                                               : 7;
  static constexpr int index = 2 * line + (bits < 0 ? 1 : 0);
  // Where such a step can end: not on the files that it would reach by wrapping round the board.
  static constexpr Bitboard landings = ((0xFFU << (8 + East) >> 8) & 0xFFU) * file_a;
};

// Four steps at once, one for each lane of FourLines. They all go up the board, or all down. In an array they take the
// place of the first.
template <class First, class... Others>
struct Steps {
  using Back = Steps<typename First::Back, typename Others::Back...>;
  static constexpr bool upward = First::upward, may_wrap = true;
  static constexpr int line = First::line, index = First::index, east = 0, north = upward ? 1 : -1;
};
using FourDirections = Steps<Step<1, 0>, Step<0, 1>, Step<1, 1>, Step<-1, 1>>;
using FourJumps = Steps<Step<-2, 1>, Step<2, 1>, Step<-1, 2>, Step<1, 2>>;

// Each lane gets `word(step)` for its own step.
template <class Boards, int East, int North, class Word>
Boards for_own_step(Step<East, North> step, Word word) noexcept {
  return Boards(word(step));
}

template <class Boards, class... Each, class Word>
Boards for_own_step(Steps<Each...> /*steps*/, Word word) noexcept {
  return Boards(Boards::Words::of(word(Each())...));
}

template <class Boards, int East, int North>
Boards if_diagonal(Step<East, North> step, Boards yes, Boards no) noexcept {
  return step.diagonal ? yes : no;
}

template <class Boards, class... Each>
Boards if_diagonal(Steps<Each...> /*directions*/, Boards yes, Boards no) noexcept {
  return shuffled<Each::line + (Each::diagonal ? 4 : 0)...>(no, yes);
}

// The loops below visit one Step at a time. Given FourLines as their `Boards`, they visit four.
template <class Boards, class... Each, class Visit>
constexpr void for_each_of(Steps<Each...> steps, Visit visit) noexcept {
  if constexpr (lines_in_lanes<Boards>) visit(steps);
  else (visit(Each()), ...);
}

template <class Boards, class Four, class Visit>
constexpr void there_and_back(Four steps, Visit visit) noexcept {
  for_each_of<Boards>(steps, [&]<class D>(D ahead) {
    visit(ahead);
    visit(typename D::Back());
  });
}

// Calls `visit` with one direction of each of the rank, the file and the two diagonals.
template <class Boards = Bitboard, class Visit>
constexpr void for_each_line(Visit visit) noexcept {
  for_each_of<Boards>(FourDirections(), visit);
}

template <class Boards = Bitboard, class Visit>
constexpr void for_each_direction(Visit visit) noexcept {
  there_and_back<Boards>(FourDirections(), visit);
}

template <class Boards = Bitboard, class Visit>
constexpr void for_each_jump(Visit visit) noexcept {
  there_and_back<Boards>(FourJumps(), visit);
}

// A colour as a type, with its pawns' directions.
template <int Index>
struct Side {
  using Other = Side<1 - Index>;
  using Push = Step<0, 1 - 2 * Index>;
  using TakeEast = Step<1, 1 - 2 * Index>;
  using TakeWest = Step<-1, 1 - 2 * Index>;
  static constexpr int index = Index;
  static constexpr Bitboard home_rank = rank_1 << (56 * Index);
  static constexpr Bitboard third_rank = rank_1 << (16 + 24 * Index);
};
using White = Side<0>;
using Black = Side<1>;

template <class Visit>
void for_each_side(Visit visit) noexcept {
  visit(White());
  visit(Black());
}

template <int Bits, class Boards>
Boards shift_bits(Boards squares) noexcept {
  if constexpr (Bits >= 0) return squares << Bits;
  else return squares >> -Bits;
}

// Moves squares some steps, and lets them wrap round the board.
template <class D, int Times = 1, class Boards>
Boards shift_wrapping(Boards squares) noexcept {
  if constexpr (requires { D::bits; }) {
    return shift_bits<Times * D::bits>(squares);
  } else {
    const auto bits = for_own_step<Boards>(D(), [](auto step) { return Bitboard{Times * step.distance}; });
    return shift_each<D::upward>(squares, bits);
  }
}

// Those of `squares` on which a step can end.
template <class D, class Boards>
Boards landings(Boards squares) noexcept {
  if constexpr (D::may_wrap) return squares & for_own_step<Boards>(D(), [](auto step) { return step.landings; });
  else return squares;
}

// Moves squares one step; those leaving the board vanish.
template <class D, class Boards>
Boards shift(Boards squares) noexcept {
  return landings<D>(shift_wrapping<D>(squares));
}

// Squares reached by sliding from `pieces`, up to and including the first occupied square.
// A Kogge-Stone fill: each round doubles the distance covered.
template <class D, class Boards>
Boards slide(Boards pieces, Boards occupied) noexcept {
  if constexpr (std::is_same_v<D, Step<1, 0>>) {
    // Eastward a borrow does the same: it runs up the empty squares to the first blocker or the h-file.
    const Boards blockers = occupied | Boards(file_a << 7);
    return materialize_value((blockers - shift<D>(pieces)) ^ blockers);
  } else {
    Boards open = landings<D>(~occupied);
    pieces = apply_ternary_logic<and_or>(shift_wrapping<D>(pieces), open, pieces);
    open &= shift_wrapping<D>(open);
    pieces = apply_ternary_logic<and_or>(shift_wrapping<D, 2>(pieces), open, pieces);
    open &= shift_wrapping<D, 2>(open);
    pieces = apply_ternary_logic<and_or>(shift_wrapping<D, 4>(pieces), open, pieces);
    return materialize_value(shift<D>(pieces));
  }
}

// Squares whose nearest piece in direction D is one of `pieces`.
template <class D, class Boards>
Boards facing(Boards pieces, Boards occupied) noexcept {
  return slide<typename D::Back>(pieces, occupied);
}

template <class Boards>
Boards beside(Boards squares) noexcept {
  return shift<Step<1, 0>>(squares) | shift<Step<-1, 0>>(squares);
}

template <class Us, class Boards>
Boards pawn_attacks(Boards pawns) noexcept {
  return shift<typename Us::Push>(beside(pawns));
}

// One rank up the board, or down it in the lanes where `black` is set.
template <class Boards>
Boards forward(Boards squares, Boards black) noexcept {
  return blend(black, squares >> 8, squares << 8);
}

template <class Boards>
Boards knight_attacks(Boards knights) noexcept {
  const Boards one_file = beside(knights);
  const Boards two_files = shift<Step<2, 0>>(knights) | shift<Step<-2, 0>>(knights);
  return one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8;
}

template <class Boards>
Boards king_attacks(Boards kings) noexcept {
  const Boards sideways = beside(kings);
  const Boards row = sideways | kings;
  return sideways | row << 8 | row >> 8;
}

// How many of `pieces` are a knight's jump away. Jumps are symmetric, so this counts attackers and targets alike.
template <class Boards>
SquareCounts<Boards> count_jumps(Boards pieces) noexcept {
  SquareCounts<Boards> counts;
  for_each_jump<Boards>([&]<class J>(J) { counts.add(shift<J>(pieces)); });
  return total(counts);
}

template <class Boards>
SquareCounts<Boards> count_steps(Boards pieces) noexcept {
  SquareCounts<Boards> counts;
  for_each_direction<Boards>([&]<class D>(D) { counts.add(shift<D>(pieces)); });
  return total(counts);
}

// How many of Us's `pawns` attack each square. That is also how many of them an enemy pawn on that square would attack.
template <class Us, class Boards>
SquareCounts<Boards> count_pawn_attacks(Boards pawns) noexcept {
  const Boards east = shift<typename Us::TakeEast>(pawns), west = shift<typename Us::TakeWest>(pawns);
  return {east | west, east & west, Boards(0)};
}

}  // namespace forkscan::generic
