// The chess vocabulary that every part of forkscan shares. docs/features.md defines the planes and flags.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace forkscan {

using Bitboard = std::uint64_t;  // a1 is bit 0, h1 bit 7, h8 bit 63.
using Square = std::uint8_t;
inline constexpr Square no_square = 64;

enum class Color : std::uint8_t { white, black };
enum class Piece : std::uint8_t { pawn, knight, bishop, rook, queen, king };

constexpr Color operator!(Color color) noexcept { return color == Color::white ? Color::black : Color::white; }

// One position. The kernels trust it to have one king a side, at most 32 pieces, no pawn on an end rank,
// and the side that has just moved not in check.
struct Board {
  std::array<Bitboard, 2> by_color{};
  std::array<Bitboard, 6> by_piece{};
  Bitboard castling = 0;          // The rooks that may castle: at most one on each side of a king on its home rank.
  Square en_passant = no_square;  // The square that a pawn has just passed, whether or not it can be taken.
  Color turn = Color::white;

  constexpr Bitboard& operator[](Color color) noexcept { return by_color[static_cast<std::size_t>(color)]; }
  constexpr Bitboard& operator[](Piece piece) noexcept { return by_piece[static_cast<std::size_t>(piece)]; }
  constexpr Bitboard operator[](Color color) const noexcept { return by_color[static_cast<std::size_t>(color)]; }
  constexpr Bitboard operator[](Piece piece) const noexcept { return by_piece[static_cast<std::size_t>(piece)]; }
  [[nodiscard]] constexpr Bitboard occupied() const noexcept { return by_color[0] | by_color[1]; }

  friend bool operator==(const Board&, const Board&) = default;
};

// `attacks` and `fork_squares` each begin a run of six planes, one for each Piece.
enum class Plane : std::uint8_t {
  attacks = 0,
  fork_squares = 6,
  attacked_twice = 12,
  forkers,
  forkers_multiple,
  forkers_line,
  forkers_vee,
  forked,
  checkers,
  pinned,
  skewered,
  hanging,
  batteries,
  discoverers,
};
inline constexpr std::size_t plane_count = 24;

constexpr Plane operator+(Plane first, Piece piece) noexcept {
  return static_cast<Plane>(static_cast<int>(first) + static_cast<int>(piece));
}

namespace flag {
inline constexpr std::uint16_t fork = 1U << 0;
inline constexpr std::uint16_t multiple = 1U << 1;
inline constexpr std::uint16_t line = 1U << 2;
inline constexpr std::uint16_t vee = 1U << 3;
inline constexpr std::uint16_t check = 1U << 4;
inline constexpr std::uint16_t royal = 1U << 5;
inline constexpr std::uint16_t discovered = 1U << 6;
inline constexpr std::uint16_t discovered_check = 1U << 7;
inline constexpr std::uint16_t double_check = 1U << 8;
inline constexpr std::uint16_t double_attack = 1U << 9;
inline constexpr std::uint16_t skewer = 1U << 10;
inline constexpr std::uint16_t pin = 1U << 11;
inline constexpr std::uint16_t safe = 1U << 12;
inline constexpr std::uint16_t winning = 1U << 13;
inline constexpr std::uint16_t proven = 1U << 14;  // Only where a proof was asked for.
}  // namespace flag

// A listed move: one with DOUBLE_ATTACK, DISCOVERED_CHECK, SKEWER or PIN.
struct Tactic {
  Color color;
  Square origin;  // In castling, the king's.
  Square square;  // Where the piece lands; in castling, the rook.
  Piece piece;    // What stands on `square` afterwards.
  std::uint16_t flags;
  std::uint8_t gain;
  Bitboard targets;

  [[nodiscard]] constexpr bool has(unsigned all_of) const noexcept { return (flags & all_of) == all_of; }
  friend auto operator<=>(const Tactic&, const Tactic&) = default;
};

// The payoff of a move that mates by force. Any other is lower.
inline constexpr std::uint8_t mate_payoff = 100;

// Which of the listed moves are wanted.
enum class Level : std::uint8_t { none, winning, safe, all };

// One active input of a feature set: its index in White's view and in Black's.
template <class Index>
using Views = std::array<Index, 2>;

inline constexpr std::size_t forks_size = 2560;

// No piece has more moves than a queen's 27, and a king has 8 steps and 2 ways to castle.
inline constexpr std::size_t max_tactics = 30 * 27 + 2 * 10;
// Twelve planes of each colour lie on any of the 64 squares. The other eight lie on pieces, and a piece's
// colour decides in whose plane it can appear.
inline constexpr std::size_t max_fork_indices = 2 * 12 * 64 + 8 * 32;

}  // namespace forkscan
