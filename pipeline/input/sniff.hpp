// Tells a source's format from its first bytes.
#pragma once

#include "formats/read_options.hpp"
#include "input/source.hpp"

namespace forkscan {

inline constexpr std::string_view workbook_advice = "is a workbook, or holds only those; save its sheet as CSV";

// What to tell the user of a table in a format that is known, and not read from these bytes; empty for any other.
std::string_view advice_on(std::string_view bytes);

// The first bytes of a source.
struct Prefix {
  std::string_view bytes;
  bool is_complete;  // The source ends with them.
};

// Peeks at head_size bytes, or further where a header and a record of the maximum length may need that.
Prefix peek_prefix(PeekStream& stream);

// Gives `source` its encoding, reader and origin. For an unknown format it throws Failure if `required`, and else
// returns false. It always throws where it would have to guess.
bool sniff(Prefix prefix, const ReadOptions& options, bool required, Source& source);

}  // namespace forkscan
