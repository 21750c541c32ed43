// The definitions of docs/proof.md, and that of mate threats, as plain recursive searches.
#pragma once

#include "mate_threats.hpp"
#include "reference/features.hpp"

namespace reference {

struct Proof {
  int payoff;
  bool proven;

  friend bool operator==(const Proof&, const Proof&) = default;
};

Proof prove(const Game& game, const forkscan::Tactic& tactic);

// In the order in which files hold them.
std::vector<forkscan::MateThreat> mate_threats(const Game& game);

}  // namespace reference
