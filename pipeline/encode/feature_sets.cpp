#include "encode/feature_sets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace forkscan {

std::span<const FeatureSet> feature_sets() {
  constexpr std::size_t most_threats = 32 * 8, most_pawn_pairs = 30 * 29 / 2;
  static constexpr auto table = std::to_array<FeatureSet>({
      {"forks", forks_size, max_fork_indices, 128, nullptr},
      {"chess768", 768, 32, 32, encode_chess768},
      {"halfkp", 41024, 30, 30, encode_halfkp},
      {"halfkav2_hm_22528", 22528, 32, 32, encode_halfkav2_hm_22528},
      {"halfkav2_hm_24576", 24576, 32, 32, encode_halfkav2_hm_24576},
      {"threats_59808", 59808, most_threats, 128, encode_threats_59808},
      {"threats_79856", 79856, most_threats, 128, encode_threats_79856},
      {"pp_3wide", 4560, most_pawn_pairs, 128, encode_pp_3wide},
      {"forks_proven", forks_proven_size, 2, 2, encode_forks_proven, forks_proven_from_proofs},
  });
  return table;
}

const FeatureSet& feature_set(std::string_view name) {
  if (const auto found = std::ranges::find(feature_sets(), name, &FeatureSet::name); found != feature_sets().end())
    return *found;
  std::vector<std::string> names;
  for (const FeatureSet& set : feature_sets()) names.emplace_back(set.name);
  throw UsageError(fmt::format("unknown feature set {}; choose from {}", excerpt(name), fmt::join(names, ", ")));
}

}  // namespace forkscan
