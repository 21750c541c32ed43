// Moves that only shift one piece: all but castling, promotion and captures en passant. Readers replay games with
// these short cuts, under tuned_to_cpu(). The rules themselves are in moves.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "chess/moves.hpp"

namespace forkscan {

// Whole words spare the CPU many conversions.
struct PlainMove {
  std::size_t from, to;
};

constexpr bool is_plain(const Board& board, Move move) {
  return !contains(board[board.turn], move.to()) && !move.promotes() && !is_en_passant(board, move);
}

// destinations() for whichever piece stands on `from`, without captures en passant.
inline Bitboard plain_destinations(const Board& board, std::size_t from) {
  const Bitboard occupied = board.occupied();
  const Reach& reach = open_reach[std::to_underlying(board.turn)][from];
  const Bitboard attacked = reach.attacks[std::to_underlying(piece_on(board, from))];
  // On empty squares a pawn has its steps instead of its attacks.
  const Bitboard for_pawn = either(contains(board[Piece::pawn], from), ~occupied, 0);
  const Bitboard wanted = (attacked ^ ((attacked | reach.pawn_steps) & for_pawn)) & ~board[board.turn];
  return wanted & seen_from(from, occupied);
}

// The set that holds the origin gets the destination instead, and all others lose that. So it need not be known what
// moves or what is taken, and the two colours and the six pieces can be treated four at a time.
inline void shift_piece(const Board& before, PlainMove move, Board& next) {
  using FourSets [[gnu::vector_size(32)]] = Bitboard;
  static_assert(offsetof(Board, by_color) == 0 && offsetof(Board, castling) == 2 * sizeof(FourSets));
  const Bitboard from = bit(move.from), to = bit(move.to);
  for (const std::size_t start : {std::size_t{0}, sizeof(FourSets)}) {
    FourSets sets;
    std::memcpy(&sets, reinterpret_cast<const char*>(&before) + start, sizeof sets);
    const FourSets moving = sets & from;
    sets = ((sets ^ moving) & ~to) | (FourSets(moving == from) & to);
    std::memcpy(reinterpret_cast<char*>(&next) + start, &sets, sizeof sets);
  }
}

// Plays it on the board alone, without the counters. `next` may be `before`.
inline void play_on_board(const Board& before, PlainMove move, Board& next) {
  const Bitboard own = before[before.turn], pawns = before[Piece::pawn];
  const Bitboard pawn = pawns & bit(move.from), double_step = (pawn << 16 | pawn >> 16) & bit(move.to);
  // Testing for a neighbour too makes the last branch rare, and so well predicted.
  const Bitboard neighbours = (double_step << 1 | double_step >> 1) & pawns & ~own;
  next.castling = before.castling;
  if (next.castling != 0)
    next.castling &= ~(bit(move.from) | bit(move.to) | either(contains(before[Piece::king], move.from), own, 0));
  next.turn = Color(std::to_underlying(before.turn) ^ 1);
  next.en_passant = no_square;
  shift_piece(before, move, next);
  const Square passed = (move.from + move.to) / 2;
  if (neighbours != 0 && may_take_en_passant(next, passed)) next.en_passant = passed;
}

// `move` is legal, but for the king's safety. `next` may be `before`.
inline void play_plain(const Position& before, PlainMove move, Position& next) {
  const Bitboard resets_clock = (before[Piece::pawn] >> move.from | before.occupied() >> move.to) & 1;
  next.halfmove = either(resets_clock != 0, 0, std::min(before.halfmove + 1U, highest_counter));
  next.fullmove = std::min<unsigned>(before.fullmove + std::to_underlying(before.turn), highest_counter);
  play_on_board(before, move, next);
}

}  // namespace forkscan
