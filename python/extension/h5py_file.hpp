// A file that is read through h5py, since a second HDF5 in the process could clash with h5py's.
#pragma once

#include "dataset/hdf5_file.hpp"

namespace forkscan {

// An Hdf5Opener. This and the file's methods, its destructor too, take the GIL themselves, on any thread.
std::unique_ptr<const Hdf5File> open_with_h5py(const fs::path& path);

}  // namespace forkscan
