// Corrects what a format promises by what a source's first rows show.
#pragma once

#include "formats/format.hpp"
#include "input/source.hpp"

namespace forkscan {

// What is supposed of a source in that format, before its reader has seen it.
Head head_for(const Format& format, const std::string& name, std::string_view bytes, const ReadOptions& options);

// `source` has its reader, which was opened on `head`. This gives the source its origin, its label tests and its
// warnings. Throws Failure where the rows refute the format or the convention.
void examine(Head& head, bool is_whole, Source& source);
// The same, where the first records are not in the head's bytes.
void examine(Head& head, const Slice& sample, bool has_seen_all, Source& source);

}  // namespace forkscan
