// The `forks` feature set: twenty planes for each colour, listed as indices in White's view.
#pragma once

#include "generic/idle_attacks.hpp"
#include "generic/planes.hpp"
#include "generic/tactics.hpp"

namespace forkscan::generic {

namespace fork_plane {
inline constexpr int winning = 0, safe = 6, winning_targets = 12, first_standing = 13, count = 20;
inline constexpr Plane standing[] = {Plane::forkers, Plane::forked,    Plane::pinned,     Plane::skewered,
                                     Plane::hanging, Plane::batteries, Plane::discoverers};
}  // namespace fork_plane

template <class Boards>
using ForkPlanes = SquareSets<Boards, 2 * fork_plane::count>;

inline constexpr unsigned safe_double_attack = flag::safe | flag::double_attack;
inline constexpr int usual_squares = 4;  // Only one plane in a hundred has more.

// Fills in the planes that need no move, and clears the others.
template <class Boards, class View, class Planes>
void begin_fork_planes(const Pieces<Boards>& board, View view, Planes& planes) noexcept {
  Boards standing[2][plane_count];
  find_planes(board, view, [&]<class Us>(Us, int plane, Boards squares) { standing[Us::index][plane] = squares; });
  for_each_side([&]<class Us>(Us) {
    int set = fork_plane::count * Us::index;
#pragma GCC unroll 13
    for (int plane = 0; plane < fork_plane::first_standing; ++plane) planes.put(set++, Boards(0));
#pragma GCC unroll 7
    for (const Plane plane : fork_plane::standing) planes.put(set++, standing[Us::index][static_cast<int>(plane)]);
  });
}

// Marks a tactic, if it is a SAFE double attack, in the words that `plane(number)` refers to.
template <class AnyTactic, class PlaneOf>
void add_tactic(const AnyTactic& tactic, PlaneOf plane) noexcept {
  const unsigned flags = tactic.flags;
  const auto if_has = [&](unsigned all) { return -static_cast<Bitboard>((flags & all) == all); };
  const int side = fork_plane::count * static_cast<int>(tactic.color), piece = static_cast<int>(tactic.piece);
  const Bitboard square = Bitboard{1} << tactic.square;
  plane(side + fork_plane::safe + piece) |= square & if_has(safe_double_attack);
  plane(side + fork_plane::winning + piece) |= square & if_has(flag::winning);
  plane(side + fork_plane::winning_targets) |= tactic.targets & if_has(flag::winning);
}

template <class Boards>
void add_tactics(const TileTactic* tactic, const TileTactic* end, ForkPlanes<Boards>* tile_planes) noexcept {
  for (; tactic != end; ++tactic) {
    ForkPlanes<Boards>& planes = tile_planes[tactic->row / lanes<Boards>];
    const std::size_t lane = tactic->row % lanes<Boards>;
    add_tactic(*tactic, [&](int plane) -> Bitboard& { return planes.at(plane, lane); });
  }
}

// Fills `planes` as far as that needs no grading, and `candidates` with the moves that do. Returns the pinnable pieces.
template <class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN Boards survey_for_forks(const internal::BoardTile& tile, std::size_t row,
                                                           MoveSets<Boards>& __restrict candidates,
                                                           ForkPlanes<Boards>& __restrict planes) noexcept {
  const Survey<Boards> survey(load_pieces<Boards>(tile, row));
  const auto view = [&](auto direction) { return survey.ahead(direction); };
  begin_fork_planes(survey.board, view, planes);
  const Boards pinnable = survey_moves(tile, take_rows<Boards>(row), survey, safe_double_attack, candidates);
  take_idle_attacks(survey, candidates, [&]<class Us>(Us, Piece piece, Boards squares) {
    planes.add(fork_plane::count * Us::index + fork_plane::safe + static_cast<int>(piece), squares);
  });
  return pinnable;
}

// Where only the WINNING moves are to be listed, most others need not be graded.
template <class Boards>
void fill_planes_and_list_winning(const internal::BoardTile& tile, std::size_t count, ForkPlanes<Boards>* planes,
                                  internal::TileRows<TileTactic> out) noexcept {
  // survey_for_forks() fills a 32 KiB instruction cache, so no other code runs between its calls.
  constexpr std::size_t max_vector_count = internal::tile_size / lanes<Boards>;
  MoveSets<Boards> candidates[max_vector_count];
  Boards pinnable[max_vector_count];
  for (std::size_t index = 0; index * lanes<Boards> < count; ++index) {
    prefetch_next_tile<Boards>(tile, index * lanes<Boards>);
    pinnable[index] = survey_for_forks(tile, index * lanes<Boards>, candidates[index], planes[index]);
  }
  MoveQueue<Boards> queue(tile, safe_double_attack, out.values);
#pragma GCC unroll 1
  for (std::size_t index = 0; index * lanes<Boards> < count; ++index)
    queue.push(index * lanes<Boards>, candidates[index], pinnable[index]);
  const TileTactic* const end = queue.flush();
  add_tactics(out.values, end, planes);

  TileTactic* winning = out.values;
  for (const TileTactic* next = out.values; next != end; ++next) {
    const bool wins = (next->flags & flag::winning) != 0;
    __builtin_memmove(winning, next, sizeof *next);
    winning += wins ? 1 : 0;
  }
  end_rows<Boards>(out, winning, count);
}

template <class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN void fill_planes_from(internal::TileRows<TileTactic> tactics,
                                                         const internal::BoardTile& tile, std::size_t count,
                                                         ForkPlanes<Boards>* planes) noexcept {
  for (std::size_t first = 0; first < count; first += lanes<Boards>) {
    const Pieces<Boards> board = load_pieces<Boards>(tile, first);
    const auto view = [&]<class D>(D) { return look<D>(board); };
    begin_fork_planes(board, view, planes[first / lanes<Boards>]);
  }
  add_tactics(tactics.values, tactics.values + tactics.ends[count - 1], planes);
}

template <class Boards>
FORKSCAN_FLATTEN void forks(const internal::BoardTile& tile, std::size_t count, unsigned required,
                            internal::TileRows<TileTactic> listed, internal::TileRows<std::uint16_t> indices) noexcept {
  ForkPlanes<Boards> planes[internal::tile_size / lanes<Boards>];
  if ((required & flag::winning) != 0) {
    fill_planes_and_list_winning(tile, count, planes, listed);
  } else {
    tactics<Boards>(tile, count, required, listed);
    fill_planes_from(listed, tile, count, planes);
  }

  std::size_t size = 0;
  for (std::size_t row = 0; row < count; ++row) indices.ends[row] = 0;
  for (std::size_t first = 0; first < count; first += lanes<Boards>) {
    std::uint32_t* const ends = indices.ends + first;
    planes[first / lanes<Boards>].for_each_filled([&](std::size_t lane, std::size_t set, Bitboard squares) {
      size += list_squares<Boards, usual_squares>(squares, 64 * set, indices.values + size);
      ends[lane] = static_cast<std::uint32_t>(size);
    });
  }
  end_empty_rows<Boards>(indices.ends, count);
}

}  // namespace forkscan::generic
