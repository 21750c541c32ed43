// The zlib streams of HDF5's deflate filter. A stream is made in steps, each with a header of its own:
//
//   deflate/method.hpp       looks at the chunk, and chooses a way to find matches
//   deflate/tokens.hpp       finds them
//   deflate/coded_block.hpp  turns them into bits
#pragma once

#include <vector>

#include "packing/deflate/method.hpp"

namespace forkscan {

using Bytes = std::vector<std::byte>;

// Except with Method::Kind::search, the result is the same on every CPU.
Bytes deflate(std::span<const std::byte> plain, Method method = {}, Tuning tuning = Tuning::this_cpu);
// False unless `packed` is sound and fills `plain` exactly.
[[nodiscard]] bool inflate(std::span<const std::byte> packed, std::span<std::byte> plain);

}  // namespace forkscan
