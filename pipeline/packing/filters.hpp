// HDF5's standard filters, applied and undone outside HDF5, which would work on one chunk at a time.
#pragma once

#include <optional>

#include "packing/deflate.hpp"

namespace forkscan {

// In the order in which they are applied.
struct Filters {
  bool shuffle = false;  // Of 64-bit numbers, and only before deflate.
  bool deflate = false;
  bool fletcher = false;
};

// From HDF5's numbers for a dataset's filters. Nothing if another tool has chosen some that only HDF5 can undo.
std::optional<Filters> filters_of(std::span<const int> ids, std::size_t number_size);

// The filters of a compressed dataset, with or without the shuffle. `plain` has so many entries, and then zeros.
Bytes apply_deflate(std::span<const std::byte> plain, std::size_t entries, std::size_t entry_size, bool shuffle);
// The filter of an uncompressed one. It appends four bytes.
void apply_fletcher(Bytes& bytes);
// False unless `packed` is sound and fills `plain` exactly.
[[nodiscard]] bool undo_filters(Filters filters, std::span<const std::byte> packed, std::span<std::byte> plain);

}  // namespace forkscan
