// The step from the portable code into one ISA's kernels.
#pragma once

#include "entry.hpp"
#include "forkscan/batch.hpp"

namespace forkscan::internal {

// Returns null if `isa` is not supported.
[[nodiscard]] const Kernels* find_kernels(Isa isa) noexcept;
// Throws std::invalid_argument if `isa` is not supported.
[[nodiscard]] const Kernels& kernels_for(Isa isa);

constexpr Bitboard passed_square(const Board& board) noexcept {
  return board.en_passant == no_square ? 0 : Bitboard{1} << board.en_passant;
}

inline void put_board(const Board& board, BoardTile& tile, std::size_t row) noexcept {
  for (std::size_t color = 0; color < 2; ++color) tile.by_color[color][row] = board.by_color[color];
  for (std::size_t piece = 0; piece < 6; ++piece) tile.by_piece[piece][row] = board.by_piece[piece];
  tile.castling[row] = board.castling;
  tile.en_passant[row] = passed_square(board);
  tile.movers[row] = board[board.turn];
}

// WINNING implies the other two, and naming them lets the kernels drop more moves early.
constexpr unsigned required_flags(Level level) noexcept {
  if (level == Level::all) return 0;
  return level == Level::safe ? flag::safe : flag::safe | flag::double_attack | flag::winning;
}

// The calls of engine.hpp, with the kernels of any ISA.
std::span<Tactic> find_tactics(const Kernels& kernels, const Board& board, Level level,
                               std::span<Tactic, max_tactics> out) noexcept;
std::span<Tactic> find_winning_moves(const Kernels& kernels, const Board& board,
                                     std::span<Tactic, max_tactics> out) noexcept;
std::span<Views<std::uint16_t>> find_fork_indices(const Kernels& kernels, const Board& board,
                                                  std::span<Views<std::uint16_t>, max_fork_indices> out) noexcept;

}  // namespace forkscan::internal
