#include "select/tactic_test.hpp"

#include <algorithm>

#include "names.hpp"
#include "proof.hpp"

namespace forkscan {
namespace {

bool is_about_proof(const TacticTerm& term) {
  using enum TacticTerm::Kind;
  return term.kind == payoff || (term.kind == flag && term.value == forkscan::flag::proven);
}

// Whether the term would hold if it were not negated.
bool fits(const TacticTerm& term, const Row& row, const Tactic& tactic, unsigned payoff) {
  switch (term.kind) {
    case TacticTerm::Kind::flag: return tactic.has(term.value);
    case TacticTerm::Kind::piece: return tactic.piece == Piece(term.value);
    case TacticTerm::Kind::gain: return tactic.gain >= term.value;
    case TacticTerm::Kind::payoff: return payoff >= term.value;
    case TacticTerm::Kind::played: return describes(tactic, row.position, row.move);
    case TacticTerm::Kind::missed:
    case TacticTerm::Kind::plane: break;
  }
  return false;
}

}  // namespace

TacticTest::TacticTest(const std::string& text) : reason_("has " + text), parsed_(parse_tactic_terms(text)) {
  for (const TacticTerm& term : parsed_.terms) {
    if (term.kind == TacticTerm::Kind::plane) plane_ = term;
    if (is_about_proof(term)) needs_proof_ = true;
    if (term.kind == TacticTerm::Kind::flag && !term.negated) needed_marks_ |= term.value;
  }
  if (!plane_ && parsed_.for_mover != parsed_.for_opponent)
    needed_marks_ |= parsed_.for_mover ? movers_mark : opponents_mark;
}

void TacticTest::widen(Request& request) const {
  const Level level = (needed_marks_ & flag::winning) != 0 ? Level::winning
                      : (needed_marks_ & flag::safe) != 0  ? Level::safe
                                                           : Level::all;
  if (plane_) request.planes = true;
  else request.tactics = std::max(request.tactics, level);
}

bool TacticTest::needs_move() const {
  return std::ranges::any_of(parsed_.terms, [](const TacticTerm& term) {
    return term.kind == TacticTerm::Kind::played || term.kind == TacticTerm::Kind::missed;
  });
}

bool TacticTest::turns_on_proof(const Row& row, const Tactic& tactic) const {
  return needs_proof_ && has_marks(marks_of(row, tactic) | flag::proven, needed_marks_) &&
         passes(row, tactic, std::nullopt);
}

bool TacticTest::holds(const Results& results, std::size_t at, const Row& row) const {
  if (plane_)
    return std::ranges::any_of(both_colors, [&](Color color) {
      return asks_about(color, row) && (squares(results.planes, at, color, row.position) != 0) != plane_->negated;
    });
  const std::span<const Tactic> tactics = results.tactics[at];
  bool is_there = false, is_played = false;
  for (std::size_t move = 0; move < tactics.size(); ++move) {
    if (!has_marks(marks_of(row, tactics[move]), needed_marks_)) continue;
    if (!passes(row, tactics[move], needs_proof_ ? results.payoffs[at][move] : 0)) continue;
    is_there = true;
    is_played = is_played || describes(tactics[move], row.position, row.move);
  }
  const bool is_missed = row.move && !is_played;
  return is_there && std::ranges::all_of(parsed_.terms, [&](const TacticTerm& term) {
           return term.kind != TacticTerm::Kind::missed || is_missed != term.negated;
         });
}

bool TacticTest::asks_about(Color color, const Row& row) const {
  return color == row.position.turn ? parsed_.for_mover : parsed_.for_opponent;
}

bool TacticTest::allows(Piece piece) const {
  return std::ranges::all_of(parsed_.terms, [&](const TacticTerm& term) {
    return term.kind != TacticTerm::Kind::piece || (Piece(term.value) == piece) != term.negated;
  });
}

bool TacticTest::passes(const Row& row, const Tactic& tactic, std::optional<unsigned> payoff) const {
  return asks_about(tactic.color, row) && std::ranges::all_of(parsed_.terms, [&](const TacticTerm& term) {
           const bool is_left_out = term.kind == TacticTerm::Kind::missed || (!payoff && is_about_proof(term));
           return is_left_out || fits(term, row, tactic, payoff.value_or(0)) != term.negated;
         });
}

// Where there is a plane for each piece, the pieces choose among those. Otherwise they choose among its squares.
Bitboard TacticTest::squares(const Planes& planes, std::size_t at, Color color, const Board& board) const {
  const PlaneName& plane = plane_names[plane_->value];
  const bool names_pieces = parsed_.terms.size() > 1;
  Bitboard found = 0;
  for (const Piece piece : all_pieces) {
    if (!allows(piece)) continue;
    if (plane.count > 1) found |= planes.at(at, color, plane.first + piece);
    else found |= planes.at(at, color, plane.first) & (names_pieces ? board[piece] : ~Bitboard{0});
  }
  return found;
}

const Results& evaluate_for_tests(std::span<const Row> rows, const Request& request,
                                  std::initializer_list<std::span<const TacticTest>> groups) {
  thread_local Batch batch;
  thread_local Results results;
  batch.clear();
  for (const Row& row : rows) batch.push_back(row.position);
  evaluate(batch, request, results);

  std::vector<const TacticTest*> proving;
  std::vector<TacticMarks> wanted_marks;  // Many tests share theirs.
  for (const std::span<const TacticTest> group : groups) {
    for (const TacticTest& test : group) {
      if (!test.needs_proof()) continue;
      proving.push_back(&test);
      if (!std::ranges::contains(wanted_marks, test.needed_marks())) wanted_marks.push_back(test.needed_marks());
    }
  }
  if (proving.empty()) return results;

  // Proofs are dear, so only the moves that pass the rest of some test get one.
  internal::prove(batch, request.isa, results, [&](std::size_t at, const Tactic& tactic) {
    const TacticMarks marks = marks_of(rows[at], tactic) | flag::proven;
    return std::ranges::any_of(wanted_marks, [&](TacticMarks wanted) { return has_marks(marks, wanted); }) &&
           std::ranges::any_of(proving, [&](const TacticTest* test) { return test->turns_on_proof(rows[at], tactic); });
  });
  return results;
}

}  // namespace forkscan
