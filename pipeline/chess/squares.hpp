// Squares, and sets of them.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <utility>

#include "base/cpu.hpp"
#include "forkscan/chess.hpp"

namespace forkscan {

inline constexpr Bitboard a_file = 0x0101010101010101;
inline constexpr Bitboard back_ranks = 0xFF000000000000FF;
inline constexpr std::array<Color, 2> both_colors{Color::white, Color::black};
inline constexpr std::array<Piece, 6> all_pieces{Piece::pawn, Piece::knight, Piece::bishop,
                                                 Piece::rook, Piece::queen,  Piece::king};

constexpr Bitboard bit(unsigned square) { return Bitboard{1} << square; }
constexpr bool contains(Bitboard squares, unsigned square) { return (squares >> square & 1) != 0; }
constexpr unsigned file_of(unsigned square) { return square % 8; }
constexpr unsigned rank_of(unsigned square) { return square / 8; }
constexpr Bitboard whole_file(unsigned file) { return a_file << file; }
constexpr Bitboard whole_rank(unsigned rank) { return Bitboard{0xFF} << (8 * rank); }
constexpr Bitboard home_rank(Color color) { return whole_rank(7 * std::to_underlying(color)); }
constexpr Bitboard flip_ranks(Bitboard squares) { return std::byteswap(squares); }
constexpr bool several(Bitboard squares) { return (squares & (squares - 1)) != 0; }
// `test ? yes : no`, by arithmetic. For tests that no CPU can foresee, where a compiler might choose a branch.
constexpr Bitboard either(bool test, Bitboard yes, Bitboard no) { return no ^ ((yes ^ no) & -Bitboard{test}); }
// `squares` is not empty.
constexpr Square first_square(Bitboard squares) { return __builtin_ctzll(squares); }

// Byte n holds how many of `squares` lie on ranks 0 to n. Plain arithmetic, as the oldest x86-64 has no POPCNT.
constexpr Bitboard running_counts(Bitboard squares) {
  squares -= squares >> 1 & 0x5555555555555555;
  squares = (squares & 0x3333333333333333) + (squares >> 2 & 0x3333333333333333);
  return ((squares + (squares >> 4)) & 0x0F0F0F0F0F0F0F0F) * a_file;
}

constexpr unsigned count(Bitboard squares) { return running_counts(squares) >> 56; }
// Counting the squares below the first gives no_square for an empty set, and needs no branch.
constexpr unsigned first_square_or_none(Bitboard squares) { return count(~squares & (squares - 1)); }
// The place of `square` among `squares`, from 0.
constexpr unsigned count_below(Bitboard squares, unsigned square) { return count(squares & (bit(square) - 1)); }

// By a rank's bits and a place among them: the file.
inline constexpr auto nth_file = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned rank = 0; rank < 256; ++rank)
    for (unsigned file = 0; file < 8; ++file)
      if (contains(rank, file)) table[rank][count_below(rank, file)] = file;
  return table;
}();

// The inverse of count_below(), without a branch. `place` is less than the count.
constexpr Square nth_square(Bitboard squares, unsigned place) {
#ifdef __x86_64__
  if (!std::is_constant_evaluated() && has_fast_pext) return first_square(deposit_bits(bit(place), squares));
#endif
  constexpr Bitboard top_bits = a_file << 7;
  const Bitboard counts = running_counts(squares);
  // A byte borrows from its top bit once its count exceeds `place`; the first to do so is the rank.
  const unsigned rank_start = first_square(~(((place * a_file) | top_bits) - counts) & top_bits) - 7;
  return rank_start + nth_file[squares >> rank_start & 0xFF][place - (counts << 8 >> rank_start & 0xFF)];
}

// for (const Square square : SquaresOf(pawns)) runs from a1 to h8.
class SquaresOf {
 public:
  constexpr explicit SquaresOf(Bitboard squares) : rest_(squares) {}
  [[nodiscard]] constexpr SquaresOf begin() const { return *this; }
  [[nodiscard]] static constexpr SquaresOf end() { return SquaresOf(0); }
  constexpr Square operator*() const { return first_square(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const SquaresOf&) const = default;

 private:
  Bitboard rest_;
};

constexpr bool is_file_letter(char letter) { return letter >= 'a' && letter <= 'h'; }
constexpr bool is_rank_digit(char letter) { return letter >= '1' && letter <= '8'; }

// no_square if the two are not a square's name.
constexpr Square to_square(char file, char rank) {
  return is_file_letter(file) && is_rank_digit(rank) ? 8 * (rank - '1') + (file - 'a') : no_square;
}

inline std::string square_name(unsigned square) {
  return {static_cast<char>('a' + file_of(square)), static_cast<char>('1' + rank_of(square))};
}

}  // namespace forkscan
