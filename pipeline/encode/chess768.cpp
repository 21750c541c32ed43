// bullet's Chess768: a piece on a square.
#include "encode/feature_sets.hpp"

namespace forkscan {

Feature* encode_chess768(const Board& board, Feature* out) {
  static constexpr auto starts = piece_starts([](unsigned piece, unsigned enemy) { return 384 * enemy + 64 * piece; });
  return encode_each_piece(board, board.occupied(), starts, {0, 0}, {0, orientation(Color::black, false)}, out);
}

}  // namespace forkscan
