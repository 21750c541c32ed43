// What forkscan.torch.Stream is built on.
#pragma once

#include <nanobind/nanobind.h>

namespace forkscan {

void bind_stream(nanobind::module_& core);

}  // namespace forkscan
