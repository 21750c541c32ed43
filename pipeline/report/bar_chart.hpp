// A chart of shares, as inline SVG. Its colours come from the page's style.
#pragma once

#include <vector>

#include "report/html.hpp"

namespace forkscan::report {

struct Bar {
  struct Piece {
    double share;
    std::string_view style;  // A class of the page's.
  };

  std::vector<Piece> pieces;  // From the bottom up.
  std::string tick;           // Under the bar; most have none.
  std::string hint;           // Shown under the pointer.
};

struct BarChart {
  std::string x_label, y_label;
  std::vector<Bar> bars;
};

Html draw(const BarChart& chart);

// The least of 1, 2, 5, 10, 20... that is at least `wanted`.
int round_step(double wanted);

}  // namespace forkscan::report
