// Stockfish 12's HalfKP: each piece but the kings, for each square of the own king.
#include "encode/feature_sets.hpp"

namespace forkscan {

Feature* encode_halfkp(const Board& board, Feature* out) {
  static constexpr auto starts =
      piece_starts([](unsigned piece, unsigned enemy) { return 1 + 64 * (2 * piece + enemy); });
  constexpr unsigned half_turn = orientation(Color::black, true);
  const Feature kings{641U * king_of(board, Color::white), 641 * (king_of(board, Color::black) ^ half_turn)};
  return encode_each_piece(board, board.occupied() & ~board[Piece::king], starts, kings, {0, half_turn}, out);
}

}  // namespace forkscan
