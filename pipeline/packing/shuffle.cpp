#include "packing/shuffle.hpp"

#include <cstdint>
#include <cstring>

#include "base/cpu.hpp"

namespace forkscan {

void shuffle_bytes(std::span<const std::byte> numbers, std::span<std::byte> out) {
  if (numbers.empty()) return;
  tuned_to_cpu([&] {
    const std::size_t count = numbers.size() / 8;
    const std::byte* const __restrict from = numbers.data();
    std::byte* const __restrict to = out.data();
    const auto number = [from](std::size_t at) {
      std::uint64_t value = 0;
      std::memcpy(&value, from + 8 * at, sizeof value);
      return value;
    };
    // The offsets of one chunk agree in most of their bytes, and those need not be picked out.
    std::uint64_t varying = 0;
    for (std::size_t at = 0; at < count; ++at) varying |= number(at) ^ number(0);
    for (std::size_t byte = 0; byte < 8; ++byte, varying >>= 8) {
      if (varying % 256 == 0) std::memset(to + byte * count, static_cast<int>(from[byte]), count);
      else
        for (std::size_t at = 0; at < count; ++at) to[byte * count + at] = std::byte(number(at) >> 8 * byte);
    }
  });
}

void unshuffle_bytes(std::span<const std::byte> shuffled, std::span<std::byte> out) {
  const std::size_t count = shuffled.size() / 8;
  const std::byte* const __restrict from = shuffled.data();
  std::byte* const __restrict to = out.data();
  for (std::size_t at = 0; at < count; ++at)
    for (std::size_t byte = 0; byte < 8; ++byte) to[8 * at + byte] = from[byte * count + at];
}

}  // namespace forkscan
