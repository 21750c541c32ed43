// What a trainer needs of a row, in 40 bytes, so that a million of them can wait to be shuffled.
#pragma once

#include "chess/row.hpp"

namespace forkscan {

class PackedRow {
 public:
  PackedRow() = default;
  PackedRow(const Row& row, bool split_off) : score(row.score), result(row.result), is_split_off(split_off) {
    using enum Piece;
    const Board& board = row.position;
    black_ = board[Color::black];
    ones_ = board[pawn] | board[bishop] | board[queen];
    twos_ = board[knight] | board[bishop] | board[king];
    fours_ = board[rook] | board[queen] | board[king];
    castling_files_ = {static_cast<std::uint8_t>(board.castling), static_cast<std::uint8_t>(board.castling >> 56)};
    turn_ = board.turn;
    en_passant_ = board.en_passant;
  }

  [[nodiscard]] Bitboard occupied() const { return ones_ | twos_ | fours_; }

  [[nodiscard]] Board board() const {
    Board board;
    board.by_color = {occupied() ^ black_, black_};
    board.by_piece = {ones_ & ~(twos_ | fours_),
                      twos_ & ~(ones_ | fours_),
                      ones_ & twos_,
                      fours_ & ~(ones_ | twos_),
                      ones_ & fours_,
                      twos_ & fours_};
    board.castling = castling_files_[0] | Bitboard{castling_files_[1]} << 56;
    board.turn = turn_;
    board.en_passant = en_passant_;
    return board;
  }

  std::int16_t score;
  std::int8_t result;
  bool is_split_off;  // It is on the other side of a split, and only waits to be seen by earlier filters.

 private:
  std::array<std::uint8_t, 2> castling_files_;
  Color turn_;
  Square en_passant_;
  // The last three hold the binary digits of a number for each square: 0 if it is empty, and 1 to 6 for P N B R Q K.
  Bitboard black_, ones_, twos_, fours_;
};

// For code that takes either kind of row.
inline Board board_of(const PackedRow& row) { return row.board(); }
inline const Board& board_of(const Row& row) { return row.position; }
inline unsigned piece_count(const PackedRow& row) { return count(row.occupied()); }
inline unsigned piece_count(const Row& row) { return count(row.position.occupied()); }

}  // namespace forkscan
