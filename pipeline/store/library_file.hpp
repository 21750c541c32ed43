// A file that is read through HDF5's C library.
#pragma once

#include "dataset/hdf5_file.hpp"

namespace forkscan {

// An Hdf5Opener.
std::unique_ptr<const Hdf5File> open_with_libhdf5(const fs::path& path);

}  // namespace forkscan
