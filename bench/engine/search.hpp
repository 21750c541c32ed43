// A small alpha-beta search, which can make three uses of forkscan/engine.hpp.
#pragma once

#include <functional>
#include <limits>
#include <stop_token>
#include <vector>

#include "move_picker.hpp"
#include "net.hpp"

namespace forkscan {

inline constexpr int deepest_ply = 64;
inline constexpr int mate = 30'000;  // Less the plies that it takes.

constexpr bool is_mate(int score) { return score >= mate - deepest_ply || score <= deepest_ply - mate; }

// What the search does with the mover's WINNING double attacks.
struct Uses {
  bool try_early = false;  // After captures, before the other quiet moves.
  bool never_reduce = false;
  bool at_horizon = false;  // In the first ply of quiescence, beside the captures.
};

// The first ply is searched to its end whatever these say, so that there is a move to play.
struct Limits {
  int depth = deepest_ply;
  std::uint64_t nodes = std::numeric_limits<std::uint64_t>::max();
  double seconds = std::numeric_limits<double>::infinity();
  std::stop_token stop;
};

struct Verdict {
  Move move;  // None if the game is over.
  int score = 0, depth = 0;
  std::uint64_t nodes = 0;
  double seconds = 0;
};

class Search {
 public:
  Net net;
  Uses uses;

  // Forgets all earlier searches.
  void reset(std::size_t table_megabytes);
  // Deepens ply by ply from the last position of `game`, and tells `report` of each depth. It needs 2 MB of stack.
  Verdict run(std::span<const Position> game, const Limits& limits,
              const std::function<void(const Verdict&)>& report = {});

 private:
  // What the transposition table knows of a position: at `depth`, its score lies from `lower` to `upper`.
  struct Entry {
    std::uint64_t hash = 0;
    Move move;
    std::int16_t depth = 0, lower = -mate, upper = mate;
  };
  // Where quiescence is: in its first ply, just after a double attack there, or further on.
  enum class Calm : std::uint8_t { horizon, forked, deeper };

  int visit(const Position& position, int depth, int ply, int alpha, int beta);
  int alpha_beta(const Position& position, int depth, int ply, int alpha, int beta);
  bool is_surely_above(const Position& position, int depth, int ply, int beta);
  Verdict try_moves(const Position& position, Move first, int depth, int ply, int alpha, int beta);
  int quiesce(const Position& position, Calm calm, int ply, int alpha, int beta);
  [[nodiscard]] bool is_draw(const Position& position) const;
  bool count_node_or_stop();

  std::vector<Entry> table_ = std::vector<Entry>(1);
  History history_{};
  std::vector<std::uint64_t> line_;  // The hashes of the game, and of the search down to the present node.
  Limits limits_;
  Verdict verdict_;
  double start_ = 0;
  bool is_stopped_ = false;
};

}  // namespace forkscan
