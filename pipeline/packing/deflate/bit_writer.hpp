// Deflate's stream of bits, which fills each byte from its lowest bit up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace forkscan {

// The low `count` bits of `value`. The others are zero.
struct Bits {
  std::uint64_t value = 0;
  unsigned count = 0;

  [[nodiscard]] Bits followed_by(Bits next) const { return {value | next.value << count, count + next.count}; }
};

class BitWriter {
 public:
  static constexpr unsigned most_bits = 56;  // In one call of put().
  static constexpr std::size_t overrun = 8;  // The buffer needs so many bytes beyond the end of the stream.

  explicit BitWriter(std::byte* out) : out_(out) {}

  // Stores a whole word and steps over its finished bytes, which needs no branch.
  void put(Bits bits) {
    pending_ = pending_.followed_by(bits);
    std::memcpy(out_, &pending_.value, sizeof pending_.value);
    out_ += pending_.count / 8;
    pending_ = {pending_.value >> (pending_.count & ~7U), pending_.count % 8};
  }

  // Of the stream, with its last byte filled up with zeros.
  [[nodiscard]] std::byte* end() const { return out_ + (pending_.count > 0 ? 1 : 0); }

 private:
  std::byte* out_;
  Bits pending_;
};

}  // namespace forkscan
