// One position at a time, for use in a search. Link forkscan::kernels, which needs no other library.
//
// These calls give what a batch gives. They never allocate or throw, take under 48 KB of stack, and may be made from
// any number of threads. They may write anywhere in `out`. They trust the board: see Board.
#pragma once

#include <span>

#include "forkscan/chess.hpp"

namespace forkscan {

// The listed moves of `level`: White's, then Black's. Returns the part of `out` that holds them.
std::span<Tactic> find_tactics(const Board& board, Level level, std::span<Tactic, max_tactics> out) noexcept;

// The WINNING moves of the side to move, in the order that find_tactics() gives them.
std::span<Tactic> find_winning_moves(const Board& board, std::span<Tactic, max_tactics> out) noexcept;

// The active inputs of the `forks` feature set, ascending in White's view.
std::span<Views<std::uint16_t>> find_fork_indices(const Board& board,
                                                  std::span<Views<std::uint16_t>, max_fork_indices> out) noexcept;

}  // namespace forkscan
