// The cells of a table's record.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forkscan {

using Cells = std::vector<std::string_view>;

// Trims each cell and takes off its outer quotes. False if the record ends inside quotes.
bool split_cells(std::string_view record, char separator, Cells& cells);

// The length of the record that `text` begins with, up to its line feed; npos if `text` ends first.
std::size_t record_length(std::string_view text, char separator);

// A quoted cell doubles the quotes in it.
std::string with_single_quotes(std::string_view cell);

}  // namespace forkscan
