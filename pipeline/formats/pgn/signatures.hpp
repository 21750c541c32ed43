// The programs that write each score syntax, and the text by which a source names its program.
#pragma once

#include "formats/format.hpp"
#include "formats/pgn/comments.hpp"

namespace forkscan::pgn {

// Returns the conventions that `syntax` may have in the source that begins with `prefix`, without the options applied.
// If there are several, the games or the options must choose.
std::vector<Convention> get_candidate_conventions(ScoreSyntax syntax, std::string_view prefix);

}  // namespace forkscan::pgn
