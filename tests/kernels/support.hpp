#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "forkscan/batch.hpp"
#include "reference/features.hpp"

namespace forkscan {

inline void PrintTo(const Tactic& tactic, std::ostream* out) {
  *out << "{color " << static_cast<int>(tactic.color) << ", " << int{tactic.origin} << " to " << int{tactic.square}
       << ", piece " << static_cast<int>(tactic.piece) << ", gain " << int{tactic.gain} << std::hex << ", flags 0x"
       << tactic.flags << ", targets 0x" << tactic.targets << std::dec << "}";
}

inline const std::vector<reference::Game>& test_games() {
  static const auto games = reference::random_games(reference::test_positions(), 1);
  return games;
}

inline Batch batch_of(std::span<const reference::Game> games) {
  Batch batch;
  for (const reference::Game& game : games) batch.push_back(game.board());
  return batch;
}

inline Results evaluated(std::span<const reference::Game> games, const Request& request = {true, Level::all, true}) {
  Results results;
  evaluate(batch_of(games), request, results);
  return results;
}

template <class T>
std::vector<std::remove_const_t<T>> as_vector(std::span<T> values) {
  return {values.begin(), values.end()};
}

inline std::vector<Tactic> sorted(std::span<const Tactic> tactics) {
  std::vector<Tactic> list = as_vector(tactics);
  std::ranges::sort(list);
  return list;
}

inline reference::Planes planes_of(const Results& results, std::size_t row, Color color) {
  reference::Planes planes;
  for (std::size_t plane = 0; plane < plane_count; ++plane) planes[plane] = results.planes.at(row, color, Plane(plane));
  return planes;
}

}  // namespace forkscan
