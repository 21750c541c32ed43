// Checks a dataset: its structure, its checksums, every chunk, and that its features follow from its positions.
#pragma once

#include "dataset/dataset.hpp"

namespace forkscan {

// Recomputes about `rows` rows, and returns how many. Throws Failure at the first fault.
std::uint64_t verify(const Dataset& dataset, std::uint64_t rows, Isa isa);

}  // namespace forkscan
