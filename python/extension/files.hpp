// Datasets in the extension.
#pragma once

#include <nanobind/nanobind.h>

#include "input/finder.hpp"

namespace forkscan {

// Reads through h5py, for many short ranges in any order. Call it, and use its sources, only without the GIL: they take
// it while they hold locks of their own. So their threads must end before the interpreter does.
DatasetOpener h5py_dataset_opener();

void bind_files(nanobind::module_& core);

}  // namespace forkscan
