#include "run/parts.hpp"

namespace forkscan {
namespace {

// The place in `source` where a cut `offset` bytes into it really falls. One that cannot be cut goes whole to the
// side that has most of it.
std::uint64_t cut_in(const Source& source, std::uint64_t offset) {
  if (offset == 0) return 0;
  if (offset >= source.size) return to_the_end;
  const std::optional<std::uint64_t> aligned = source.seekable ? source.reader->align(source, offset) : std::nullopt;
  if (!aligned) return 2 * offset < source.size ? 0 : to_the_end;
  return *aligned >= source.size ? to_the_end : *aligned;
}

// Where a part begins and ends, if all sources are laid end to end. Each gets a byte more, so that a pipe or an empty
// file has a place too.
Range stretch_of_part(const std::vector<Source>& sources, std::size_t part, std::size_t parts) {
  std::uint64_t all = 0;
  for (const Source& source : sources) all += source.size + 1;
  const auto start_of = [&](std::size_t which) { return all / parts * which + all % parts * which / parts; };
  return {start_of(part), start_of(part + 1)};
}

}  // namespace

SourceSpan sources_of_part(const std::vector<Source>& sources, std::size_t part, std::size_t parts) {
  const Range stretch = stretch_of_part(sources, part, parts);
  SourceSpan span;
  for (std::uint64_t reached = 0; reached < stretch.end;) {
    reached += sources[span.end++].size + 1;
    if (reached <= stretch.begin) span.begin = span.end;
  }
  return span;
}

std::vector<Assignment> assign_part(const std::vector<Source>& sources, std::size_t part, std::size_t parts) {
  const Range stretch = stretch_of_part(sources, part, parts);
  std::vector<Assignment> assignments;
  std::uint64_t before = 0;
  for (std::size_t at = 0; at < sources.size(); before += sources[at++].size + 1) {
    const auto cut = [&](std::uint64_t place) { return cut_in(sources[at], place - std::min(place, before)); };
    const Range range{cut(stretch.begin), cut(stretch.end)};
    if (range.begin < range.end) assignments.push_back({at, range});
  }
  return assignments;
}

std::vector<Assignment> remainder(std::vector<Assignment> assignments, const Cursor& cursor) {
  std::erase_if(assignments, [&](const Assignment& assignment) { return assignment.source < cursor.source; });
  assignments.at(0).range.begin = cursor.offset;
  return assignments;
}

}  // namespace forkscan
