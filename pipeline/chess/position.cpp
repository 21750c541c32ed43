#include "chess/position.hpp"

#include <utility>

#include "base/errors.hpp"

namespace forkscan {
namespace {

Bitboard supported_castling(const Board& board) {
  Bitboard rooks = 0;
  for (const Color color : both_colors)
    if (contains(home_rank(color), king_of(board, color)))
      rooks |= outermost(board, color, board.castling, true) | outermost(board, color, board.castling, false);
  return rooks;
}

bool follows_double_step(const Board& board, Square passed) {
  if (rank_of(passed) != (board.turn == Color::white ? 5 : 2)) return false;
  const Square origin = board.turn == Color::white ? passed + 8 : passed - 8;
  return contains(pieces_of(board, !board.turn, Piece::pawn), passed ^ 8) &&
         (board.occupied() & (bit(passed) | bit(origin))) == 0;
}

}  // namespace

const Position& start_position() {
  static constexpr Position start{{.by_color = {0xFFFF, 0xFFFF000000000000},
                                   .by_piece = {0x00FF00000000FF00, 0x4200000000000042, 0x2400000000000024,
                                                0x8100000000000081, 0x0800000000000008, 0x1000000000000010},
                                   .castling = 0x8100000000000081}};
  return start;
}

bool may_take_en_passant(const Board& board, Square passed) {
  const Bitboard victim = bit(passed ^ 8);
  for (const Square taker : SquaresOf(pawn_attacks(!board.turn, passed) & pieces_of(board, board.turn, Piece::pawn))) {
    const Bitboard occupied = board.occupied() ^ bit(taker) ^ victim ^ bit(passed);
    if ((attackers(board, king_of(board, board.turn), occupied) & board[!board.turn] & ~victim) == 0) return true;
  }
  return false;
}

const char* flaw_of(const Board& board) {
  for (const Color color : both_colors) {
    const Bitboard kings = pieces_of(board, color, Piece::king);
    if (kings == 0 || several(kings)) return "not one king a side";
  }
  if (count(board.occupied()) > 32) return "more than 32 pieces";
  if ((board[Piece::pawn] & back_ranks) != 0) return "a pawn stands on an end rank";
  if (may_take_king(board)) return "the side that has just moved is in check";
  return nullptr;
}

void drop_unsupported_rights(Board& board) {
  if (board.castling != 0) board.castling = supported_castling(board);
  if (board.en_passant != no_square &&
      !(follows_double_step(board, board.en_passant) && may_take_en_passant(board, board.en_passant)))
    board.en_passant = no_square;
}

void accept(Board& board) {
  if (const char* const flaw = flaw_of(board)) reject(flaw);
  drop_unsupported_rights(board);
}

Board board_from(std::span<const Bitboard, 12> sets, unsigned turn, Bitboard castling, unsigned en_passant) {
  if (turn > 1) reject("the turn is neither 0 nor 1");
  if (en_passant > no_square) reject("the en-passant square is beyond 64");
  Board board{.castling = castling, .en_passant = static_cast<Square>(en_passant), .turn = Color(turn)};
  Bitboard white = 0, black = 0, shared = 0;
  for (unsigned piece = 0; piece < 6; ++piece) {
    const Bitboard both = board.by_piece[piece] = sets[piece] | sets[6 + piece];
    shared |= ((white | black) & both) | (sets[piece] & sets[6 + piece]);
    white |= sets[piece];
    black |= sets[6 + piece];
  }
  board.by_color = {white, black};
  if (shared != 0) reject("two pieces share a square", square_name(first_square(shared)));
  accept(board);
  return board;
}

std::uint64_t hash_of(const Board& board) {
  std::uint64_t hash = stir(stir(2 * board.en_passant + std::to_underlying(board.turn) + 1) ^ board.castling);
  for (const Bitboard squares : board.by_piece) hash = stir(hash ^ squares);
  return stir(hash ^ board[Color::white]);
}

}  // namespace forkscan
