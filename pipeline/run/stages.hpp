// The stages of a run, by which its time is counted.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace forkscan {

enum class Stage : std::uint8_t { split, parse, select, encode, cut, compress, write, store };
inline constexpr std::array<std::string_view, 8> stage_names{"split", "parse",    "select", "encode",
                                                             "cut",   "compress", "write",  "store"};
using StageSeconds = std::array<double, stage_names.size()>;  // CPU time.

}  // namespace forkscan
