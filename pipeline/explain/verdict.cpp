#include "explain/verdict.hpp"

#include <algorithm>

#include "chess/san.hpp"
#include "proof.hpp"

namespace forkscan {
namespace {

using internal::answer;
using internal::proof_plies;
using internal::Question;

// No line of captures wins this much, so as an outcome it stands for a mate.
constexpr int mate = mate_payoff;

int won_by(const Board& board, Move move) {
  const int captured = is_capture(board, move) ? value_of(piece_on(board, move.to())) : 0;
  return captured + (move.promotes() ? value_of(move.promotion()) - 1 : 0);
}

// The outcome of `position` by the rules of `question`. Questions far from the answer are dear, so they begin at its
// need, and take growing steps until they have passed the answer.
int find_outcome(const Position& position, Question question) {
  int& guess = question.need;
  int least = -mate, most = mate;
  for (int step = 1; least < most; step *= 2) {
    if (answer(position, question).yes) least = guess;
    else most = guess - 1;
    if (most == mate) guess = std::min(least + step, most);
    else if (least == -mate) guess = std::max(most + 1 - step, least + 1);
    else guess = least + (most - least + 1) / 2;
  }
  return least;
}

// A move that gets `question.need`, which is the position's outcome; no move where stopping does as well.
// A side that mates takes the shortest way, and a side that is mated the longest.
Move best_move(const Position& position, Question question) {
  const int plies = question.plies;
  const bool is_mated = question.need == -mate;
  if (question.need == mate) question.plies = 1;
  if (is_mated) question.need = 1 - mate;
  internal::Answer found = answer(position, question);
  while (!found.yes) {
    question.plies += is_mated ? -1 : 1;
    if (question.plies < 1 || question.plies > plies) break;
    found = answer(position, question);
  }
  if (!found.move) return {};
  const auto [from, to] = *found.move;
  const bool promotes = contains(position[Piece::pawn], from) && contains(back_ranks, to);
  return {from, to, promotes ? Piece::queen : Piece::pawn};
}

// What a move that wins `won` is worth to its side, given the outcome for the other.
int worth_of(int won, int outcome) { return std::abs(outcome) == mate ? -outcome : won - outcome; }

// Goes on from `position`, whose outcome is `question.need`.
void extend_line(Position position, Question question, Verdict& verdict) {
  while (question.plies > 0) {
    const Move move = best_move(position, question);
    if (!move) break;
    verdict.line.push_back(to_san(position, move));
    question = {.need = worth_of(won_by(position, move), question.need), .plies = question.plies - 1};
    play(position, move);
  }
  verdict.ends_in_stalemate = is_stalemate(position);
  verdict.ends_at_horizon = question.plies == 0 && has_legal_move(position);
}

bool is_searched(Move move) { return !move.promotes() || move.promotion() == Piece::queen; }

// Changes the line to the best reply that holds and allows no mate in one. Returns false if there is none.
bool answer_without_mate(const Position& position, Verdict& verdict) {
  Move best;
  int best_outcome = mate;
  for (const Move reply : legal_moves(position)) {
    const Position next = after(position, reply);
    // The mover must get no more than this from there, or the reply is no better than the best so far.
    const int most = won_by(position, reply) - verdict.won + (best ? verdict.worth - 1 : 0);
    if (!is_searched(reply) || !mates_in_one(next).empty() || answer(next, {most + 1, proof_plies - 1}).yes) continue;
    best = reply;
    best_outcome = find_outcome(next, {most, proof_plies - 1});
    verdict.worth = worth_of(verdict.won, worth_of(won_by(position, reply), best_outcome));
  }
  if (!best) return false;
  verdict.line = {verdict.line[0], to_san(position, best)};
  extend_line(after(position, best), {best_outcome, proof_plies - 1}, verdict);
  return true;
}

std::string find_rival(const Position& before, Move move, int payoff) {
  for (const Move other : legal_moves(before)) {
    const int won = won_by(before, other);
    if (other == move || !is_searched(other) || (won == 0 && !in_check(before))) continue;
    if (!answer(after(before, other), {.need = won - payoff + 1}).yes) return to_san(before, other);
  }
  return "";
}

}  // namespace

std::vector<std::string> mates_in_one(const Position& position) {
  std::vector<std::string> mates;
  for (const Move move : legal_moves(position))
    if (is_checkmate(after(position, move))) mates.push_back(to_san(position, move));
  return mates;
}

Verdict judge(const Position& before, Move move) {
  const Position next = after(before, move);
  const int won = won_by(before, move), outcome = find_outcome(next, {.need = won, .must_move = true});
  Verdict verdict{.worth = worth_of(won, outcome), .won = won, .line = {to_san(before, move)}};
  extend_line(next, {.need = outcome, .must_move = true}, verdict);
  if (verdict.worth > won && verdict.worth < mate) verdict.rival = find_rival(before, move, verdict.worth);
  if (verdict.worth <= 0 && verdict.line.size() > 1) {
    const std::vector<std::string> mates = mates_in_one(after(next, parse_move(next, verdict.line[1])));
    if (!mates.empty() && !answer_without_mate(next, verdict)) verdict.unseen_mate = mates[0];
  }
  return verdict;
}

}  // namespace forkscan
