// Decoding a binpack's chain: its stem, which is a whole position, and then a few bits for each further move and score.
#pragma once

#include <utility>

#include "chess/plain_moves.hpp"
#include "formats/binpack/codes.hpp"
#include "formats/records.hpp"

namespace forkscan::binpack {

// The row is not yet accepted, and its score is as stored.
inline Row read_stem(std::string_view stem) {
  Row row;
  Position& position = row.position;
  for_each_nibble(load_big<Bitboard>(stem, 0), stem, 8, [&](Square square, unsigned code) {
    if (code < passed_pawn) return put_piece(position, Color(code % 2), Piece(code / 2), square);
    if (code == passed_pawn) {
      if (rank_of(square) != 3 && rank_of(square) != 4) reject("bad en-passant square");
      position.en_passant = square ^ 8;
      put_piece(position, Color(rank_of(square) - 3), Piece::pawn, square);
    } else if (code == black_king_to_move) {
      position.turn = Color::black;
      put_piece(position, Color::black, Piece::king, square);
    } else {
      position.castling |= bit(square);
      put_piece(position, Color(code - white_castling_rook), Piece::rook, square);
    }
  });
  const unsigned move = load_big<std::uint16_t>(stem, 24), result = load_big<std::uint16_t>(stem, 28) >> 14;
  if (result == 3) reject("bad result");
  row.move = packed_move(move >> 8 & 63, move >> 2 & 63, move >> 14 == promotion, move & 3);
  row.score = unfold(load_big<std::uint16_t>(stem, 26));
  row.result = static_cast<std::int8_t>(unfold(result));
  position.halfmove = load_big<std::uint16_t>(stem, 30);
  return row;
}

// Takes bits from the most significant end of each byte.
class HighBitsFirst {
 public:
  static constexpr std::size_t padding = 16;  // Must follow the bytes, so that an entry needs one load and one test.

  HighBitsFirst(std::string_view bytes, std::size_t start) : bytes_(bytes), at_(8 * start) {}

  void refill() {
    if (at_ > 8 * bytes_.size()) reject("the moves run past the end of the chunk");
    window_ = load_big<std::uint64_t>(bytes_, at_ / 8) << (at_ % 8);
  }
  unsigned take(unsigned width) {
    window_ = std::rotl(window_, static_cast<int>(width));
    at_ += width;
    return window_ & (bit(width) - 1);
  }
  unsigned take_index(unsigned choices) {
    const unsigned index = take(width(choices));
    if (index >= choices) reject("a move's index is beyond its list");
    return index;
  }
  // Up to four groups of five bits: one that says whether more follow, and four of the number.
  std::uint16_t take_varying() {
    constexpr unsigned marks = 0b10000'10000'10000'10000;
    const std::uint64_t last_marks = ~window_ & std::uint64_t{marks} << 44;
    if (last_marks == 0) reject("a score has too many bits");
    const unsigned width = __builtin_clzll(last_marks) + 5;
    const unsigned groups = take(width) << (20 - width);  // The first group holds the lowest digit.
    return (groups >> 15 & 0xF) | (groups >> 6 & 0xF0) | (groups << 3 & 0xF00) | (groups << 12 & 0xF000);
  }
  [[nodiscard]] std::size_t end() const { return (at_ + 7) / 8; }

 private:
  std::string_view bytes_;
  std::size_t at_;
  std::uint64_t window_ = 0;
};

// Whether the piece on `from` may have castling, a promotion or a capture en passant among its options.
inline bool may_have_special_options(const Board& board, std::size_t from) {
  static constexpr std::array before_promotion{whole_rank(6), whole_rank(1)};
  const Bitboard castlers = (board.castling & board[board.turn]) != 0 ? board[Piece::king] : 0;
  const Bitboard promoters = board[Piece::pawn] & before_promotion[std::to_underlying(board.turn)];
  return board.en_passant != no_square || contains(castlers | promoters, from);
}

// These two are seldom needed, and are kept out of the loop over the entries.
[[gnu::noinline]] inline Options options_of(const Board& board, Square from) {
  return {board, piece_on(board, from), from};
}

// False for castling that the rules forbid.
[[gnu::noinline]] inline bool play_any_option(Position& position, Move move) {
  const bool is_allowed = !is_castling(position, move) || may_castle(position, move);
  play(position, move);
  return is_allowed;
}

struct PlayedMove {
  Move move;
  bool is_allowed;  // But for the king's safety afterwards.
};

// Takes the two numbers of a move, and plays it. The position's counters are not kept up.
inline PlayedMove take_move(HighBitsFirst& bits, Position& position) {
  const Bitboard movers = position[position.turn];
  const std::size_t from = nth_square(movers, bits.take_index(count(movers)));
  if (may_have_special_options(position, from)) {
    const Options options = options_of(position, from);
    const Move move = options.move(from, bits.take_index(options.size()));
    return {move, play_any_option(position, move)};
  }
  const Bitboard squares = plain_destinations(position, from);
  const std::size_t to = nth_square(squares, bits.take_index(count(squares)));
  play_on_board(position, {from, to}, position);
  return {Move(from, to), true};
}

struct Entry {
  Move move;
  std::int16_t score;
};

// Takes the entry that follows one with `last_score`, and plays its move as take_move() does.
inline Entry take_entry(HighBitsFirst& bits, Position& position, std::int16_t last_score) {
  bits.refill();
  const auto [move, is_allowed] = take_move(bits, position);
  const auto score = static_cast<std::int16_t>(unfold(bits.take_varying()) - last_score);
  if (!is_allowed || may_take_king(position)) reject("a chain holds an illegal move");
  return {move, score};
}

// The position in which a chain's first entry is played.
inline Position after_stem(const Row& stem) {
  Position position = stem.position;
  accept(position);
  if (!is_legal(position, stem.move)) reject("a chain begins with an illegal move");
  play(position, stem.move);
  return position;
}

}  // namespace forkscan::binpack
