// What the subcommands share in putting things into words.
#pragma once

#include <string>
#include <vector>

#include "base/tally.hpp"
#include "chess/row.hpp"

namespace forkscan {

// One printable line on standard output.
void show(std::string_view line);
std::string byte_size(std::uint64_t bytes);
// A line for each thing that was assumed of some sources' labels.
std::vector<std::string> convention_lines(const std::vector<Origin>& origins);
// A line for each reason for which something was skipped, dropped or noted.
std::vector<std::string> tally_lines(const Tally& tally);

}  // namespace forkscan
