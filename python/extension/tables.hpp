// What flat tables need: positions and moves as text, the verdicts of tactic tests, and a seeded draw.
#pragma once

#include <nanobind/nanobind.h>

namespace forkscan {

void bind_flat_tables(nanobind::module_& core);

}  // namespace forkscan
