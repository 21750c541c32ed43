// Makes the measurements of `forkscan bench` readable.
#pragma once

#include "base/json.hpp"

namespace forkscan {

void show_bench_table(const Json& report);

}  // namespace forkscan
