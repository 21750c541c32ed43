// Small tools for text that comes from users or goes to them.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace forkscan {

inline constexpr std::size_t npos = std::string_view::npos;

// Control characters count too: NUL and Ctrl-Z end lines in real files.
constexpr bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }
constexpr bool is_ascii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

// With no early way out, the compiler tests many letters at once.
constexpr bool is_all_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char letter : text) bits |= static_cast<unsigned char>(letter);
  return bits < 0x80;
}

// By byte: whether it is a space or one of `letters`.
constexpr std::array<bool, 256> byte_set(std::string_view letters) {
  std::array<bool, 256> set{};
  for (std::size_t space = 0; space <= ' '; ++space) set[space] = true;
  for (const char letter : letters) set[static_cast<unsigned char>(letter)] = true;
  return set;
}

constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trim_back(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) { return trim_back(trim_front(text)); }

// Removes `prefix` if it is there.
constexpr bool take(std::string_view& text, std::string_view prefix) {
  // Testing the first letter apart spares most calls of memcmp.
  if ((!prefix.empty() && !text.starts_with(prefix[0])) || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool take_line_end(std::string_view& text) { return take(text, "\n") || take(text, "\r\n"); }

// The spaces go even if it is not.
constexpr bool take_after_spaces(std::string_view& text, std::string_view prefix) {
  text = trim_front(text);
  return take(text, prefix);
}

template <class Test>
constexpr std::string_view take_while(std::string_view& text, Test test) {
  std::size_t length = 0;
  while (length < text.size() && test(text[length])) ++length;
  const std::string_view taken(text.data(), length);
  text.remove_prefix(length);
  return taken;
}

// Appends the digits to `number`, which may wrap round, and says how many they were.
constexpr std::size_t take_digits(std::string_view& text, unsigned& number) {
  const auto append = [&](char letter) {
    if (is_digit(letter)) number = 10 * number + (letter - '0');
    return is_digit(letter);
  };
  return take_while(text, append).size();
}

constexpr std::string_view take_word(std::string_view& text) {
  text = trim_front(text);
  return take_while(text, [](char letter) { return !is_space(letter); });
}

// All up to `end`, which is removed too; or all, where there is none.
constexpr std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// As find_first_of(), but eight bytes at a time and without a call: for places that are near.
template <char... Letters>
std::size_t find_any(std::string_view text) {
  std::size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) {
    const auto eight = load_little<std::uint64_t>(text, at);
    if (const std::uint64_t found = (first_below(eight ^ in_each_byte(Letters), 1) | ...))
      return at + std::countr_zero(found) / 8;
  }
  while (at < text.size() && ((text[at] != Letters) && ...)) ++at;
  return at < text.size() ? at : npos;
}

// The whole of `text` as a number, with or without a plus sign.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  if (take(text, "+") && text.starts_with('-')) return std::nullopt;
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// std::ranges::contains for a braced list, whose type it cannot deduce.
inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

// Removes the first character of UTF-8 text that is not empty. Gives a negative number for bytes that are no UTF-8.
std::int32_t take_character(std::string_view& text);
bool is_utf8(std::string_view text);

// The letters and digits of any script, without their case: "Best move" and "best_move" are one name.
std::string folded(std::string_view name);

std::size_t count_lines(std::string_view text);

// Safe to show on a terminal: control characters and broken UTF-8 become \xNN.
std::string printable(std::string_view text);
// Printable, in quotes, and cut if it is long.
std::string excerpt(std::string_view text);
// "1 shard", "1,200 shards".
std::string counted(std::uint64_t number, std::string_view noun);

// Writes one printable line to standard error.
void say(std::string_view message);

}  // namespace forkscan
