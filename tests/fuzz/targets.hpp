// What must hold of a parser for any bytes at all. libFuzzer and the seeded property test both check it.
#pragma once

#include <string_view>

namespace forkscan {

// Gives `bytes` to the parser that `target` names, which is one of the folders in seeds/: an input format, "auto" for
// whatever the content suggests, "zip", "tar", "text", "manifest", "explain", "tactic" or "deflate". Returns whether
// the parser took them. Throws std::logic_error if a law is broken.
bool try_parser(std::string_view target, std::string_view bytes);

}  // namespace forkscan
