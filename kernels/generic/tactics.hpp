// Tactics: finds the candidates of a vector of boards, and has them all graded.
#pragma once

#include "generic/move_queue.hpp"

namespace forkscan::generic {

// Finds the candidates, with the guards' help if they must be SAFE. Returns the pinnable pieces.
template <class Boards, class Tile, class Take>
Boards survey_moves(const Tile& tile, Take take, const Survey<Boards>& survey, unsigned required,
                    MoveSets<Boards>& out) noexcept {
  Dangers<Boards> dangers = find_dangers(survey);
  if ((required & flag::safe) != 0) add_guards(survey, dangers);
  find_candidates(tile, take, survey, dangers, required, out);
  return dangers.pinnable;
}

// Returns the pinnable pieces.
template <class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN Boards survey_for_tactics(const internal::BoardTile& tile, std::size_t row,
                                                             unsigned required, MoveSets<Boards>& out) noexcept {
  const Survey<Boards> survey(load_pieces<Boards>(tile, row));
  return survey_moves(tile, take_rows<Boards>(row), survey, required, out);
}

template <class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN void tactics(const internal::BoardTile& tile, std::size_t count, unsigned required,
                                                internal::TileRows<TileTactic> out) noexcept {
  MoveQueue<Boards> queue(tile, required, out.values);
  for (std::size_t first = 0; first < count; first += lanes<Boards>) {
    prefetch_next_tile<Boards>(tile, first);
    MoveSets<Boards> candidates;
    const Boards pinnable = survey_for_tactics(tile, first, required, candidates);
    queue.push(first, candidates, pinnable);
  }
  end_rows<Boards>(out, queue.flush(), count);
}

}  // namespace forkscan::generic
