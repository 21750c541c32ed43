// Chooses how to compress a chunk, from a sample of its bytes and the size of its entries alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/cpu.hpp"

namespace forkscan {

// Any method can compress any bytes, with a step that tokens.hpp allows. A wrong choice only costs time and space.
struct Method {
  // The first three are those of tokens.hpp. The last is ISA-L's search, for data without such a structure.
  enum class Kind : std::uint8_t { literals, changes, repeats, search };

  Kind kind = Kind::search;
  std::size_t step = 1;     // The size of a row for `changes`, and of a word for `repeats`.
  std::size_t stored = 0;   // So many bytes at the start are not worth compressing.
  std::size_t padding = 0;  // So many at the end are zeros, which are shortest in a block of their own.

  friend bool operator==(const Method&, const Method&) = default;
};

Method method_for(std::span<const std::byte> plain, std::size_t entry_size, Tuning tuning = Tuning::this_cpu);
// For a dataset's last chunk, of which only the first `used` bytes are entries.
Method method_for_padded(std::span<const std::byte> plain, std::size_t used, std::size_t entry_size);
// For what shuffle_bytes() has made of rising numbers.
Method method_for_shuffled(std::span<const std::byte> shuffled);

}  // namespace forkscan
