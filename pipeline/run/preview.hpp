// The first rows that `extract` would write, without their features.
#pragma once

#include "formats/parsed_rows.hpp"
#include "run/extract_options.hpp"

namespace forkscan {

struct Preview {
  std::vector<ParsedRows> slices;
  std::vector<std::string> tags;  // Of their metadata.
};

// `options` must have a limit.
Preview preview_rows(ExtractOptions options);

}  // namespace forkscan
