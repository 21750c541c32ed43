// Writes the rows of any inputs in a trainer's format, without computing features.
#pragma once

#include "run/extract.hpp"

namespace forkscan {

struct ExportOptions {
  ExtractOptions common;  // Those of export_groups(), and the inputs. The output is a file, or "-".
  std::string format;
  bool drop_unfit = false;
};

std::vector<OptionGroup> export_groups(ExportOptions& job);

// Gives the bytes that it would of the dataset that `extract` makes with the same options. Throws Failure at the first
// row that the format cannot hold, unless such rows are to be dropped.
Summary export_rows(ExportOptions options);

}  // namespace forkscan
