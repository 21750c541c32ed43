// The planes: what stands on the board.
#pragma once

#include "generic/pieces.hpp"

namespace forkscan::generic {

// The planes that lie on pieces. A piece's colour tells whose plane it is in, so both colours share each word.
template <class Boards>
struct Motifs {
  SquareCounts<Boards> targets;  // Pieces, by the number of enemies that they attack.
  Boards line = Boards(0), forked = Boards(0), checkers = Boards(0), pinned = Boards(0), skewered = Boards(0),
         batteries = Boards(0), discoverers = Boards(0);

  // Targets lie on two lines if there are three, or two that are not opposite.
  [[nodiscard]] Boards vee() const noexcept { return targets.thrice | (targets.twice & ~total(line)); }
};

// The planes that lie on any square, for one colour.
template <class Boards>
struct Reach {
  SliderSums<Boards> lesser;
  Boards queens = Boards(0);
  SquareCounts<Boards> attackers;
  SliderCounts<Boards> targets;  // Enemies that a bishop, or a rook, would see from there.

  template <class D, class Us>
  void add(D direction, Us us, const Pieces<Boards>& seen) noexcept {
    const Boards own = seen.of(us);
    add_intersection(lesser[direction], own, seen.lesser_sliders(direction));
    add_intersection(queens, own, seen.queens);
    attackers.add(own & seen.sliders(direction));
    targets[direction].add(seen.of(typename Us::Other()));
  }
};

// Pieces worth more than both the slider behind them and the piece ahead, which is no pawn.
template <class D, class Boards>
Boards dearest_of_three(D direction, const Pieces<Boards>& behind, const Pieces<Boards>& board,
                        const Pieces<Boards>& ahead) noexcept {
  const Boards below_queen = ahead.minors() | ahead.rooks;
  return (board.kings & (below_queen | ahead.queens)) | (board.queens & ~behind.queens & below_queen) |
         if_diagonal(direction, board.rooks & behind.bishops & ahead.minors(), Boards(0));
}

// Adds what follows from three pieces in a row: the one behind, the one on the square, and the one ahead.
template <class D, class Boards>
void add_line_ups(D direction, const Pieces<Boards>& behind, const Pieces<Boards>& board, const Pieces<Boards>& ahead,
                  Motifs<Boards>& motifs) noexcept {
  const Boards backed = behind.sliders(direction) & facing_friend(board, behind);
  const Boards shielding = behind.sliders(direction) & facing_foe(board, behind) & facing_friend(board, ahead);
  add_intersection(motifs.checkers, board.sliders(direction) & facing_foe(board, ahead), ahead.kings);
  add_intersection(motifs.pinned, shielding, ahead.kings);
  add_intersection(motifs.skewered, shielding, dearest_of_three(direction, behind, board, ahead));
  add_intersection(motifs.batteries, backed, board.sliders(direction));
  add_intersection(motifs.discoverers, backed, facing_foe(board, ahead));
}

template <class Boards, class View>
void add_sliders(const Pieces<Boards>& board, View view, Motifs<Boards>& motifs, Reach<Boards> (&reach)[2]) noexcept {
  Boards foe_toward[8];
  for_each_line<Boards>([&]<class D>(D direction) {
    using Back = D::Back;
    const Pieces<Boards> ahead = view(direction), behind = view(Back());
    for_each_side([&]<class Us>(Us us) {
      reach[Us::index].add(direction, us, ahead);
      reach[Us::index].add(direction, us, behind);
    });
    add_line_ups(direction, behind, board, ahead, motifs);
    add_line_ups(direction, ahead, board, behind, motifs);

    foe_toward[D::index] = facing_foe(board, ahead);
    foe_toward[Back::index] = facing_foe(board, behind);
    const Boards aims_ahead = board.sliders(direction) & foe_toward[D::index];
    const Boards aims_behind = board.sliders(direction) & foe_toward[Back::index];
    add_intersection(motifs.line, aims_ahead, aims_behind);
    motifs.targets.add(aims_ahead);
    motifs.targets.add(aims_behind);
  });
  motifs.targets = total(motifs.targets);
  for_each_direction<Boards>([&]<class D>(D direction) {
    add_intersection(motifs.forked, foe_toward[D::index],
                     facing<D>(motifs.targets.twice & board.sliders(direction), board.occupied));
  });
}

// Calls `emit(side, plane number, squares)` for all 48 planes. A plane that `emit` ignores is not computed.
// `view(direction)` gives what look() does.
template <class Boards, class View, class Emit>
void find_planes(const Pieces<Boards>& board, View view, Emit emit) noexcept {
  Motifs<Boards> motifs;
  Reach<Boards> reach[2];
  add_sliders(board, view, motifs, reach);

  Boards attacked[2];
  for_each_side([&]<class Us>(Us us) {
    using Them = Us::Other;
    const auto put = [&](Plane plane, Boards squares) { emit(us, static_cast<int>(plane), squares); };
    const auto put_six = [&](Plane first, const Boards(&by_piece)[6]) {
      for (int piece = 0; piece < 6; ++piece) emit(us, static_cast<int>(first) + piece, by_piece[piece]);
    };
    const Reach<Boards>& sliders = reach[Us::index];
    const auto [by_rooks, by_bishops] = total(sliders.lesser);
    const auto [straight, diagonal] = total(sliders.targets);
    const Boards own = board.of(us), enemy = board.of(Them());
    const Boards pawns = own & board.pawns, knights = own & board.knights, king = own & board.kings;

    const SquareCounts<Boards> by_pawns = count_pawn_attacks<Us>(pawns), by_knights = count_jumps(knights);
    const Boards by_king = king_attacks(king);
    SquareCounts<Boards> attackers = merge(total(sliders.attackers), merge(by_pawns, by_knights));
    attackers.add(by_king);
    attacked[Us::index] = attackers.once;
    put_six(Plane::attacks, {by_pawns.once, by_knights.once, by_bishops, by_rooks, total(sliders.queens), by_king});
    put(Plane::attacked_twice, attackers.twice);

    const Boards pawn_forks = count_pawn_attacks<Them>(enemy).twice;
    const SquareCounts<Boards> jumps = count_jumps(enemy), steps = count_steps(enemy);
    put_six(Plane::fork_squares,
            {pawn_forks, jumps.twice, diagonal.twice, straight.twice, merge(diagonal, straight).twice, steps.twice});

    const Boards forking_pawns = pawns & pawn_forks, forking_knights = knights & jumps.twice;
    const Boards forking_king = king & steps.twice, enemy_king = enemy & board.kings;
    put(Plane::forkers, (own & motifs.targets.twice) | forking_pawns | forking_knights | forking_king);
    put(Plane::forkers_multiple, (own & motifs.targets.thrice) | (knights & jumps.thrice) | (king & steps.thrice));
    put(Plane::forkers_line, own & total(motifs.line));
    put(Plane::forkers_vee, own & motifs.vee());
    put(Plane::forked, enemy & (total(motifs.forked) | pawn_attacks<Us>(forking_pawns) |
                                knight_attacks(forking_knights) | if_any(forking_king, by_king)));
    put(Plane::checkers, (own & total(motifs.checkers)) | (pawns & pawn_attacks<Them>(enemy_king)) |
                             (knights & knight_attacks(enemy_king)));
    put(Plane::pinned, enemy & total(motifs.pinned));
    put(Plane::skewered, enemy & total(motifs.skewered));
    put(Plane::batteries, own & total(motifs.batteries));
    put(Plane::discoverers, own & total(motifs.discoverers));
  });
  for_each_side([&]<class Us>(Us us) {
    using Them = Us::Other;
    emit(us, static_cast<int>(Plane::hanging),
         board.of(Them()) & ~board.kings & attacked[Us::index] & ~attacked[Them::index]);
  });
}

template <class Boards>
FORKSCAN_FLATTEN void planes(const internal::BoardTile& tile, std::size_t count, internal::PlaneTile& out) noexcept {
  for (std::size_t row = 0; row < count; row += lanes<Boards>) {
    prefetch_next_tile<Boards>(tile, row);
    auto& block = out.blocks[row / internal::block_size];
    const Pieces<Boards> board = load_pieces<Boards>(tile, row);
    const auto view = [&]<class D>(D) { return look<D>(board); };
    find_planes(board, view, [&]<class Us>(Us, int plane, Boards squares) {
      store_lanes(&block[Us::index][plane][row % internal::block_size], squares);
    });
  }
}

}  // namespace forkscan::generic
