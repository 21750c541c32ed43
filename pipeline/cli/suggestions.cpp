#include "cli/suggestions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace forkscan {
namespace {

// How many letters must be added, dropped, changed or swapped with their neighbour.
std::size_t slips_between(std::string_view one, std::string_view other) {
  std::vector slips(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
  for (std::size_t i = 0; i <= one.size(); ++i)
    for (std::size_t j = 0; j <= other.size(); ++j) {
      std::size_t& fewest = slips[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      const std::size_t changed = one[i - 1] == other[j - 1] ? 0 : 1;
      fewest = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + changed});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        fewest = std::min(fewest, slips[i - 2][j - 2] + 1);
    }
  return slips.back().back();
}

}  // namespace

std::string suggestion_for(std::string_view typed, const std::vector<std::string>& known) {
  constexpr std::size_t shortest_part = 3, most_named = 3;
  const std::string word = folded(typed);
  std::size_t fewest = (word.size() + 1) / 3;
  std::vector<std::string_view> nearest, longer;
  for (const std::string& name : known) {
    if (word.size() >= shortest_part && folded(name).contains(word)) longer.push_back(name);
    const std::size_t slips = slips_between(word, folded(name));
    if (slips < fewest) nearest.clear();
    if (slips <= fewest) nearest.push_back(name);
    fewest = std::min(fewest, slips);
  }
  if (!longer.empty() && (nearest.empty() || fewest > 1)) nearest = longer;
  nearest.resize(std::min(nearest.size(), most_named));
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
}

}  // namespace forkscan
