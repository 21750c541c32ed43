// All that there is to say about one position's double attacks. The words, the JSON and the picture show this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chess/moves.hpp"
#include "mate_threats.hpp"

namespace forkscan {

struct StandingFork {
  Color color;
  Square square;
  Bitboard targets;
  bool multiple, line, vee, check, double_check;
  int gain;  // As for a move.
};

// A slider, and the pieces that it looks at and through. A battery has no `back`.
struct LineUp {
  Color color;
  Square slider, front, back;
};

// The legal answers to a check, in SAN.
struct Replies {
  std::vector<std::string> king_moves, interpositions, king_captures, other_captures;
  bool double_check = false;
};

// A move, and the position before it with its side to move.
struct NamedMove {
  Position before;
  Move move;
  std::string san, uci;
};

struct GradedMove : NamedMove {
  Tactic tactic;
  int payoff;
  Bitboard direct;
  Bitboard guards;                 // What may take the piece, so that it is not SAFE.
  Bitboard defended;               // The targets that are worth nothing.
  Bitboard behind;                 // The pieces that a pin or a skewer aims at, through its direct targets.
  std::vector<std::string> mates;  // In one, that a SAFE move threatens.
  std::optional<Replies> replies;
  bool matters = false;  // Worth showing without --all.
};

// A fork that the geometry offers, but that would leave the king to `pinner`.
struct ForbiddenFork : NamedMove {
  Bitboard targets;
  Square pinner;
};

struct NamedMateThreat : NamedMove {
  MateThreat threat;
  int payoff;
  std::vector<std::string> mates;
};

// Each list has the best first.
struct Findings {
  Position position;
  std::vector<StandingFork> forks;
  std::vector<LineUp> batteries, pins, skewers;
  std::optional<Replies> replies;  // If the side to move is in check.
  std::vector<GradedMove> moves;
  std::vector<ForbiddenFork> forbidden_forks;
  std::vector<NamedMateThreat> mate_threats;

  [[nodiscard]] bool has_competing_forks() const;
  // Whether it is among `moves`.
  [[nodiscard]] bool lists(const NamedMove& move) const;
};

Findings examine_position(const Position& position);

}  // namespace forkscan
