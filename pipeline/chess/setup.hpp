// A position as people and engines give it: a FEN or "startpos", and the moves that lead on from there.
#pragma once

#include <string_view>

#include "chess/position.hpp"

namespace forkscan {

// Takes UCI's "position fen ... moves ..." with or without its keywords. Throws BadRecord.
Position parse_setup(std::string_view typed);

// The moves are in SAN or UCI, with or without numbers, and may follow the word "moves". Throws BadRecord.
Position after_moves(Position position, std::string_view moves);

}  // namespace forkscan
