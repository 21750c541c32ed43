// PP_3Wide: each pair of pawns, of any colours, on one file or on neighbouring files.
#include <algorithm>
#include <utility>

#include "encode/feature_sets.hpp"

namespace forkscan {

Feature* encode_pp_3wide(const Board& board, Feature* out) {
  const Views<unsigned> turned{orientation(Color::white, king_is_east(board, Color::white)),
                               orientation(Color::black, king_is_east(board, Color::black))};
  const auto pawn_number = [&](Color view, Square square) {
    return 48 * unsigned{color_on(board, square) != view} + (square ^ turned[std::to_underlying(view)]) - 8;
  };
  Bitboard others = board[Piece::pawn];
  for (const Square pawn : SquaresOf(board[Piece::pawn])) {
    others ^= bit(pawn);
    const Bitboard three_files = (7U << file_of(pawn) >> 1 & 0xFFU) * a_file;
    for (const Square other : SquaresOf(others & three_files)) {
      const auto index = [&](Color view) {
        const unsigned one = pawn_number(view, pawn), two = pawn_number(view, other), high = std::max(one, two);
        return high * (high - 1) / 2 + std::min(one, two);
      };
      *out++ = {index(Color::white), index(Color::black)};
    }
  }
  return out;
}

}  // namespace forkscan
