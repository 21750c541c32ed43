// The legal moves of a node that can give its mover what it needs, as sets of squares.
//
// After a move that wins less than the need, the other side would just stop. It cannot if it is in check, so only the
// moves that win enough, and those that may give check, have to be tried. Most nodes have few of those, or none.
#pragma once

#include "generic/castling.hpp"
#include "generic/search/node.hpp"
#include "generic/survey.hpp"

namespace forkscan::generic {

// Returns the lanes where `need`, a signed number, is at most `limit`.
template <class Boards>
Where<Boards> is_at_most(Boards need, Bitboard limit) noexcept {
  return overlap(need - Boards(limit + 1), Boards(Bitboard{1} << 63));
}

// How the other side restricts the mover.
template <class Boards>
struct Restraints {
  Boards guarded;  // What it attacks, also through the mover's king.
  Boards checkers;
  Boards evasions;   // Where a piece other than the king may land; everywhere if there is no check.
  Boards pinned[4];  // By line.
};

template <class Boards>
Restraints<Boards> find_restraints(const Pieces<Boards>& board) noexcept {
  const Boards own = board.of(Mover()), enemy = board.of(Waiter()), king = own & board.kings;
  const Boards without_king = board.occupied ^ king;
  Restraints<Boards> found;
  found.guarded = pawn_attacks<Waiter>(enemy & board.pawns) | knight_attacks(enemy & board.knights) |
                  king_attacks(enemy & board.kings);
  found.checkers = enemy & ((board.pawns & pawn_attacks<Mover>(king)) | (board.knights & knight_attacks(king)));
  Boards between(0);
  for_each_line([&]<class D>(D ahead) {
    using Back = D::Back;
    const Boards sliders = enemy & board.sliders(ahead);
    const Boards hit = slide<D>(sliders, without_king), sight = slide<D>(king, without_king);
    const Boards hit_back = slide<Back>(sliders, without_king), sight_back = slide<Back>(king, without_king);
    // Where a slider's ray meets the king's, there is a pinned piece or the path of a check.
    const Boards meeting = materialize_value((hit & sight_back) | (hit_back & sight));
    found.guarded |= hit | hit_back;
    found.checkers |= sliders & (sight | sight_back);
    found.pinned[D::line] = meeting & own;
    between |= meeting;
  });
  found.evasions = if_none(found.checkers, Boards(everywhere)) |
                   if_none(without_lowest(found.checkers), found.checkers | (between & ~board.occupied));
  return found;
}

// Where the mover's pieces can go if no pin forbids it, whatever stands there.
template <class Boards>
struct Mobility {
  Boards pushes, pawn_captures, knights, bishops, rooks, queens;
  Boards checks;       // The squares among those above from which the piece that gets there would give check.
  Boards discoverers;  // Every piece that alone keeps an own slider from giving check, and perhaps some others.
};

template <class Boards>
Mobility<Boards> find_mobility(const Pieces<Boards>& board, const Boards (&pinned)[4]) noexcept {
  const Boards own = board.of(Mover()), enemy_king = board.of(Waiter()) & board.kings;
  const auto free_to = [&](auto step) { return own & ~leaving_line(step, pinned); };
  const auto pawns = [&]<class D>(D step) { return shift<D>(free_to(step) & board.pawns); };
  const Boards unpinned = free_to(AnyJump());

  Boards bishops(0), rooks(0), queens(0), diagonal_sight(0), straight_sight(0), discoverers(0);
  for_each_line([&]<class D>(D ahead) {
    using Back = D::Back;
    const Boards free = free_to(ahead);
    const auto spread = [&]<class Way>(Way) {
      const Boards lesser = slide<Way>(free & board.lesser_sliders(ahead), board.occupied);
      const Boards queen = slide<Way>(free & board.queens, board.occupied);
      (D::diagonal ? bishops : rooks) |= lesser;
      queens |= queen;
      return lesser | queen;
    };
    const Boards hit = spread(ahead), sight = slide<D>(enemy_king, board.occupied);
    const Boards hit_back = spread(Back()), sight_back = slide<Back>(enemy_king, board.occupied);
    (D::diagonal ? diagonal_sight : straight_sight) |= sight | sight_back;
    // A pinned slider has no rays here, yet it can give check. With one on the board, any piece may be a discoverer.
    add_intersection(discoverers, hit, sight_back);
    add_intersection(discoverers, hit_back, sight);
    discoverers = overlap(own & ~free, board.sliders(ahead)).add(discoverers, sight | sight_back);
  });

  const Boards steps = pawns(Mover::Push()) & ~board.occupied;
  const Boards pushes = steps | (shift<Mover::Push>(steps & Boards(Mover::third_rank)) & ~board.occupied);
  const Boards pawn_captures = (pawns(Mover::TakeEast()) | pawns(Mover::TakeWest())) & board.of(Waiter());
  const Boards knights = knight_attacks(unpinned & board.knights);
  const Boards checks = ((pushes | pawn_captures) & pawn_attacks<Waiter>(enemy_king)) |
                        (knights & knight_attacks(enemy_king)) | ((bishops | queens) & diagonal_sight) |
                        ((rooks | queens) & straight_sight);
  return {pushes, pawn_captures, knights, bishops, rooks, queens, checks, discoverers & own};
}

// The targets whose moves are the likeliest to settle a node, the best kind first. They change the time, never the
// answer.
template <class Boards>
struct Favourites {
  Boards safe_checks;
  Boards profitable;  // The move wins something even if the piece is taken back.
  Boards sound;       // The move loses nothing if the piece is taken back.
};

// Picks the favourites from `enough`, the targets on which a move wins what the mover needs.
template <class Boards>
Favourites<Boards> find_favourites(const Pieces<Boards>& board, const Mobility<Boards>& mobility, Boards guarded,
                                   Boards enough) noexcept {
  const Boards by_pawn = mobility.pawn_captures, by_minor = mobility.knights | mobility.bishops;
  const Boards profitable = (board.occupied & ~guarded) | (by_pawn & ~board.pawns) |
                            (by_minor & (board.rooks | board.queens)) | (mobility.rooks & board.queens);
  const Boards even = ~guarded | by_pawn | (by_minor & board.minors()) | (mobility.rooks & board.rooks) | board.queens;
  const Boards wanted = enough & ~board.of(Mover());
  return {wanted & mobility.checks & ~guarded, wanted & profitable, wanted & (profitable | even)};
}

// A move is named by its target square and then its origin. The target of en passant is the pawn that it takes.
template <class Boards>
struct Choices {
  Boards targets;  // The squares that still have moves to try.
  Boards tried;    // The origins from which the current target has been tried.
  Favourites<Boards> favourites;
  Boards promising;  // Every move from or to one of these squares is worth trying; others only with check.
  // These tell the legal origins of a target.
  Boards landings;  // Where pieces other than the king may go.
  Boards king_steps, pushes, pinned;
  Boards en_passant;  // The pawn that can be taken en passant, and those that may take it.
};

template <class Boards>
struct Options {
  Choices<Boards> choices;
  Boards checkers;
  Boards sufficient;  // The targets of moves that win the need at once.
};

// Unless a lane's `must_move` has a bit or its mover is in check, only captures and promotions count.
template <class Boards>
Options<Boards> find_options(const Node<Boards>& node, Boards need, Boards must_move, Boards castling) noexcept {
  const Pieces<Boards> board = node.pieces.unpacked();
  const Boards own = board.of(Mover()), enemy = board.of(Waiter());
  const Restraints<Boards> restraints = find_restraints(board);
  const Mobility<Boards> mobility = find_mobility(board, restraints.pinned);

  const Boards allowed = filled(restraints.checkers | must_move).add(enemy, ~own);
  const Boards landings = allowed & restraints.evasions;
  const Boards promotions = (mobility.pushes | mobility.pawn_captures) & Boards(end_ranks) & restraints.evasions;
  const Boards king_steps = king_attacks(own & board.kings) & allowed & ~restraints.guarded;
  const Boards legal = king_steps | (landings & (mobility.pushes | mobility.pawn_captures | mobility.knights |
                                                 mobility.bishops | mobility.rooks | mobility.queens));

  Boards victims = is_at_most(need, 1).only(board.pawns);
  victims = is_at_most(need, 3).add(victims, board.minors());
  victims = is_at_most(need, 5).add(victims, board.rooks);
  victims = is_at_most(need, 9).add(victims, board.queens);
  const Boards enough = is_at_most(need, 0).add(enemy & victims, Boards(everywhere));
  Choices<Boards> choices{.targets = (legal & enough) | (mobility.checks & landings) | promotions,
                          .tried = Boards(0),
                          .favourites = find_favourites(board, mobility, restraints.guarded, enough | promotions),
                          .promising = enough | mobility.discoverers,
                          .landings = landings,
                          .king_steps = king_steps,
                          .pushes = mobility.pushes & (landings | promotions),
                          .pinned = leaving_line(AnyJump(), restraints.pinned),
                          .en_passant = Boards(0)};

  // Discoveries, en passant and castling are rare. Any such move may give check, so all of them are tried.
  if (any_lane(mobility.discoverers)) {
    const Boards step = shift<Mover::Push>(mobility.discoverers & board.pawns);
    choices.targets |=
        legal & (attacks_of(mobility.discoverers, Boards(everywhere), board) | step | shift<Mover::Push>(step));
  }
  if (any_lane(node.passed)) {
    const Boards takers = en_passant_takers(Pieces<Boards>(board), own, Boards(everywhere), node.passed);
    const Boards victim = if_any(takers, shift<Waiter::Push>(node.passed));
    choices.targets |= victim;
    choices.promising |= takers;
    choices.en_passant = victim | takers;
  }
  if (any_lane(castling)) {
    const auto [kingside, queenside] = castling_rooks(Mover(), board, castling, restraints.guarded);
    choices.targets |= kingside | queenside;
  }
  return {choices, restraints.checkers, choices.targets & enough};
}

}  // namespace forkscan::generic
