#include "formats/metadata/request.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/metadata/times.hpp"

namespace forkscan {
namespace {

// chess.com writes 600 where Lichess writes 600+0.
std::string_view without_zero_increment(std::string_view time_control) {
  return time_control.substr(0, time_control.size() - (time_control.ends_with("+0") ? 2 : 0));
}

bool has_time_control(std::span<const std::string> wanted, std::string_view time_control) {
  const std::string_view speed = speed_of(time_control), plain = without_zero_increment(time_control);
  return std::ranges::any_of(
      wanted, [&](std::string_view one) { return one == speed || without_zero_increment(one) == plain; });
}

template <class Number>
bool is_outside(Number value, std::optional<Number> least, std::optional<Number> most) {
  return value < least.value_or(value) || value > most.value_or(value);
}

}  // namespace

const char* MetadataFilter::objection_to_game(const Metadata& metadata, std::string_view time_control) const {
  if (min_elo || max_elo) {
    const auto [lower, higher] = std::minmax(metadata.mover_elo, metadata.opponent_elo);
    if (lower == Metadata::unknown) return "rating unknown";
    if (is_outside<int>(lower, min_elo, max_elo) || is_outside<int>(higher, min_elo, max_elo))
      return "rating out of range";
  }
  if (!time_controls.empty() && !has_time_control(time_controls, time_control))
    return time_control.empty() ? "time control unknown" : "another time control";
  if (drop_bots && (metadata.mover_is_bot == 1 || metadata.opponent_is_bot == 1)) return "a player is a bot";
  if (!min_puzzle_rating && !max_puzzle_rating) return nullptr;
  if (metadata.puzzle_rating == Metadata::unknown) return "puzzle rating unknown";
  return is_outside<int>(metadata.puzzle_rating, min_puzzle_rating, max_puzzle_rating) ? "puzzle rating out of range"
                                                                                       : nullptr;
}

const char* MetadataFilter::objection_to_clock(const Metadata& metadata) const {
  if (!min_clock && !max_clock) return nullptr;
  if (metadata.clock_ms == Metadata::unknown) return "clock unknown";
  return is_outside(metadata.clock_ms / 1000.0, min_clock, max_clock) ? "clock out of range" : nullptr;
}

Options metadata_filter_options(MetadataFilter& filter) {
  using namespace option;
  const auto add_time_control = [&filter](const std::string& given) {
    if (!std::ranges::contains(speed_names, given) && !parse_time_control(given) && !means_no_time_limit(given))
      throw UsageError(fmt::format("--time-control is {}; give one such as 180+2, or choose from {}", excerpt(given),
                                   fmt::join(speed_names, ", ")));
    filter.time_controls.push_back(given);
  };
  constexpr int highest_rating = 32767;
  constexpr double longest_clock = 2'000'000;
  return {
      ranged("--min-elo", filter.min_elo, 0, highest_rating,
             "Keep games in which both players are known to be rated at least N"),
      ranged("--max-elo", filter.max_elo, 0, highest_rating,
             "Keep games in which both players are known to be rated at most N"),
      repeated(
          "--time-control", "X", add_time_control,
          fmt::format("Keep games with a time control such as 180+2, or of a speed:\n{}", fmt::join(speed_names, ", ")))
          .recording(unless_empty(filter.time_controls)),
      ranged("--min-clock", filter.min_clock, 0.0, longest_clock,
             "Keep positions whose mover is known to have at least X seconds left"),
      ranged("--max-clock", filter.max_clock, 0.0, longest_clock,
             "Keep positions whose mover is known to have at most X seconds left"),
      toggle("--drop-bots", filter.drop_bots, "Drop games in which a player is marked as a bot"),
      ranged("--min-puzzle-rating", filter.min_puzzle_rating, 0, highest_rating,
             "Keep Lichess's puzzles that are rated at least N"),
      ranged("--max-puzzle-rating", filter.max_puzzle_rating, 0, highest_rating,
             "Keep Lichess's puzzles that are rated at most N"),
  };
}

void validate(const MetadataFilter& filter, std::string_view input, const PossibleMetadata& has) {
  const auto require = [&](bool is_asked, bool may_have, std::string_view fact, std::string_view options) {
    if (!is_asked || may_have) return;
    throw UsageError(fmt::format(
        "{}: has no {}, so it cannot be filtered by {}; PGN, tables and datasets made with --metadata may have them",
        input, fact, options));
  };
  const auto require_limits = [&](const auto& least, const auto& most, bool may_have, std::string_view fact,
                                  std::string_view name) {
    if (most && least > most) throw UsageError(fmt::format("--min-{0} is above --max-{0}", name));
    require(least || most, may_have, fact, fmt::format("--min-{0} or --max-{0}", name));
  };
  require_limits(filter.min_elo, filter.max_elo, has.ratings, "ratings of both players", "elo");
  require_limits(filter.min_clock, filter.max_clock, has.clocks, "clocks", "clock");
  require_limits(filter.min_puzzle_rating, filter.max_puzzle_rating, has.puzzle_ratings, "puzzle ratings",
                 "puzzle-rating");
  require(!filter.time_controls.empty(), has.time_controls, "time controls", "--time-control");
  require(filter.drop_bots, has.bots, "marks for bots", "--drop-bots");
}

}  // namespace forkscan
