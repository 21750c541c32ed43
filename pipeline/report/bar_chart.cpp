#include "report/bar_chart.hpp"

#include <algorithm>
#include <cmath>

namespace forkscan::report {

int round_step(double wanted) {
  for (int power = 1;; power *= 10)
    for (const int factor : {1, 2, 5})
      if (factor * power >= wanted) return factor * power;
}

Html draw(const BarChart& chart) {
  // It is as wide as a phone's column, so that its letters keep their size there.
  constexpr double width = 320, height = 210, left = 52, right = width - 14, top = 10, bottom = height - 42;
  double tallest = 0;
  for (const Bar& bar : chart.bars) {
    double sum = 0;
    for (const Bar::Piece& piece : bar.pieces) sum += piece.share;
    tallest = std::max(tallest, 100 * sum - 1e-6);
  }
  const int step = round_step(tallest / 5), lines = std::max(1, static_cast<int>(std::ceil(tallest / step)));
  const double per_percent = (bottom - top) / (lines * step);

  Html svg = html(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{} by {}">)", width, height,
                  chart.y_label, chart.x_label);
  for (int line = 0; line <= lines; ++line) {
    const double y = bottom - line * step * per_percent;
    svg += html(R"(<path class="{}" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}%</text>)",
                line == 0 ? "axis" : "rule", left, y, right, left - 5, y + 4, line * step);
  }
  const double pitch = (right - left) / static_cast<double>(chart.bars.size()), gap = pitch > 30 ? pitch / 3 : 1;
  for (double x = left; const Bar& bar : chart.bars) {
    svg += html("<g><title>{}</title>", bar.hint);
    for (double y = bottom; const auto& [share, style] : bar.pieces) {
      if (share <= 0) continue;
      const double tall = std::max(100 * share * per_percent, 0.5);
      y -= tall;
      svg += html(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", style, x + gap / 2, y,
                  pitch - gap, tall);
    }
    svg += html("</g>");
    if (!bar.tick.empty())
      svg += html(R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                  x + pitch / 2, bottom, bottom + 17, bar.tick);
    x += pitch;
  }
  svg += html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2, height - 5, chart.x_label);
  svg += html(R"svg(<text transform="translate(11 {}) rotate(-90)" text-anchor="middle">{}</text></svg>)svg",
              (top + bottom) / 2, chart.y_label);
  return svg;
}

}  // namespace forkscan::report
