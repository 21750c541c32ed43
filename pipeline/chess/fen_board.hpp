// The first field of a FEN.
#pragma once

#include <string_view>

#include "chess/position.hpp"

namespace forkscan {

// Removes the field, which `text` begins with, and sets the pieces. Throws BadRecord.
void take_board(std::string_view& text, Board& board);

// Its fast way, which only some CPUs have. False, with `text` as it was, for all that is unusual or wrong.
bool take_usual_board(std::string_view& text, Board& board);

// The way that it falls back on.
void take_board_by_letter(std::string_view& text, Board& board);

}  // namespace forkscan
