// A seeded order of any number of things that takes no memory, and can be entered anywhere.
#pragma once

#include "chess/position.hpp"

namespace forkscan {

// A Feistel network: each half of a number's bits is XORed in turn with a hash of the other, which can be undone, and
// so is a permutation. A result that is too large goes through again.
class Permutation {
 public:
  Permutation(std::uint64_t size, std::uint64_t seed)
      : size_(size), bits_(std::max<unsigned>(std::bit_width(size - 1), least_bits)), low_bits_(bits_ / 2) {
    for (std::uint64_t& key : keys_) key = seed = stir(seed + 0x9E3779B97F4A7C15);
  }

  // For a place below the size.
  std::uint64_t operator()(std::uint64_t place) const {
    do place = scrambled(place);
    while (place >= size_);
    return place;
  }

 private:
  static constexpr unsigned least_bits = 6;  // Narrower networks favour some orders.

  [[nodiscard]] std::uint64_t scrambled(std::uint64_t place) const {
    std::uint64_t high = place >> low_bits_, low = place ^ high << low_bits_;
    for (std::size_t round = 0; round < keys_.size(); round += 2) {
      high ^= hashed(low + keys_[round]) >> (64 - (bits_ - low_bits_));
      low ^= hashed(high + keys_[round + 1]) >> (64 - low_bits_);
    }
    return high << low_bits_ | low;
  }

  // Only its high bits are good. It is the square that makes it more than a straight line.
  static std::uint64_t hashed(std::uint64_t word) {
    word *= 0xD6E8FEB86659FD93;
    return word * (word ^ word >> 32);
  }

  std::uint64_t size_;
  unsigned bits_, low_bits_;
  std::array<std::uint64_t, 6> keys_;
};

}  // namespace forkscan
