// Huffman codes in the form that deflate requires.
#pragma once

#include <array>
#include <span>

#include "packing/deflate/bit_writer.hpp"

namespace forkscan {

class HuffmanCode {
 public:
  static constexpr std::size_t most_symbols = 286;
  static constexpr unsigned most_bits = 15;

  // `counts` says how often each symbol occurs. One that never does gets no code, unless fewer than two would be left.
  explicit HuffmanCode(std::span<const std::uint32_t> counts, unsigned length_limit = most_bits);

  [[nodiscard]] Bits operator[](std::size_t symbol) const { return {codes_[symbol], lengths_[symbol]}; }
  // The length of each symbol's code, up to the last symbol that has one. A decoder needs no more than these.
  [[nodiscard]] std::span<const std::uint8_t> lengths() const { return std::span(lengths_).first(size_); }
  [[nodiscard]] std::span<const std::uint16_t> codes() const { return std::span(codes_).first(size_); }

 private:
  std::array<std::uint8_t, most_symbols> lengths_{};
  std::array<std::uint16_t, most_symbols> codes_{};
  std::size_t size_ = 0;
};

}  // namespace forkscan
