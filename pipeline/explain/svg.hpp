// What the pictures are drawn with. The pieces are shapes, so they need no font.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "chess/position.hpp"

namespace forkscan::svg {

std::string opened(int width, int height);

// `words` are ours, or SAN: nothing that XML would read as markup, unless it is meant so.
std::string label(double x, double y, std::string_view words, std::string_view anchor = "middle",
                  std::string_view color = "#333");

struct Stroke {
  std::string_view color;
  double width, opacity;
  double gap;  // How far the tip stays from the centre of its square.
  std::string_view dashes = "none";
};

// A board's place in a picture, and what can be drawn on it.
struct Canvas {
  int left, top, square_size;
  bool flipped = false;

  [[nodiscard]] std::string squares(const std::function<std::string(Square)>& fill) const;
  // For squares of 50, as are the marks below.
  [[nodiscard]] std::string figure(Color color, Piece piece, Square square) const;
  [[nodiscard]] std::string arrow(Square from, Square to, const Stroke& stroke) const;
  [[nodiscard]] std::string ring(Square square, std::string_view color) const;
  [[nodiscard]] std::string cross(Square square, std::string_view color) const;

 private:
  // Of a square's centre.
  [[nodiscard]] double x(Square square) const;
  [[nodiscard]] double y(Square square) const;
};

}  // namespace forkscan::svg
