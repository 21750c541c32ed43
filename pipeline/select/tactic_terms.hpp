// The text of a tactic test, such as "mover:knight+fork+!played", taken apart. docs/curation.md has the grammar.
#pragma once

#include <string>
#include <vector>

#include "forkscan/chess.hpp"

namespace forkscan {

struct TacticTerm {
  enum class Kind : std::uint8_t { flag, piece, gain, payoff, played, missed, plane };

  Kind kind;
  unsigned value = 0;  // A flag's mask, a Piece, the least gain or payoff, or an index into plane_names.
  bool negated = false;
};

struct TacticTerms {
  bool for_mover = false, for_opponent = false;
  // Either terms about a move, or one plane. Pieces go with both.
  std::vector<TacticTerm> terms;
};

// Throws UsageError.
TacticTerms parse_tactic_terms(const std::string& text);

}  // namespace forkscan
