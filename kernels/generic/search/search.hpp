// The search: a depth-first search in each lane, which answers whether the side to move can win what it needs.
//
// With only yes or no to hand up, no value has to climb the stack ply by ply. When a side fails at a node, it goes back
// to its own deepest node that has moves left, and one bit trick finds that. Here the root has 7 plies left:
//
//   plies left    9 8 7 6 5 4 3 2 1 0
//   unfinished    1 1 1 0 1 1 0 0 0 0     the root's side fails, at any ply from 3 down
//   its plies     1 0 1 0 1 0 1 0 1 0
//   lowest        0 0 0 0 1 0 0 0 0 0     so it goes on from 5, and ply 4 is forgotten
//
// The two plies above the root always count as unfinished, and stop a side that has run out of moves. If the other side
// comes to 8, the answer is yes; if the root's side comes to 9, it is no.
//
// Every step is then the same in all lanes, however deep they are: visit a node, go back if need be, and make a move.
#pragma once

#include "generic/search/next_move.hpp"
#include "generic/search/rows.hpp"
#include "search/slots.hpp"

namespace forkscan::generic {

// What a node keeps while its moves are tried.
template <class Boards>
struct Frame {
  PackedPieces<Boards> pieces;
  Choices<Boards> choices;
  Boards need;

  // Calls `visit(offset, first, second)` with its words, two at a time. Only the first pair ever changes.
  template <class Visit>
  void for_each_pair(Visit visit) noexcept {
    visit(0, choices.targets, choices.tried);
    visit(2, pieces.white, pieces.rqk);
    visit(4, pieces.nbq, pieces.pbk);
    visit(6, choices.favourites.sound, choices.promising);
    visit(8, choices.landings, choices.king_steps);
    visit(10, choices.pushes, choices.pinned);
    visit(12, choices.en_passant, need);
    visit(14, choices.favourites.safe_checks, choices.favourites.profitable);
  }
};

// One vector's share of the slots.
template <class Boards>
class SearchVector {
 public:
  SearchVector(internal::SearchSlots& slots, std::size_t first) noexcept : slots_(slots), first_(first) {}

  // Looks at each lane's node, and leaves in `ply` the one whose next move is to be made.
  [[gnu::noinline]] FORKSCAN_FLATTEN void visit() noexcept {
    const Node<Boards> node{{get(slots_.white), get(slots_.rqk), get(slots_.nbq), get(slots_.pbk)}, get(slots_.passed)};
    const Boards need = get(slots_.need), must_move = get(slots_.must_move);
    const Options<Boards> options = find_options(node, need, must_move, get(slots_.castling));
    set(slots_.must_move, Boards(0));
    set(slots_.castling, Boards(0));
    Bitboard* rows[lanes<Boards>];
    find_frames(rows);
    Frame<Boards>{node.pieces, options.choices, need}.for_each_pair(
        [&](std::size_t offset, Boards one, Boards other) { store_pair(rows, offset, one, other); });

    const Boards ply = get(slots_.ply), root = get(slots_.root), targets = options.choices.targets;
    constexpr Bitboard horizon = 1, last_ply = 2, even_plies = 0x5555;
    // A side that needs nothing may stop, unless it has to move. Stalemate stops it too.
    const Boards has_to_move = filled(must_move).add(options.checkers, targets);
    const Boards stops = is_at_most(need, 0).only(if_none(has_to_move, ply) | if_any(targets, ply & Boards(horizon)));
    // Nothing answers the last ply's move. At the root it is made all the same, so that the caller learns which it is.
    const Boards succeeds = filled(options.sufficient).add(stops, ply & ~root & Boards(last_ply));

    const Boards unfinished = filled(targets).add(get(slots_.unfinished), ply & ~Boards(horizon));
    // The other side must try again if this one succeeds. Otherwise this one must, here or further up.
    const Boards trying = if_any(succeeds, ply << 1) | if_none(succeeds, ply);
    const Boards its_plies = Boards(~even_plies) ^ if_any(trying & Boards(even_plies), Boards(everywhere));
    const Boards next = lowest((unfinished | root << 1 | root << 2) & its_plies);
    // Deeper plies are forgotten. The root's bit outlives a yes, since the caller may ask for another move.
    set(slots_.unfinished, unfinished & ((Boards(0) - next) | root));
    set(slots_.ply, next);
  }

  // Makes that move. Returns a bit for each lane that is beyond its root: what is made there does not matter.
  [[gnu::noinline]] FORKSCAN_FLATTEN std::uint32_t advance() noexcept {
    std::uint32_t ended = 0;
    for (std::size_t lane = 0; lane < lanes<Boards>; ++lane)
      ended |= static_cast<std::uint32_t>(slots_.ply[first_ + lane] > slots_.root[first_ + lane]) << lane;
    Bitboard* rows[lanes<Boards>];
    find_frames(rows);
    Frame<Boards> frame;
    frame.for_each_pair([&](std::size_t offset, Boards& one, Boards& other) { load_pair(rows, offset, one, other); });
    const NodeMove<Boards> move = take_next_move(frame.pieces.unpacked(), frame.choices);
    store_pair(rows, 0, frame.choices.targets, frame.choices.tried);

    const Boards ply = get(slots_.ply), at_root = if_any(ply & get(slots_.root), Boards(everywhere));
    set(slots_.unfinished, get(slots_.unfinished) & ~if_none(frame.choices.targets, ply));
    set(slots_.first_from, blend(at_root, move.from, get(slots_.first_from)));
    set(slots_.first_to, blend(at_root, move.to, get(slots_.first_to)));

    const auto [node, won] = make_move(frame.pieces, move, ply & get(slots_.to_knight));
    set(slots_.white, node.pieces.white);
    set(slots_.rqk, node.pieces.rqk);
    set(slots_.nbq, node.pieces.nbq);
    set(slots_.pbk, node.pieces.pbk);
    set(slots_.passed, node.passed);
    // The other side refutes the move if it leaves the mover one short.
    set(slots_.need, won - frame.need + Boards(1));
    set(slots_.ply, ply >> 1);
    return ended;
  }

 private:
  [[nodiscard]] Boards get(const Bitboard* column) const noexcept { return load_lanes<Boards>(column + first_); }
  void set(Bitboard* column, Boards value) const noexcept { store_lanes(column + first_, value); }

  void find_frames(Bitboard** rows) const noexcept {
    for (std::size_t lane = 0; lane < lanes<Boards>; ++lane)
      rows[lane] = slots_.frames[first_ + lane][__builtin_ctzll(slots_.ply[first_ + lane])];
  }

  internal::SearchSlots& slots_;
  std::size_t first_;
};

template <class Boards>
std::uint32_t search(internal::SearchSlots& slots, std::size_t count) noexcept {
  const auto in_use = static_cast<std::uint32_t>((Bitboard{1} << count) - 1);
  std::uint32_t ended = 0;
  while ((ended & in_use) == 0) {
    for (std::size_t first = 0; first < count; first += lanes<Boards>) SearchVector<Boards>(slots, first).visit();
    for (std::size_t first = 0; first < count; first += lanes<Boards>)
      ended |= SearchVector<Boards>(slots, first).advance() << first;
  }
  return ended & in_use;
}

}  // namespace forkscan::generic
