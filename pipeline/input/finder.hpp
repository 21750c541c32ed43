// From a file or a pipe to the sources in it.
#pragma once

#include <set>

#include "formats/read_options.hpp"
#include "input/listing.hpp"
#include "input/source.hpp"
#include "io/archive.hpp"

namespace forkscan {

// Gives a source for a dataset's folder, or for a file if that is a dataset. Those need HDF5, which this library does
// without.
using DatasetOpener = std::function<std::optional<Source>(const fs::path&)>;

// What one listed input holds.
struct Contents {
  std::vector<Source> sources;
  std::vector<std::string> unknown_files;  // Itself or its members, where they are of no known format.
  std::string advice;                      // What to do, if one of those is known and yet cannot be read.
};

// Looks into the input, so that a wrong one is refused before any work is done. With `wanted`, the members of an
// archive that have other names are passed over.
Contents find_contents(const ListedInput& listed, const ReadOptions& options, const DatasetOpener& open_dataset,
                       const Archives& archives, const std::set<std::string>* wanted = nullptr);

// `bytes` must outlive the list.
SourceList memory_source(const std::string& name, std::string_view bytes, const ReadOptions& options = {});

}  // namespace forkscan
