// What comes of a move with best play, and the line that shows it. The kernels' search answers the questions.
#pragma once

#include <string>
#include <vector>

#include "chess/moves.hpp"

namespace forkscan {

struct Verdict {
  // What `line` wins, or plus or minus mate_payoff for a mate. Above 0 it is the payoff.
  int worth = 0;
  int won = 0;                    // By the move itself.
  std::vector<std::string> line;  // In SAN, from the move itself until neither side gains by going on.
  std::string rival;              // Where the payoff is above `won`: another move that does as well, if there is one.
  // The search tries no quiet move after the reply. So where the payoff is 0, each reply that holds may still allow a
  // mate in one. This is then the mate after the reply in `line`.
  std::string unseen_mate;
  bool ends_in_stalemate = false, ends_at_horizon = false;

  [[nodiscard]] int payoff() const { return std::max(worth, 0); }
};

// In SAN.
std::vector<std::string> mates_in_one(const Position& position);

// For any legal move. It takes dozens of searches, so it is for the moves that are shown.
Verdict judge(const Position& before, Move move);

}  // namespace forkscan
