// The ids in the addresses of online games. Each function gives an empty one for any other text.
#pragma once

#include <string_view>

namespace forkscan {

// "787zsVup", from "https://lichess.org/787zsVup/black#48".
std::string_view lichess_id(std::string_view address);
// "145591166861", from "https://www.chess.com/game/live/145591166861".
std::string_view chesscom_id(std::string_view address);

}  // namespace forkscan
