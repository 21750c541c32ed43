// Chess notation as it is printed, with figurines, ½ and typographers' dashes, and as it is typed.
#pragma once

#include <string>
#include <string_view>

namespace forkscan {

// What a character beyond ASCII stands for in a move, a result or a score; null if it means nothing there.
const char* plain_spelling(char32_t code);

// UTF-8 text with each such character replaced.
std::string respelled(std::string_view text);

}  // namespace forkscan
