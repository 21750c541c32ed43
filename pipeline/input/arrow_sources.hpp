// Parquet files, and Arrow tables in memory, as inputs.
#pragma once

#include "formats/table/arrow.hpp"
#include "input/listing.hpp"
#include "input/source.hpp"

namespace forkscan {

inline constexpr std::string_view parquet_signature = "PAR1";

// Returns std::nullopt under --lenient for a file in a directory that has no positions or games. Throws as sniff()
// does.
std::optional<Source> arrow_source(const TableStart& start, const ListedInput& listed, const ReadOptions& options);

}  // namespace forkscan
