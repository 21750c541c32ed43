// The numbers by which Stockfish's binpack names pieces, moves and scores; shared by its reader and its writer.
#pragma once

#include <utility>

#include "chess/moves.hpp"
#include "formats/exporter.hpp"

namespace forkscan::binpack {

inline constexpr std::size_t chunk_header_size = 8, stem_size = 32;

// Codes below these are 2 * piece + colour.
enum Nibble : unsigned { passed_pawn = 12, white_castling_rook, black_castling_rook, black_king_to_move };
enum MoveKind : unsigned { ordinary, promotion, castling, en_passant };

// 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr std::uint16_t fold(std::int16_t value) { return value < 0 ? -2 * value - 1 : 2 * value; }
constexpr std::int16_t unfold(std::uint16_t folded) { return static_cast<std::int16_t>(folded >> 1 ^ -(folded & 1)); }

// How many bits tell `choices` things apart, of which there are at most 32. A table is faster than counting bits.
inline unsigned width(std::size_t choices) {
  static constexpr auto widths = [] {
    std::array<std::uint8_t, 33> table{};
    for (unsigned things = 1; things < table.size(); ++things) table[things] = std::bit_width(things - 1);
    return table;
  }();
  return widths[choices];
}

// The list in which a move's second number counts. It is not a list of legal moves: checks and pins are ignored.
struct Options {
  Bitboard squares;
  Bitboard rooks;  // Castling comes after the squares, on the queen's side first.
  bool promotes;   // Then each square counts four times.

  constexpr Options(const Board& board, Piece piece, Square from)
      : squares(destinations(board, piece, from)),
        rooks(piece == Piece::king ? board.castling & board[board.turn] : 0),
        promotes(piece == Piece::pawn && (squares & back_ranks) != 0) {}

  [[nodiscard]] constexpr unsigned size() const {
    return (count(squares) << (promotes ? 2 : 0)) + (rooks != 0 ? 1 : 0) + (several(rooks) ? 1 : 0);
  }

  [[nodiscard]] constexpr Move move(Square from, unsigned index) const {
    if (promotes) return {from, nth_square(squares, index / 4), Piece(index % 4 + 1)};
    const unsigned steps = count(squares);
    return {from, index < steps ? nth_square(squares, index) : nth_square(rooks, index - steps)};
  }

  [[nodiscard]] constexpr unsigned index(Move move) const {
    if (promotes) return 4 * count_below(squares, move.to()) + std::to_underlying(move.promotion()) - 1;
    return contains(rooks, move.to()) ? count(squares) + count_below(rooks, move.to())
                                      : count_below(squares, move.to());
  }
};

std::unique_ptr<Exporter> open_exporter();

}  // namespace forkscan::binpack
