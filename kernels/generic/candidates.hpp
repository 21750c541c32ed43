// Candidates: the legal moves that may be listed, as one set of destinations for each side and direction.
// The piece that moves is the nearest one in the opposite direction, so a bit names a move.
#pragma once

#include "entry.hpp"
#include "generic/castling.hpp"
#include "generic/guards.hpp"
#include "generic/square_sets.hpp"

namespace forkscan::generic {

// A side has one set for each Step::index. In those, a pawn promotes to a queen, and castling is the king taking its
// rook. Three more sets hold the promotions to a knight: by a capture to the west, a push, and a capture to the east.
inline constexpr int knight_promotions = 17, sets_per_side = 19;

template <class Boards>
using MoveSets = SquareSets<Boards, 2 * sets_per_side>;

// Adds moves by one step. FourLines keeps those in the lane of their line, in the set of the four Steps.
template <class Us, class D, class Boards>
void add_moves(Us /*us*/, D /*step*/, Boards destinations, MoveSets<Boards>& out) noexcept {
  constexpr int first = sets_per_side * Us::index;
  if constexpr (lines_in_lanes<Boards>) out.at(first + D::index % 2, D::line) |= destinations.words[0];
  else out.add(first + D::index, destinations);
}

// What a piece would have in view on each square.
template <class Boards>
struct Prospect {
  Boards one_target;
  Boards listed;  // From here it would have two targets, a pin or a skewer.
};

// What makes a move a candidate: any of the flags that list it, two targets, or one.
enum class Wanted : std::uint8_t { listed, double_attack, any_target };

// Squares from which a slider would pin or skewer along one direction, for both colours.
template <class Boards>
struct LineUps {
  Boards lesser = Boards(0), queen = Boards(0);
};

template <class D, class Boards>
LineUps<Boards> find_line_ups(D direction, const Survey<Boards>& survey) noexcept {
  const Pieces<Boards>&front = survey.board, &back = survey.ahead(direction);
  // Both motifs need two non-pawns of different worth, the dearer of which is worth more than the slider.
  const Boards pairs = facing_friend(front, back) & ~(front.pawns | back.pawns);
  const Boards with_king = front.kings | back.kings;
  const Boards above_lesser =
      with_king | (front.queens ^ back.queens) | if_diagonal(direction, front.rooks ^ back.rooks, Boards(0));
  return {facing<D>(pairs & above_lesser, front.occupied), facing<D>(pairs & with_king, front.occupied)};
}

// The squares that one side's pieces may go to, and those worth going to, whatever the direction of the move. A
// piece's prospect leaves out the squares where it is surely not SAFE.
template <class Boards>
struct Destinations {
  Prospect<Boards> pawn, knight, bishop, rook, queen, king;
  Boards open;       // Where a piece other than the king may land.
  Boards king_open;  // Where the king may land.
};

template <class Us, class Boards>
Destinations<Boards> find_destinations(Us us, const Survey<Boards>& survey, const LineUps<Boards> (&line_ups)[8],
                                       const Guards<Boards>& guards, Boards movers, Wanted wanted) noexcept {
  using Them = Us::Other;
  const Boards own = survey.board.of(us), enemy = survey.board.of(Them());
  SliderCounts<Boards> targets_seen;
  SliderSums<Boards> lesser_line_ups;
  Boards queen_line_ups(0);
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Boards target = survey.ahead(direction).of(Them());
    targets_seen[direction].add(target);
    add_intersection(lesser_line_ups[direction], target, line_ups[D::index].lesser);
    add_intersection(queen_line_ups, target, line_ups[D::index].queen);
  });
  const auto [straight, diagonal] = total(targets_seen);
  const auto [rook_line_ups, bishop_line_ups] = total(lesser_line_ups);
  const auto prospect = [wanted](const SquareCounts<Boards>& targets, Boards lined_up, Boards guarded) {
    const Boards listed = wanted == Wanted::any_target ? targets.once : targets.twice | lined_up;
    return Prospect<Boards>{targets.once & ~guarded, listed & ~guarded};
  };
  // While the side to move is in check, the other has no threats.
  const Boards vacant = if_none(survey.checkers & own, ~own);
  return {.pawn = prospect(count_pawn_attacks<Them>(enemy), Boards(0), guards.pawn),
          .knight = prospect(count_jumps(enemy), Boards(0), guards.minor),
          .bishop = prospect(diagonal, bishop_line_ups, guards.minor),
          .rook = prospect(straight, rook_line_ups, guards.rook),
          .queen = prospect(merge(diagonal, straight), total(queen_line_ups), guards.queen),
          .king = prospect(count_steps(enemy), Boards(0), Boards(0)),
          .open = vacant & (if_none(survey.checkers, Boards(everywhere)) | if_any(movers & own, survey.evasions)),
          .king_open = vacant & ~survey.attackers[Them::index].once};
}

// What a piece brings along from its origin, spread over the squares that it can move to.
template <class Boards>
struct Departure {
  Boards legal;
  Boards with_target;  // The move already has one target, so one more makes a double attack.
  Boards listed;       // The move is listed wherever the piece lands.

  [[nodiscard]] Boards promising(const Prospect<Boards>& prospect) const noexcept {
    return prospect.listed | (with_target & prospect.one_target);
  }
};

template <class D, class Boards>
Departure<Boards> depart(D direction, const Survey<Boards>& survey, const LineUps<Boards>& line_ups_behind,
                         Wanted wanted) noexcept {
  const Pieces<Boards>& board = survey.board;
  // A king cannot flee along the line of a check: its old square no longer shields the new one.
  const Boards frozen = leaving_line(direction, survey.pinned) | (board.kings & survey.pressed(direction));
  const Boards discovering = leaving_line(direction, survey.discoverers);
  // For the same reason, a slider that backs away from a target still has it in view.
  const Boards backing_away = board.sliders(direction) & facing_foe(board, survey.behind(direction));
  const Boards lined_up = blend(board.queens, line_ups_behind.queen, line_ups_behind.lesser);
  Boards listed = backing_away & (discovering | lined_up);
  if (wanted == Wanted::listed) listed |= leaving_line(direction, survey.check_givers);
  if (wanted == Wanted::any_target) listed = discovering | backing_away;
  const auto spread = [&](Boards pieces) { return slide<D>(pieces, board.occupied); };
  return {~spread(frozen), spread(discovering | backing_away), spread(listed)};
}

template <class Us, class D, class Boards>
Boards pawn_destinations(Us us, D direction, const Pieces<Boards>& board) noexcept {
  const auto onward = for_own_step<Boards>(direction, [](auto own) { return own.north != 0 ? everywhere : 0; });
  const Boards step = shift<D>(board.of(us) & board.pawns) & onward;
  const Boards pushes =
      (step | shift<typename Us::Push>(step & ~board.occupied & Boards(Us::third_rank))) & ~board.occupied;
  return if_diagonal(direction, step & board.of(typename Us::Other()), pushes);
}

template <class Boards>
void add_slides(const Survey<Boards>& survey, const LineUps<Boards> (&line_ups)[8], const Dangers<Boards>& dangers,
                const Destinations<Boards> (&destinations)[2], Wanted wanted, MoveSets<Boards>& out) noexcept {
  const Pieces<Boards>& board = survey.board;
  for_each_direction<Boards>([&]<class D>(D direction) {
    const Departure<Boards> from = depart(direction, survey, line_ups[D::Back::index], wanted);
    const Pieces<Boards>& mover = survey.behind(direction);
    for_each_side([&]<class Us>(Us us) {
      const Destinations<Boards>& to = destinations[Us::index];
      const Boards unguarded = ~dangers.guards[Us::Other::index].king;
      const SquareCounts<Boards>& defenders = survey.attackers[Us::index];
      // The piece that moves is itself one of the square's attackers, unless it is a pawn's push.
      const auto holdable = [&](Boards defended) { return (defended | unguarded) | dangers.followed[D::index]; };

      const Prospect<Boards> lesser{if_diagonal(direction, to.bishop.one_target, to.rook.one_target),
                                    if_diagonal(direction, to.bishop.listed, to.rook.listed)};
      const Boards promising = blend(mover.queens, from.promising(to.queen), from.promising(lesser));
      Boards moves = (promising | from.listed) & holdable(defenders.twice) & (mover.of(us) & mover.sliders(direction));
      if constexpr (D::north == Us::Push::north) {
        const Boards steps = pawn_destinations(us, direction, board), promotions = steps & Boards(end_ranks);
        moves |= promotions | (steps & (from.promising(to.pawn) | from.listed) &
                               holdable(if_diagonal(direction, defenders.twice, defenders.once)));
        out.put(sets_per_side * Us::index + knight_promotions + D::east, promotions & to.open & from.legal);
      }
      const Boards king_moves = shift<D>(board.of(us) & board.kings) & (from.promising(to.king) | from.listed);
      out.put(sets_per_side * Us::index + D::index, from.legal & ((moves & to.open) | (king_moves & to.king_open)));
    });
  });
}

template <class Us, class Boards>
void add_jumps(Us us, const Survey<Boards>& survey, const Guards<Boards>& guards, const Destinations<Boards>& to,
               Wanted wanted, MoveSets<Boards>& out) noexcept {
  const Boards knights = survey.board.of(us) & survey.board.knights & ~leaving_line(AnyJump(), survey.pinned);
  const Boards discovering = knights & leaving_line(AnyJump(), survey.discoverers);
  Boards listed = wanted == Wanted::any_target ? discovering : Boards(0);
  if (wanted == Wanted::listed) listed = knights & leaving_line(AnyJump(), survey.check_givers);
  const Boards open = to.open & ~guards.minor & (survey.attackers[Us::index].twice | ~guards.king);
  for_each_jump<Boards>([&]<class J>(J) {
    const auto jump = [](Boards pieces) { return shift_wrapping<J>(pieces); };
    const Boards promising =
        (jump(knights) & to.knight.listed) | (jump(discovering) & to.knight.one_target) | jump(listed);
    out.put(sets_per_side * Us::index + J::index, landings<J>(promising & open));
  });
}

// Unless an enemy stands on the home rank, the rook will have in view just what its new square has now.
template <class Us, class Boards>
void add_castling(Us us, const Survey<Boards>& survey, const Destinations<Boards>& to, Boards rights,
                  MoveSets<Boards>& out) noexcept {
  constexpr Bitboard rook_squares = Us::home_rank & (file_a << 3 | file_a << 5);
  const Boards intruders = survey.board.of(typename Us::Other()) & Boards(Us::home_rank);
  const Boards castling = if_any(intruders | (to.rook.listed & Boards(rook_squares)), rights & Boards(Us::home_rank));
  if (!any_lane(castling)) return;
  const auto [kingside, queenside] =
      castling_rooks(us, survey.board, if_none(survey.checkers, castling), survey.attackers[Us::Other::index].once);
  add_moves(us, Step<1, 0>(), kingside, out);
  add_moves(us, Step<-1, 0>(), queenside, out);
}

template <class Boards>
void add_en_passant(const Pieces<Boards>& board, Boards movers, Boards passed, MoveSets<Boards>& out) noexcept {
  const Boards takers = en_passant_takers(board, movers, if_none(movers & board.white, Boards(everywhere)), passed);
  for_each_side([&]<class Us>(Us us) {
    const auto take = [&]<class D>(D step) { add_moves(us, step, shift<D>(takers & board.of(us)) & passed, out); };
    take(typename Us::TakeEast());
    take(typename Us::TakeWest());
  });
}

// Every legal move that is listed and has all the `required` flags is among those found. `survey` is of the boards that
// `take` gives from `tile`: see pieces_from().
template <class Boards, class Tile, class Take>
void find_candidates(const Tile& tile, Take take, const Survey<Boards>& survey, const Dangers<Boards>& dangers,
                     unsigned required, MoveSets<Boards>& out) noexcept {
  const Boards movers = take(tile.movers), castling = take(tile.castling);
  const Wanted wanted = (required & internal::worthy_target) != 0 ? Wanted::any_target
                        : (required & flag::double_attack) != 0   ? Wanted::double_attack
                                                                  : Wanted::listed;

  LineUps<Boards> line_ups[8];
  if (wanted == Wanted::listed)
    for_each_direction<Boards>([&]<class D>(D direction) { line_ups[D::index] = find_line_ups(direction, survey); });

  const Destinations<Boards> destinations[2] = {
      find_destinations(White(), survey, line_ups, dangers.guards[Black::index], movers, wanted),
      find_destinations(Black(), survey, line_ups, dangers.guards[White::index], movers, wanted)};
  add_slides(survey, line_ups, dangers, destinations, wanted, out);
  for_each_side([&]<class Us>(Us us) {
    add_jumps(us, survey, dangers.guards[Us::Other::index], destinations[Us::index], wanted, out);
    add_castling(us, survey, destinations[Us::index], castling, out);
  });
  if (const Boards passed = take(tile.en_passant); any_lane(passed & king_attacks(movers & take(tile.by_piece[0]))))
    add_en_passant(pieces_from<Boards>(tile, take), movers, passed, out);
}

}  // namespace forkscan::generic
