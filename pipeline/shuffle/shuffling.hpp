// What the user may say about the order of the rows, and the inputs' shares of them.
#pragma once

#include "base/option.hpp"

namespace forkscan {

struct Shuffling {
  bool shuffle = false;
  std::vector<double> weights;  // One for each input, or none.
  std::size_t megabytes = 512;
  unsigned earlier_shuffles = 0;  // How often the input has been through one. Each gets fresh random numbers.
};

Options shuffling_options(Shuffling& shuffling);

// Throws UsageError unless the weights suit so many inputs.
void validate(const Shuffling& shuffling, std::size_t inputs);

}  // namespace forkscan
