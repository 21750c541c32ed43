// Numbers as they lie in files.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace forkscan {

static_assert(std::endian::native == std::endian::little);

template <class T>
T load_little(std::string_view bytes, std::size_t at) {
  T value;
  std::memcpy(&value, bytes.data() + at, sizeof value);
  return value;
}

template <class T>
T load_big(std::string_view bytes, std::size_t at) {
  return std::byteswap(load_little<T>(bytes, at));
}

constexpr std::uint64_t in_each_byte(std::uint8_t value) { return value * 0x0101010101010101U; }

// Its lowest bit, if it has any, is in the first of the eight bytes that is below `limit`, which is at most 128.
// That is where the subtraction first borrows.
constexpr std::uint64_t first_below(std::uint64_t bytes, std::uint8_t limit) {
  return (bytes - in_each_byte(limit)) & ~bytes & in_each_byte(0x80);
}

template <class T>
void append_little(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
void append_big(std::string& bytes, T value) {
  append_little(bytes, std::byteswap(value));
}

}  // namespace forkscan
