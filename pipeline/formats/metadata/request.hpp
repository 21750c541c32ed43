// What a run wants of its inputs' metadata. Its filters work in the readers, which so need not replay unwanted games.
#pragma once

#include "base/option.hpp"
#include "chess/metadata.hpp"

namespace forkscan {

struct MetadataFilter {
  std::optional<int> min_elo, max_elo, min_puzzle_rating, max_puzzle_rating;
  std::optional<double> min_clock, max_clock;  // In seconds.
  std::vector<std::string> time_controls;      // Each one of the speed_names, or as a game would spell it.
  bool drop_bots = false;

  friend bool operator==(const MetadataFilter&, const MetadataFilter&) = default;
  [[nodiscard]] bool is_set() const { return *this != MetadataFilter(); }

  // The reason to drop all the rows of a game or a puzzle, or null.
  [[nodiscard]] const char* objection_to_game(const Metadata& metadata, std::string_view time_control) const;
  [[nodiscard]] const char* objection_to_clock(const Metadata& metadata) const;
};

Options metadata_filter_options(MetadataFilter& filter);
// Throws UsageError for limits that cross, and if the input cannot have what the filter asks about.
void validate(const MetadataFilter& filter, std::string_view input, const PossibleMetadata& has);

struct MetadataRequest {
  bool stores = false;
  std::vector<std::string> tags;
  MetadataFilter filter;

  [[nodiscard]] bool is_set() const { return stores || filter.is_set(); }
};

}  // namespace forkscan
