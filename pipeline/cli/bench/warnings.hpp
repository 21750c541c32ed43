// The reasons not to trust a run of `forkscan bench`, in words.
#pragma once

#include "base/json.hpp"

namespace forkscan {

// A list of objects, each with a "kind", which is "noise" or "contention", and a "message".
Json bench_warnings(const Json& report);

}  // namespace forkscan
