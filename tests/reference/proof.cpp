#include "reference/proof.hpp"

#include <algorithm>
#include <tuple>

namespace reference {
namespace {

constexpr int mated = -1000;

int won_by(const Game& game, Move move) {
  const bool en_passant = game.type(move.from) == 'p' && move.to == game.en_passant;
  const int captured = en_passant ? 1 : game.color(move.to) == 1 - game.turn ? game.value(move.to) : 0;
  return captured + (move.promotion == 'q' ? 8 : move.promotion == 'n' ? 2 : 0);
}

// The dearest victims come first, which changes only the time.
std::vector<Move> choices(const Game& game, bool every_move) {
  std::vector<Move> moves = game.legal_moves();
  std::erase_if(moves, [&](Move move) {
    return (move.promotion != ' ' && move.promotion != 'q') || (!every_move && won_by(game, move) == 0);
  });
  std::ranges::stable_sort(moves, std::greater(),
                           [&](Move move) { return 10 * won_by(game, move) - game.value(move.from) / 3; });
  return moves;
}

// Alpha-beta: exact between `floor` and `ceiling`, and else beyond the one that it passes.
int outcome(const Game& game, int plies, bool must_move, int floor, int ceiling) {
  const bool in_check = game.in_check(game.turn), every_move = in_check || must_move;
  if (!every_move && (plies == 0 || ceiling <= 0)) return 0;
  const std::vector<Move> moves = choices(game, every_move);
  if (moves.empty()) return in_check ? mated : 0;
  if (plies == 0) return 0;
  int best = every_move ? 2 * mated : 0;
  for (auto move = moves.begin(); move != moves.end() && best < ceiling; ++move) {
    const int won = won_by(game, *move);
    best =
        std::max(best, won - outcome(game.after(*move), plies - 1, false, won - ceiling, won - std::max(floor, best)));
  }
  return best;
}

bool castles(const Game& game, const forkscan::MateThreat& threat) {
  return game.type(threat.origin) == 'k' && threat.piece == forkscan::Piece::rook;
}

}  // namespace

Proof prove(const Game& game, const forkscan::Tactic& tactic) {
  const Game before = static_cast<int>(tactic.color) == game.turn ? game : game.passed();
  const std::vector<Move> legal = before.legal_moves();
  const Move move = *std::ranges::find_if(legal, [&](Move one) {
    return one.from == tactic.origin && before.landing(one) == tactic.square &&
           before.after(one).type(tactic.square) == "pnbrqk"[static_cast<int>(tactic.piece)];
  });
  const auto worth = [&](Move first, bool must_reply) {
    const int won = won_by(before, first);
    return std::clamp(won - outcome(before.after(first), 7, must_reply, won - 100, won), 0, 100);
  };
  const int payoff = worth(move, true);
  const auto is_outdone = [&](Move other) {
    return std::tie(other.from, other.to, other.promotion) == std::tie(move.from, move.to, move.promotion) ||
           worth(other, false) < payoff;
  };
  return {payoff, payoff == 100 || (payoff > won_by(before, move) &&
                                    std::ranges::all_of(choices(before, before.in_check(before.turn)), is_outdone))};
}

std::vector<forkscan::MateThreat> mate_threats(const Game& game) {
  std::vector<forkscan::MateThreat> threats;
  for (const auto& [tactic, best_worth, next] : outcomes(game)) {
    if (!tactic.has(forkscan::flag::safe) || best_worth == 0 || next.in_check(next.turn)) continue;
    Squares mates;
    for (const Game again = next.passed(); const Move move : again.legal_moves())
      if (const Game last = again.after(move); last.in_check(last.turn) && last.legal_moves().empty())
        mates.push_back(again.landing(move));
    if (!mates.empty())
      threats.push_back({tactic.color, tactic.origin, tactic.square, tactic.piece, tactic.targets, bits(mates)});
  }
  std::ranges::sort(threats, std::less(), [&](const forkscan::MateThreat& threat) {
    const bool last = castles(game, threat);
    return std::tuple(threat.color, last, threat.origin, last ? -threat.square : threat.square,
                      -static_cast<int>(threat.piece));
  });
  return threats;
}

}  // namespace reference
