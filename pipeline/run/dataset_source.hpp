// A forkscan dataset as the input of another run.
#pragma once

#include "input/datasets.hpp"
#include "input/survey.hpp"
#include "store/library_file.hpp"

namespace forkscan {

// A DatasetOpener.
inline std::optional<Source> dataset_source(const fs::path& path) {
  return sequential_dataset_opener(open_with_libhdf5)(path);
}

}  // namespace forkscan
