// What a mistyped command or option may have been meant to be.
#pragma once

#include <string>
#include <vector>

namespace forkscan {

// "; did you mean --min-ply?", or nothing if none of `known` is near.
std::string suggestion_for(std::string_view typed, const std::vector<std::string>& known);

}  // namespace forkscan
