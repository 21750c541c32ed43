// The report as one HTML page, which needs no script and no other file.
#pragma once

#include "report/health.hpp"
#include "run/census.hpp"

namespace forkscan::report {

// A line of a list that describes something. Several in a row may share a label.
struct Fact {
  std::string label, words;
};

// `facts` say what the dataset stores and how it was made, and `census` is of all its sources.
std::string report_page(std::string_view title, const std::vector<Fact>& facts, const Dataset& dataset,
                        const Health& health, const Census& census);

}  // namespace forkscan::report
