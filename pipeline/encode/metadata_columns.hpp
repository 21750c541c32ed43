// The columns under /metadata and /tags: the numbers first, and then the offsets and the letters of each text.
#pragma once

#include "encode/columns.hpp"

namespace forkscan {

// Throws UsageError for a name that is repeated, or is unfit for a path in a file.
void validate_tags(std::span<const std::string> tags);

void add_metadata_columns(std::span<const std::string> tags, std::vector<Column>& columns);
std::size_t metadata_column_count(std::size_t tags);

// The inverse. `stored` has those columns for `rows`, which are then pointed into the table. Its tags are those of
// `wanted_tags`, and empty where they are not among the `stored_tags`.
MetadataTable metadata_in(std::span<const Buffer> stored, std::span<const std::string> stored_tags,
                          std::span<const std::string> wanted_tags, std::span<Row> rows);

// The first row whose value no reader could have given, if any.
std::optional<std::size_t> first_bad_number(const Column& column, const Buffer& values);
std::optional<std::size_t> first_bad_text(const Buffer& offsets, const Buffer& letters);

}  // namespace forkscan
