// Forkscan datasets as inputs.
#pragma once

#include "dataset/hdf5_file.hpp"
#include "input/finder.hpp"

namespace forkscan {

// For reading in order. Each slicer opens its dataset anew, and nothing is held between them.
DatasetOpener sequential_dataset_opener(Hdf5Opener open);

// For many short ranges in any order. A source reads its manifest, and each shard's checksum, only once. All the
// sources together keep the `most_open` files that were used last.
DatasetOpener random_access_dataset_opener(Hdf5Opener open, std::size_t most_open);

// How often the rows of a dataset with these recorded options have been shuffled.
unsigned shuffles_behind(const std::string& options);

// A placeholder is told by the rows before it, which a shuffled dataset has lost.
void require_order_for_placeholders(const SourceList& inputs);

}  // namespace forkscan
