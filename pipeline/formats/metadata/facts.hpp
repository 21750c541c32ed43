// The facts that a record may state, and the names under which PGN's tags and tables' columns state them.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "forkscan/chess.hpp"

namespace forkscan {

enum class Fact : std::uint8_t {
  // Pairs, with White's first.
  white_elo,
  black_elo,
  white_title,
  black_title,
  white_type,
  black_type,
  white_name,
  black_name,
  white_ai_level,
  black_ai_level,
  white_is_computer,
  black_is_computer,

  time_control,
  base_seconds,
  increment_seconds,
  days_per_move,
  speed,
  game_id,
  link,
  site,
  clock_list,  // Lichess's API: centiseconds after each ply.

  // Of one position.
  mover_elo,
  opponent_elo,
  mover_is_bot,
  opponent_is_bot,
  clock,
  clock_ms,

  puzzle_id,
  puzzle_rating,
  themes,
};
inline constexpr std::size_t fact_count = static_cast<std::size_t>(Fact::themes) + 1;

constexpr Fact for_color(Fact whites, Color color) {
  return Fact(std::to_underlying(whites) + std::to_underlying(color));
}

struct FactName {
  enum Where : std::uint8_t { pgn = 1, games = 2, positions = 4, puzzles = 8 };

  std::string_view name;  // Folded.
  Fact fact;
  unsigned where;  // The kinds of input in which the name has this meaning.
};

// Of two names for one fact, the earlier is the more telling.
std::span<const FactName> fact_names();

std::optional<Fact> fact_of_pgn_tag(std::string_view name);

}  // namespace forkscan
