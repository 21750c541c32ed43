#include "report/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkscan::report {

std::string percent(double share) {
  const bool is_near_end = (share > 0 && share < 0.095) || (share > 0.99 && share < 1);
  if (!is_near_end) return fmt::format("{:.0f}%", 100 * share);
  return share < 0.0005 ? "under 0.1%" : fmt::format("{:.1f}%", std::min(100 * share, 99.9));
}

std::string short_name(std::string_view path) {
  constexpr std::size_t head = 30, tail = 80;
  if (path.size() <= head + tail + 10) return std::string(path);
  const auto start_of_character = [&](std::size_t at) {
    for (int step = 0; step < 3 && (path[at] & 0xC0) == 0x80; ++step) --at;
    return at;
  };
  return fmt::format("{}...{}", path.substr(0, start_of_character(head)),
                     path.substr(start_of_character(path.size() - tail)));
}

}  // namespace forkscan::report
