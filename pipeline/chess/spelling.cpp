#include "chess/spelling.hpp"

#include <unicode/uchar.h>

#include "base/text.hpp"

namespace forkscan {

const char* plain_spelling(char32_t code) {
  constexpr std::array figurines{"K", "Q", "R", "B", "N", ""};  // White's, and then the same for Black.
  if (code >= U'♔' && code <= U'♟') return figurines[(code - U'♔') % figurines.size()];
  switch (code) {
    case U'½': return "1/2";
    case U'×': return "x";
    case U'…': return "...";
    case U'\u200B':             // A space without width.
    case U'\uFEFF': return "";  // A byte-order mark, which files that were joined have in their middle too.
    default: break;
  }
  const auto character = static_cast<UChar32>(code);
  if (u_hasBinaryProperty(character, UCHAR_DASH) != 0) return "-";
  return u_charType(character) == U_SPACE_SEPARATOR ? " " : nullptr;
}

std::string respelled(std::string_view text) {
  std::string out(take_while(text, is_ascii));
  while (!text.empty()) {
    const char* const start = text.data();
    const char* const plain = plain_spelling(take_character(text));
    out += plain != nullptr ? plain : std::string_view(start, text.data());
    out += take_while(text, is_ascii);
  }
  return out;
}

}  // namespace forkscan
