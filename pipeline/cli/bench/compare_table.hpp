// Sets results of `forkscan bench` side by side.
#pragma once

#include "cli/bench/compare.hpp"

namespace forkscan {

void show_comparison(const Comparison& comparison);

}  // namespace forkscan
