// What the columns are filled from.
#pragma once

#include "chess/metadata.hpp"
#include "encode/feature_sets.hpp"
#include "forkscan/batch.hpp"
#include "mate_threats.hpp"

namespace forkscan {

// What has been computed for one strip of rows.
struct Computed {
  std::span<const Row> rows;
  const MetadataTable* metadata = nullptr;
  Results results;
  std::vector<Ragged<Feature>> features;  // For each set of the content; empty for `forks`.
  Ragged<MateThreat> mate_threats;
};

}  // namespace forkscan
