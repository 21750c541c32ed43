#include "explain/svg.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

namespace forkscan::svg {
namespace {

// Each piece in a square of 50: its outline, and the lines on it.
struct Figure {
  std::string_view outline, details;
};

constexpr std::string_view pedestal = "M12 43v-3q0-2 2-2h22q2 0 2 2v3z";
constexpr std::array<Figure, 6> figures{{
    {"M17 38q5-6 5-12h-4v-3h4a6 6 0 1 1 6 0h4v3h-4q0 6 5 12z", ""},
    {"M16 38q0-6 8-13-3 0-6 2l-3 3q-5 0-5-5l8-11 1-6 4 4q14 1 13 26z", "M19.5 17.5h.1M27 14q6 5 6 19"},
    {"M18 38l3-7q-5-2-5-7 0-6 7.5-12a2.5 2.5 0 1 1 3 0Q34 18 34 24q0 5-5 7l3 7z", "M21 31h8M29 18l-4 6"},
    {"M16 38l2-18-4-3V9h5v4h3.5V9h5v4H31V9h5v8l-4 3 2 18z", "M18 20h14"},
    {"M16 38L8 15l9 9V10l5.5 12L25 7l2.5 15L33 10v14l9-9-8 23z", "M15.5 33q9.5-3 19 0"},
    {"M16 38Q6 25 12 20q5-4 11.5 1V14H20v-3h3.5V7h3v4H30v3h-3.5v7Q33 16 38 20q6 5-4 18z",
     "M25 22v9M14.5 33q10.5-3 21 0"},
}};

}  // namespace

std::string opened(int width, int height) {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="sans-serif" font-size="13">)"
                     "\n"
                     R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
                     "\n",
                     width, height);
}

std::string label(double x, double y, std::string_view words, std::string_view anchor, std::string_view color) {
  return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}" fill="{}">{}</text>)"
                     "\n",
                     x, y, anchor, color, words);
}

double Canvas::x(Square square) const { return left + square_size * (file_of(flipped ? 63 - square : square) + 0.5); }
double Canvas::y(Square square) const { return top + square_size * (7.5 - rank_of(flipped ? 63 - square : square)); }

std::string Canvas::squares(const std::function<std::string(Square)>& fill) const {
  std::string svg;
  for (Square square = 0; square < 64; ++square)
    svg += fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="{3}"/>)"
                       "\n",
                       x(square) - square_size / 2.0, y(square) - square_size / 2.0, square_size, fill(square));
  for (Square line = 0; line < 8; ++line) {
    svg += label(x(line), top + 8 * square_size + 15, square_name(line).substr(0, 1));
    svg += label(left - 10, y(8 * line) + 4, std::to_string(line + 1));
  }
  return svg;
}

std::string Canvas::figure(Color color, Piece piece, Square square) const {
  const Figure& shape = figures[std::to_underlying(piece)];
  const bool white = color == Color::white;
  return fmt::format(
      R"svg(<g transform="translate({} {})" stroke="#111" stroke-width="1.4" stroke-linejoin="round" )svg"
      R"(stroke-linecap="round"><path d="{}{}" fill="{}"/><path d="{}" fill="none" stroke="{}"/></g>)"
      "\n",
      x(square) - square_size / 2.0, y(square) - square_size / 2.0, shape.outline, pedestal, white ? "#fff" : "#2b2b2b",
      shape.details.empty() ? "M0 0" : shape.details,
      shape.details.empty() ? "none"
      : white               ? "#111"
                            : "#eee");
}

// It begins beside its square's centre, to leave the piece in view.
std::string Canvas::arrow(Square from, Square to, const Stroke& stroke) const {
  const double head = 8 + stroke.width, tip = std::hypot(x(to) - x(from), y(to) - y(from)) - stroke.gap;
  return fmt::format(
      R"svg(<g transform="translate({0} {1}) rotate({2:.1f})" opacity="{3}"><path d="M13 0H{4:.1f}" stroke="{5}" )svg"
      R"(stroke-width="{6}" stroke-dasharray="{7}"/><path d="M{8:.1f} 0L{4:.1f} {9:.1f}V-{9:.1f}z" fill="{5}"/></g>)"
      "\n",
      x(from), y(from), std::atan2(y(to) - y(from), x(to) - x(from)) * 180 / std::numbers::pi, stroke.opacity,
      tip - head, stroke.color, stroke.width, stroke.dashes, tip, 0.6 * head);
}

std::string Canvas::ring(Square square, std::string_view color) const {
  return fmt::format(R"(<circle cx="{}" cy="{}" r="23" fill="none" stroke="{}" stroke-width="2.5"/>)"
                     "\n",
                     x(square), y(square), color);
}

// In the square's upper right corner.
std::string Canvas::cross(Square square, std::string_view color) const {
  return fmt::format(R"(<path d="M{} {}l10 10m0-10l-10 10" stroke="{}" stroke-width="3.5" stroke-linecap="round"/>)"
                     "\n",
                     x(square) + 11, y(square) - 21, color);
}

}  // namespace forkscan::svg
