#include "chess/moves.hpp"

namespace forkscan {
namespace {

// Offers each legal move until `found` says true.
template <class Found>
bool find_legal_move(const Board& board, Found found) {
  for (const Square from : SquaresOf(board[board.turn])) {
    const Piece piece = piece_on(board, from);
    for (const Square to : SquaresOf(destinations(board, piece, from))) {
      if (!leaves_king_safe(board, Move(from, to))) continue;
      if (piece == Piece::pawn && contains(back_ranks, to)) {
        for (const Piece promotion : {Piece::queen, Piece::knight, Piece::rook, Piece::bishop})
          if (found(Move(from, to, promotion))) return true;
      } else if (found(Move(from, to))) {
        return true;
      }
    }
  }
  const auto castles = [&](Move move) { return move && may_castle(board, move) && found(move); };
  return castles(castling_move(board, true)) || castles(castling_move(board, false));
}

}  // namespace

bool may_castle(const Board& board, Move move) {
  const Landings landings = castling_landings(move);
  const Bitboard others = board.occupied() ^ bit(move.from()) ^ bit(move.to());
  const Bitboard kings_path = ways[move.from()][landings.king] | bit(move.from()) | bit(landings.king);
  if ((others & (kings_path | ways[move.to()][landings.rook] | bit(landings.rook))) != 0) return false;
  // The rook is off the board here: in Chess960 it may have shielded the king's new square.
  return tuned_to_cpu([&] {
    for (const Square square : SquaresOf(kings_path))
      if (is_attacked(board, square, board.turn, board[!board.turn], others)) return false;
    return true;
  });
}

bool is_legal(const Board& board, Move move) {
  if (!contains(board[board.turn], move.from())) return false;
  if (is_castling(board, move)) return move == castling_move(board, move.to() > move.from()) && may_castle(board, move);
  const Piece piece = piece_on(board, move.from());
  const bool must_promote = piece == Piece::pawn && contains(back_ranks, move.to());
  return must_promote == move.promotes() && move.promotion() < Piece::king &&
         contains(destinations(board, piece, move.from()), move.to()) && leaves_king_safe(board, move);
}

MoveList legal_moves(const Board& board) {
  MoveList moves;
  find_legal_move(board, [&](Move move) {
    moves.push_back(move);
    return false;
  });
  return moves;
}

bool has_legal_move(const Board& board) {
  return find_legal_move(board, [](Move) { return true; });
}

void castle(Board& board, Move move) {
  const Landings landings = castling_landings(move);
  board[Piece::king] ^= bit(move.from()) ^ bit(landings.king);
  board[Piece::rook] ^= bit(move.to()) ^ bit(landings.rook);
  board[board.turn] ^= bit(move.from()) ^ bit(landings.king) ^ bit(move.to()) ^ bit(landings.rook);
}

}  // namespace forkscan
