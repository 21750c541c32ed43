// HalfKAv2_hm: each piece, for each square of the own king, mirrored so that this king is on files e to h.
#include <algorithm>
#include <utility>

#include "encode/feature_sets.hpp"

namespace forkscan {
namespace {

// With eleven planes the two kings share the last.
template <unsigned Planes>
Feature* encode_half_ka(const Board& board, Feature* out) {
  static constexpr auto starts =
      piece_starts([](unsigned piece, unsigned enemy) { return 64 * std::min(2 * piece + enemy, Planes - 1); });
  Feature turned{}, bucket_start{};
  for (const Color view : both_colors) {
    turned[std::to_underlying(view)] = orientation(view, !king_is_east(board, view));
    const unsigned from_h8 = king_of(board, view) ^ turned[std::to_underlying(view)] ^ 63;
    bucket_start[std::to_underlying(view)] = 64 * Planes * (4 * rank_of(from_h8) + file_of(from_h8));
  }
  return encode_each_piece(board, board.occupied(), starts, bucket_start, turned, out);
}

}  // namespace

Feature* encode_halfkav2_hm_22528(const Board& board, Feature* out) { return encode_half_ka<11>(board, out); }
Feature* encode_halfkav2_hm_24576(const Board& board, Feature* out) { return encode_half_ka<12>(board, out); }

}  // namespace forkscan
