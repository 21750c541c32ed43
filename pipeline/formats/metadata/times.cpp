#include "formats/metadata/times.hpp"

#include "base/text.hpp"

namespace forkscan {
namespace {

// Takes "59" or "59.9". Nine digits fit every column of seconds.
std::optional<double> take_seconds(std::string_view& text) {
  unsigned whole = 0;
  if (const std::size_t digits = take_digits(text, whole); digits == 0 || digits > 9) return std::nullopt;
  if (!take(text, ".")) return whole;
  double fraction = 0, scale = 1;
  for (const char digit : take_while(text, is_digit).substr(0, 9)) {
    fraction = 10 * fraction + (digit - '0');
    scale *= 10;
  }
  return whole + fraction / scale;
}

std::optional<TimeControl> parse_period(std::string_view text) {
  if (std::string_view rest = text; !take_while(rest, is_digit).empty() && take(rest, "/")) text = rest;  // Its moves.
  else take(text, "*");  // A sandglass.
  const std::optional<double> base = take_seconds(text), increment = take(text, "+") ? take_seconds(text) : 0;
  if (!base || !increment || !text.empty()) return std::nullopt;
  return TimeControl{*base, *increment};
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  std::string with_point(text);
  if (const std::size_t comma = text.find(','); comma != npos && text.size() - comma <= 3) with_point[comma] = '.';
  const std::optional<double> seconds = to_number<double>(with_point);
  return seconds >= 0 && seconds < 1e10 ? seconds : std::nullopt;
}

std::optional<double> parse_clock(std::string_view text) {
  const auto take_field = [&](unsigned& value) {
    const std::size_t digits = take_digits(text, value);
    return digits > 0 && digits < 9 && take(text, ":");
  };
  unsigned hours = 0, minutes = 0;
  if (!take_field(hours) || !take_field(minutes)) return std::nullopt;
  const std::optional<double> seconds = take_seconds(text);
  if (!seconds || !text.empty()) return std::nullopt;
  return 3600.0 * hours + 60.0 * minutes + *seconds;
}

std::optional<TimeControl> parse_time_control(std::string_view text) {
  // "1:30" and "5:00+3" are minutes and seconds, or hours and minutes. A period that has another after it counts moves.
  if (text.contains(':') && !text.substr(0, text.find(':')).contains('/')) return std::nullopt;
  const std::optional<TimeControl> first = parse_period(take_until(text, ':'));
  while (!text.empty())
    if (text.starts_with('0') || !parse_period(take_until(text, ':'))) return std::nullopt;
  return first && first->base + first->increment > 0 ? first : std::nullopt;
}

std::optional<double> parse_days_per_move(std::string_view text) {
  const std::optional<double> days = parse_seconds(take_word(text));
  return is_one_of(folded(text), {"dayspermove", "daypermove"}) ? days : std::nullopt;
}

bool means_no_time_limit(std::string_view time_control) { return is_one_of(time_control, {"-", "inf", "0", "0+0"}); }

std::string_view speed_of(std::string_view time_control) {
  if (time_control == "-") return speed_names.back();
  const std::optional<TimeControl> parsed = parse_time_control(time_control);
  if (!parsed) return {};
  constexpr std::array<double, speed_names.size() - 1> next_speed_from{30, 180, 480, 1500, 21600};
  const double for_forty_moves = parsed->base + 40 * parsed->increment;
  return speed_names[std::ranges::upper_bound(next_speed_from, for_forty_moves) - next_speed_from.begin()];
}

}  // namespace forkscan
