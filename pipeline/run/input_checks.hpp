// What a run says of its inputs as a whole, before and after it reads them.
#pragma once

#include "input/warnings.hpp"
#include "run/extract_options.hpp"

namespace forkscan {

inline bool is_one_dataset(const SourceList& inputs) {
  return inputs.sources.size() == 1 && inputs.sources[0].is_dataset;
}

// A dataset may be replaced by a filtered copy of itself. Any other input would be lost.
void require_other_output(const SourceList& inputs, const ExtractOptions& options);
// Throws Failure if one of the user's paths has given no row.
void require_rows(const SourceList& inputs, const ExtractOptions& options, const Tally& tally);

}  // namespace forkscan
