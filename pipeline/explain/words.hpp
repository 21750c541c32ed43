// Findings for people, and for programs.
#pragma once

#include "explain/findings.hpp"

namespace forkscan {

// The board in letters. `colored` uses a terminal's colours for the squares, the forkers and their targets.
std::string board_diagram(const Findings& findings, bool colored, bool flipped);
std::string in_words(const Findings& findings, bool all);
std::string findings_json(const Findings& findings);

}  // namespace forkscan
