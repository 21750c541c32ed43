// Clocks and time controls, as games spell them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace forkscan {

// A cell's seconds, or other units of time: "180", "0.6", "0,6" or "1.2E+03". "1,200" could be either of two numbers.
std::optional<double> parse_seconds(std::string_view text);
// Seconds, from "0:03:00" or "0:02:59.9".
std::optional<double> parse_clock(std::string_view text);

// The first period of a game, in seconds.
struct TimeControl {
  double base = 0, increment = 0;
};

// "180+2", "600", "1/259200", "40/5400+30:1800+30" or "*180".
std::optional<TimeControl> parse_time_control(std::string_view text);
// Returns the days of "3 days per move", as Lichess spells a correspondence game.
std::optional<double> parse_days_per_move(std::string_view text);
// "-", and what engine matches write for that.
bool means_no_time_limit(std::string_view time_control);

inline constexpr std::array<std::string_view, 6> speed_names{"ultrabullet", "bullet",    "blitz",
                                                             "rapid",       "classical", "correspondence"};
// One of those, by Lichess's rule; or empty.
std::string_view speed_of(std::string_view time_control);

}  // namespace forkscan
