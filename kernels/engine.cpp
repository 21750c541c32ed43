#include "forkscan/engine.hpp"

#include "dispatch.hpp"

namespace forkscan {
namespace {

const internal::Kernels& best_kernels() noexcept {
  static const internal::Kernels* const kernels = internal::find_kernels(best_isa());
  return *kernels;
}

internal::LoneBoard alone(const Board& board) noexcept {
  const auto& [pawns, knights, bishops, rooks, queens, kings] = board.by_piece;
  return {.by_color = {board[Color::white], board[Color::black]},
          .by_piece = {pawns, knights, bishops, rooks, queens, kings},
          .castling = board.castling,
          .en_passant = internal::passed_square(board),
          .movers = board[board.turn]};
}

}  // namespace

std::span<Tactic> internal::find_tactics(const Kernels& kernels, const Board& board, Level level,
                                         std::span<Tactic, max_tactics> out) noexcept {
  if (level == Level::none) return {};
  return {out.data(), kernels.lone_tactics(alone(board), required_flags(level), out.data())};
}

std::span<Tactic> internal::find_winning_moves(const Kernels& kernels, const Board& board,
                                               std::span<Tactic, max_tactics> out) noexcept {
  return {out.data(), kernels.lone_winning_moves(alone(board), out.data())};
}

std::span<Views<std::uint16_t>> internal::find_fork_indices(
    const Kernels& kernels, const Board& board, std::span<Views<std::uint16_t>, max_fork_indices> out) noexcept {
  return {out.data(), kernels.lone_forks(alone(board), out.data())};
}

std::span<Tactic> find_tactics(const Board& board, Level level, std::span<Tactic, max_tactics> out) noexcept {
  return internal::find_tactics(best_kernels(), board, level, out);
}

std::span<Tactic> find_winning_moves(const Board& board, std::span<Tactic, max_tactics> out) noexcept {
  return internal::find_winning_moves(best_kernels(), board, out);
}

std::span<Views<std::uint16_t>> find_fork_indices(const Board& board,
                                                  std::span<Views<std::uint16_t>, max_fork_indices> out) noexcept {
  return internal::find_fork_indices(best_kernels(), board, out);
}

}  // namespace forkscan
