// A chunk as deflate sees it: literals, which are single bytes, and matches, which copy `length` bytes from `distance`
// bytes back. Each function here looks for just the matches that one kind of column has, and so need not search.
// None of them takes an empty chunk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/cpu.hpp"

namespace forkscan {

inline constexpr std::size_t shortest_match = 3, longest_match = 258, window_size = 1 << 15;

// A literal, a length or a distance. They are numbered in one range, so that one table gives the bits of them all.
using Token = std::uint16_t;

constexpr Token literal_token(std::byte byte) { return static_cast<Token>(byte); }
// A length of 0 writes nothing.
constexpr Token length_token(std::size_t length) { return 256 + length; }
// A distance counts steps, from 1.
constexpr Token distance_token(std::size_t steps) { return length_token(longest_match) + steps; }

inline Token* add_literals(std::span<const std::byte> bytes, Token* out) {
  return std::ranges::transform(bytes, out, literal_token).out;
}

struct Tokens {
  std::span<const Token> list;  // Valid until this thread makes the next.
  std::size_t step = 1;         // In bytes.
  std::size_t most_steps = 0;   // If 0, every match reaches one step back, and has no distance token.
};

// No matches, for noise.
Tokens literal_tokens(std::span<const std::byte> plain);

// Matches with the row before, for rows of which few bytes change.
inline constexpr std::size_t longest_row = 512;
Tokens change_tokens(std::span<const std::byte> plain, std::size_t row_size, Tuning tuning);

// Matches with the place where a word last occurred, for lists that share stretches. Words have 2, 4 or 8 bytes.
Tokens repeat_tokens(std::span<const std::byte> plain, std::size_t word_size, Tuning tuning);

}  // namespace forkscan
