// A board as a byte for each square, for encoders that ask what stands where many times over.
#pragma once

#include <cstring>
#include <utility>

#include "chess/position.hpp"

namespace forkscan {

// A piece's type and colour as one number, below `kinds`.
inline constexpr unsigned kinds = 12;
constexpr unsigned kind_of(Color color, Piece piece) {
  return std::to_underlying(piece) + 6 * std::to_underlying(color);
}

// By a rank's bits: a 1 in the byte of each file.
inline constexpr auto files_as_bytes = [] {
  std::array<std::uint64_t, 256> table{};
  for (unsigned rank = 0; rank < 256; ++rank)
    for (const Square file : SquaresOf(rank)) table[rank] |= bit(8 * file);
  return table;
}();

// The kind on each square. An empty one reads as a white pawn.
inline std::array<std::uint8_t, 64> mailbox_of(const Board& board) {
  using enum Piece;
  const Bitboard ones = board[knight] | board[rook] | board[king], twos = board[bishop] | board[rook],
                 fours = board[queen] | board[king];
  std::array<std::uint8_t, 64> mailbox;
  for (unsigned first = 0; first < 64; first += 8) {
    const auto bytes = [first](Bitboard squares) { return files_as_bytes[squares >> first & 0xFF]; };
    const std::uint64_t rank = bytes(ones) + 2 * bytes(twos) + 4 * bytes(fours) + 6 * bytes(board[Color::black]);
    std::memcpy(&mailbox[first], &rank, sizeof rank);
  }
  return mailbox;
}

}  // namespace forkscan
