// The way from candidates to tactics: each move gets a word in a queue, and from there a lane of its own to be graded
// in.
#pragma once

#include <bit>
#include <cstddef>

#include "entry.hpp"
#include "generic/candidates.hpp"
#include "generic/grade.hpp"

namespace forkscan::generic {

using internal::TileTactic;

// Graded::head is copied over the first word of a TileTactic.
static_assert(std::endian::native == std::endian::little && offsetof(TileTactic, color) * 8 == tactic_field::color &&
              offsetof(TileTactic, origin) * 8 == tactic_field::origin &&
              offsetof(TileTactic, square) * 8 == tactic_field::square &&
              offsetof(TileTactic, piece) * 8 == tactic_field::piece &&
              offsetof(TileTactic, flags) * 8 == tactic_field::flags &&
              offsetof(TileTactic, gain) * 8 == tactic_field::gain &&
              offsetof(TileTactic, row) * 8 == tactic_field::row && offsetof(TileTactic, targets) == sizeof(Bitboard));

// How to get from a set's number and a destination back to the whole move.
struct MoveTable {
  Bitboard fields[2 * sets_per_side];  // What all moves of a set share.
  // By Step::index: where a piece may have come from, on a board rotated to put its destination on a1.
  Bitboard trails[16];
};

inline constexpr MoveTable move_table = [] {
  MoveTable table{};
  const auto describe = [&]<class D>(D) {
    const int reach = D::index < 8 ? 7 : 1;
    for (int steps = 1; steps <= reach; ++steps) table.trails[D::index] |= std::rotr(Bitboard{1}, steps * D::bits);
    for (int side = 0; side < 2; ++side) {
      const Bitboard fields = D::index << move_field::step | side << move_field::color;
      table.fields[sets_per_side * side + D::index] = fields;
      if (D::index < 8 && D::north == 1 - 2 * side)
        table.fields[sets_per_side * side + knight_promotions + D::east] = fields | 1 << move_field::to_knight;
    }
  };
  for_each_direction(describe);
  for_each_jump(describe);
  return table;
}();

// Replaces each move's step by its origin: the nearest piece on the trail behind its destination. A trail wraps round
// the board, but only beyond that piece.
template <class Boards>
Boards with_origins(Boards moves, Boards occupied) noexcept {
  const Boards step = field<move_field::step>(moves), destination = field<move_field::destination>(moves);
  const Boards behind = rotate_each(occupied, destination) & Picker<Boards>(step)(move_table.trails);
  // An even step runs up the board, so the nearest piece behind it is the highest. For an odd one it is the lowest.
  const Boards farther = overlap(step, Boards(1)).only(behind + Boards(everywhere));
  const Boards origin = (destination + highest_square(behind & ~farther)) & Boards(63);
  return moves ^ (step ^ origin) << move_field::origin;
}

inline constexpr int usual_moves = 3;  // Nine sets in ten have no more.

// Writes the listed moves among the first `count` lanes, if they have all the `required` flags. Returns their end.
template <class Boards, class AnyTactic>
AnyTactic* list_graded(const Graded<Boards>& graded, std::size_t count, unsigned required, AnyTactic* out) noexcept {
  constexpr unsigned listing =
      flag::double_attack | flag::discovered_check | flag::skewer | flag::pin | internal::worthy_target;
  const auto flags = [](Bitboard bits) { return Boards(bits << tactic_field::flags); };
  const Where<Boards> listed = overlap(graded.head, flags(listing)) & ~overlap(~graded.head, flags(required));
  return list_pairs(listed.bits() & ((1U << count) - 1), graded.head, graded.targets, out);
}

template <class Boards>
class MoveQueue {
 public:
  MoveQueue(const internal::BoardTile& tile, unsigned required, TileTactic* out) noexcept
      : tile_(tile), required_(required), out_(out) {}

  // `sets` and `pinnable` belong to the rows from `first` on.
  void push(std::size_t first, const MoveSets<Boards>& sets, Boards pinnable) noexcept {
    store_lanes(&pinnable_[first], pinnable);
    std::size_t end = size_;
    sets.for_each_filled([&](std::size_t lane, std::size_t set, Bitboard squares) {
      end += list_squares<Boards, usual_moves>(squares, move_table.fields[set] | (first + lane) << move_field::row,
                                               moves_ + end);
      if (end < enough) [[likely]]
        return;
      trace_origins(first, end);
      flush();
      end = 0;
    });
    trace_origins(first, end);
  }

  // Grades the moves that are waiting, and lists those that have all the required flags. Returns the end of the list.
  [[gnu::noinline]] FORKSCAN_FLATTEN TileTactic* flush() noexcept {
    const std::size_t size = size_;
    if (size == 0) return out_;
    pad(moves_ + size);
    const unsigned required = required_;
    TileTactic* out = out_;
    for (std::size_t slot = 0, taken = 0; slot < size; slot += taken) {
      // Each lane picks its board from a window of rows. A move whose row lies beyond it waits for the next turn.
      const std::size_t first = row_in(slot);
      taken = size - slot < lanes<Boards> ? size - slot : lanes<Boards>;
      while (row_in(slot + taken - 1) >= first + window<Boards>) --taken;

      const auto moves = load_lanes<Boards>(&moves_[slot]);
      const Picker<Boards> picker(shift_bits<-move_field::row>(moves) - Boards(first));
      const auto pick = [&](const Bitboard* column) { return picker(column + first); };
      const Graded<Boards> graded = grade(pieces_from<Boards>(tile_, pick), pick(pinnable_), moves, required_);
      out = list_graded(graded, taken, required, out);
    }
    size_ = 0;
    return out_ = out;
  }

 private:
  // With so many moves it matters little that the last vector is not full.
  static constexpr std::size_t enough = 512;

  // Gives the lanes beyond the end a sound move to work on.
  static void pad(Bitboard* end) noexcept { store_lanes(end, Boards(end[-1])); }
  [[nodiscard]] std::size_t row_in(std::size_t slot) const noexcept { return moves_[slot] >> move_field::row; }

  // Completes the moves that have been written up to `end`, which belong to the rows from `first` on.
  void trace_origins(std::size_t first, std::size_t end) noexcept {
    if (end == size_) return;
    pad(moves_ + end);
    for (std::size_t slot = size_; slot < end; slot += lanes<Boards>) {
      const auto moves = load_lanes<Boards>(moves_ + slot);
      const Picker<Boards> pick(shift_bits<-move_field::row>(moves) - Boards(first));
      const Boards occupied = pick(&tile_.by_color[0][first]) | pick(&tile_.by_color[1][first]);
      store_lanes(moves_ + slot, with_origins(moves, occupied));
    }
    size_ = end;
  }

  alignas(64) Bitboard moves_[enough + 64 + internal::overshoot];  // The last set may have any number of squares.
  alignas(64) Bitboard pinnable_[internal::tile_size + 16] = {};   // With room for a Picker's last window.
  const internal::BoardTile& tile_;
  std::size_t size_ = 0;
  unsigned required_;
  TileTactic* out_;
};

// Says where each row's tactics end, of all those up to `end`.
template <class Boards>
void end_rows(internal::TileRows<TileTactic> tactics, const TileTactic* end, std::size_t count) noexcept {
  for (std::size_t row = 0; row < count; ++row) tactics.ends[row] = 0;
  const auto size = static_cast<std::uint32_t>(end - tactics.values);
#pragma GCC unroll 4
  for (std::uint32_t at = 0; at < size; ++at) tactics.ends[tactics.values[at].row] = at + 1;
  end_empty_rows<Boards>(tactics.ends, count);
}

}  // namespace forkscan::generic
