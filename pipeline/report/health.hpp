// A dataset's health: what is wrong with its sources, and the figures behind that.
#pragma once

#include "report/labels.hpp"
#include "report/repeats.hpp"

namespace forkscan::report {

struct Health {
  Sample sample;
  Repeats repeats;
  std::vector<LabelEvidence> labels;  // By source.
  std::vector<Finding> findings;      // The gravest kind first, and then the largest source.
  std::size_t unjudged_sources = 0;   // They have labels, but too few clear games to test those by.
};

// `rows` is as for take_sample().
Health examine_dataset(const Dataset& dataset, std::uint64_t rows);

// What there is room to show: up to so many findings of each kind, and a sentence for each kind that has more.
struct ShownFindings {
  std::vector<const Finding*> findings;
  std::vector<std::string> remarks;  // Also on what could not be tested.
};
ShownFindings findings_to_show(const Health& health, std::size_t most_of_a_kind);

}  // namespace forkscan::report
