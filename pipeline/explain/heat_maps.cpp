#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "explain/pictures.hpp"
#include "explain/svg.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

constexpr int heat_square_size = 26;

std::string heated_squares(const std::array<std::uint64_t, 64>& by_square, int left, int top) {
  const auto peak = static_cast<double>(std::max<std::uint64_t>(std::ranges::max(by_square), 1));
  return svg::Canvas{left, top, heat_square_size}.squares([&](Square square) {
    const double heat = static_cast<double>(by_square[square]) / peak;
    const auto mix = [&](int cold, int hot) { return std::lround(cold + heat * (hot - cold)); };
    return fmt::format("#{:02x}{:02x}{:02x}", mix(250, 150), mix(244, 20), mix(232, 20));
  });
}

}  // namespace

std::string heat_map_svg(const std::array<std::uint64_t, 64>& by_square) {
  constexpr int side = 8 * heat_square_size + 20;
  return svg::opened(side, side) + heated_squares(by_square, 18, 0) + "</svg>\n";
}

std::string heat_map_caption(Piece piece, const std::array<std::uint64_t, 64>& by_square) {
  const auto* const peak = std::ranges::max_element(by_square);
  const std::uint64_t forks = std::accumulate(by_square.begin(), by_square.end(), std::uint64_t{0});
  const std::string most =
      forks == 0 ? "" : fmt::format(" (peak {} on {})", fmt::group_digits(*peak), square_name(peak - by_square.data()));
  return fmt::format("{}: {}{}", piece_names[std::to_underlying(piece)], fmt::group_digits(forks), most);
}

std::string heat_maps_svg(const std::array<std::array<std::uint64_t, 64>, 6>& counts, std::uint64_t positions) {
  constexpr int across = 8 * heat_square_size + 44, down = 8 * heat_square_size + 56, top = 72, margin = 22;
  std::string picture = svg::opened(3 * across + 10, 2 * down + top - 20);
  picture += svg::label(
      margin, 22, fmt::format("Where winning forks land, in {} positions", fmt::group_digits(positions)), "start");
  picture += svg::label(margin, 40, "Black's are flipped to White's side. Each board is darkest at its own peak.",
                        "start", "#777");
  for (int piece = 0; piece < 6; ++piece) {
    const int left = margin + 8 + across * (piece % 3), upper = top + down * (piece / 3);
    picture += heated_squares(counts[piece], left, upper);
    picture += svg::label(left, upper - 7, heat_map_caption(Piece(piece), counts[piece]), "start");
  }
  return picture + "</svg>\n";
}

}  // namespace forkscan
