// HDF5's shuffle filter, for 64-bit numbers.
#pragma once

#include <cstddef>
#include <span>

namespace forkscan {

// All the first bytes of the numbers, then all the second, and so on; and back.
void shuffle_bytes(std::span<const std::byte> numbers, std::span<std::byte> out);
void unshuffle_bytes(std::span<const std::byte> shuffled, std::span<std::byte> out);

}  // namespace forkscan
