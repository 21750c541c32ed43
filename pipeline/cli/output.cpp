#include "cli/output.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace forkscan {

void show(std::string_view line) { std::puts(printable(line).c_str()); }

std::string byte_size(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes) / 1000;
  std::string_view prefixes = "kMGTP";
  for (; size >= 1000 && prefixes.size() > 1; prefixes.remove_prefix(1)) size /= 1000;
  return fmt::format("{:.1f} {}B", size, prefixes[0]);
}

std::vector<std::string> convention_lines(const std::vector<Origin>& origins) {
  std::map<std::string_view, std::vector<const Origin*>, std::greater<>> users;  // Scores come before results.
  for (const Origin& origin : origins)
    for (std::string_view rest = origin.convention; !rest.empty();)
      users[trim(take_until(rest, ';'))].push_back(&origin);
  std::vector<std::string> lines;
  for (const auto& [assumed, of] : users) {
    const std::string which = of.size() == origins.size() ? ""
                              : of.size() == 1 ? " of " + of[0]->path
                                               : fmt::format(" of {} and {} more", of[0]->path, of.size() - 1);
    lines.push_back(fmt::format("  assumed{}: {}", which, assumed));
  }
  return lines;
}

std::vector<std::string> tally_lines(const Tally& tally) {
  std::vector<std::string> lines;
  for (const auto& [reason, number] : tally.skipped)
    lines.push_back(fmt::format("  skipped {}: {}", counted(number, "record"), reason));
  for (const auto& [reason, number] : tally.dropped)
    lines.push_back(fmt::format("  dropped {}: {}", counted(number, "position"), reason));
  for (const auto& [reason, number] : tally.notes)
    lines.push_back(fmt::format("  noted {}: {}", counted(number, "time"), reason));
  return lines;
}

}  // namespace forkscan
