#include "base/text.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdio>

namespace forkscan {
namespace {

// Control characters, and those that break or reorder a line.
bool steers_terminal(UChar32 code) {
  return u_iscntrl(code) != 0 && (u_charType(code) != U_FORMAT_CHAR || u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL));
}

}  // namespace

std::int32_t take_character(std::string_view& text) {
  std::size_t length = 0;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): ICU's macro.
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), length, text.size(), code);
  text.remove_prefix(length);
  return code;
}

bool is_utf8(std::string_view text) {
  while (!text.empty())
    if (take_character(text) < 0) return false;
  return true;
}

std::string folded(std::string_view name) {
  std::string out;
  if (std::ranges::all_of(name, is_ascii)) {  // Readers ask for every game, and nearly always of ASCII.
    for (const char letter : name)
      if (is_letter(letter) || is_digit(letter)) out += static_cast<char>(letter | ' ');
    return out;
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString caseless =
      icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(icu::UnicodeString::fromUTF8(name), status);
  icu::UnicodeString kept;
  for (std::int32_t at = 0; at < caseless.length(); at = caseless.moveIndex32(at, 1))
    if (u_isalnum(caseless.char32At(at)) != 0) kept += caseless.char32At(at);
  return kept.toUTF8String(out);
}

std::size_t count_lines(std::string_view text) {
  std::size_t total = 0;
  // A block's count fits in a byte, which lets the compiler count sixteen bytes at once.
  for (constexpr std::size_t block = 240; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t found = 0;
    for (std::size_t at = 0; at < block; ++at) found += text[at] == '\n' ? 1 : 0;
    total += found;
  }
  return total + std::ranges::count(text, '\n');
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const char* const start = text.data();
    const UChar32 code = take_character(text);
    const std::string_view bytes(start, text.data());
    if (code >= 0 && !steers_terminal(code)) out += bytes;
    else
      for (const char byte : bytes) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return out;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(number), noun, number == 1 ? "" : "s");
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 90;
  return fmt::format("'{}{}'", printable(text.substr(0, most)), text.size() > most ? "..." : "");
}

void say(std::string_view message) { std::fputs((printable(message) + '\n').c_str(), stderr); }

}  // namespace forkscan
