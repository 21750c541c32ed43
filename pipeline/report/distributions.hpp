// The page's charts of scores, results, plies and pieces.
#pragma once

#include "report/html.hpp"
#include "report/sample.hpp"

namespace forkscan::report {

// Five figures about some sources together, each weighted by its rows. Where there is nothing to draw, a figure says
// so.
Html distribution_figures(const Sample& sample, const std::vector<Origin>& origins,
                          std::span<const std::uint32_t> sources);

}  // namespace forkscan::report
