// Moves as text: standard algebraic notation, and the coordinates of UCI.
#pragma once

#include <string>
#include <string_view>

#include "chess/moves.hpp"

namespace forkscan {

inline constexpr const char* illegal_move = "illegal move";  // One of the reasons that parse_move() gives.

// The legal move that `text` means: Nf3, Ng1-f3, g1f3, O-O, 0-0, e1g1, e1h1, e8=Q, e7e8q, with any of +#!? after it.
// Throws BadRecord if it is unreadable, illegal or ambiguous.
Move parse_move(const Board& board, std::string_view text);

bool looks_like_uci(std::string_view text);

std::string to_san(const Position& position, Move move);
// Castling is the king's two steps in standard chess, and king takes rook in Chess960.
std::string to_uci(const Board& board, Move move);

}  // namespace forkscan
