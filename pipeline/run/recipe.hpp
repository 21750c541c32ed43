// All that decides a dataset's content, as JSON. Threads, ISA and the number of parts do not.
#pragma once

#include "run/extract.hpp"

namespace forkscan {

// The reading, curation and shuffling options that were given, under their names on the command line.
std::string options_json(const ExtractOptions& options);
// Those, the content, and the identities of the sources.
Json recipe_json(const ExtractOptions& options, const std::vector<Source>& sources);

// From what options_json() has recorded in the inputs that are datasets.
void count_earlier_draws(const SourceList& inputs, ExtractOptions& options);

}  // namespace forkscan
