#pragma once

#include <string_view>

namespace forkscan {

// The bytes of datasets/sample.pgn.zst, which are built into the program.
std::string_view embedded_sample();

}  // namespace forkscan
