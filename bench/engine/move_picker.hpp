// Gives a node's legal moves one by one, the likeliest first. Most nodes end early, so each kind of move is found only
// when its turn comes.
#pragma once

#include <optional>

#include "chess/moves.hpp"

namespace forkscan {

// How often each quiet move has refuted another, by its colour, origin and destination.
using History = std::array<std::array<std::array<int, 64>, 64>, 2>;

constexpr bool is_quiet(const Board& board, Move move) { return !is_capture(board, move) && !move.promotes(); }

// The quiet moves that are wanted, beside the captures and promotions.
enum class Quiets : std::uint8_t { none, double_attacks, all, double_attacks_first };

class MovePicker {
 public:
  MovePicker(const Board& board, Move first, Quiets quiets, const History& history)
      : board_(board), history_(history), first_(first), quiets_(quiets) {}

  // Move() after the last.
  Move next();
  // Whether forkscan calls this move WINNING. The first such question at a node pays for all.
  bool is_double_attack(Move move);

 private:
  enum class Stage : std::uint8_t { first, captures, quiets, done };
  struct Candidate {
    int order;
    Square from, to;
    Piece promotion;
  };

  void add(Move move, int order) { waiting_[size_++] = {order, move.from(), move.to(), move.promotion()}; }
  void add_captures();
  void add_quiets();
  std::span<const Tactic> double_attacks();

  const Board& board_;
  const History& history_;
  Move first_;
  Quiets quiets_;
  Stage stage_ = Stage::first;
  std::array<Candidate, max_tactics> waiting_;
  std::size_t size_ = 0;
  std::array<Tactic, max_tactics> room_;
  std::optional<std::span<const Tactic>> double_attacks_;
};

}  // namespace forkscan
