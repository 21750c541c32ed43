// Divides the input into parts of about equal size, which in their order are the whole input.
#pragma once

#include "input/survey.hpp"
#include "run/slice_feed.hpp"
#include "shard/run_state.hpp"

namespace forkscan {

// Those of which a part may get something. Their sizes alone decide that.
SourceSpan sources_of_part(const std::vector<Source>& sources, std::size_t part, std::size_t parts);
// Those must be open. Every process finds the same division, without talking to the others.
std::vector<Assignment> assign_part(const std::vector<Source>& sources, std::size_t part, std::size_t parts);

// What is left from `cursor` on.
std::vector<Assignment> remainder(std::vector<Assignment> assignments, const Cursor& cursor);

}  // namespace forkscan
