#include "explain/findings.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "chess/appraisal.hpp"
#include "chess/san.hpp"
#include "explain/verdict.hpp"
#include "forkscan/batch.hpp"

namespace forkscan {
namespace {

// Of a side's moves that are not strong, so many are shown without --all.
constexpr std::size_t tempting_moves = 3;

Bitboard seen_from(const Board& board, Square square, Bitboard occupied) {
  return attacks(piece_on(board, square), color_on(board, square), square, occupied);
}

template <class Worth>
int second_highest(Bitboard targets, Worth worth) {
  int highest = 0, second = 0;
  for (const Square target : SquaresOf(targets)) {
    second = std::max(second, std::min(highest, worth(target)));
    highest = std::max(highest, worth(target));
  }
  return second;
}

// What a double attack would win if nothing were defended.
int face_value(const Board& board, Bitboard targets) {
  return second_highest(targets, [&](Square target) { return value_of(piece_on(board, target)); });
}

void add_standing_forks(const Planes& planes, Color color, Findings& findings) {
  const Position& board = findings.position;
  for (const Square square : SquaresOf(planes.at(0, color, Plane::forkers))) {
    const auto in = [&](Plane plane) { return contains(planes.at(0, color, plane), square); };
    const Bitboard targets = seen_from(board, square, board.occupied()) & board[!color];
    const auto worth = [&](Square target) {
      const int value = value_of(piece_on(board, target));
      const bool loose = contains(planes.at(0, color, Plane::hanging) | board[Piece::king], target);
      return loose ? value : std::max(0, value - value_of(piece_on(board, square)));
    };
    findings.forks.push_back({color, square, targets, in(Plane::forkers_multiple), in(Plane::forkers_line),
                              in(Plane::forkers_vee), in(Plane::checkers),
                              in(Plane::checkers) && several(planes.at(0, color, Plane::checkers)),
                              second_highest(targets, worth)});
  }
}

// The planes tell which pieces take part; this finds their partners.
void add_line_ups(const Planes& planes, Color color, Findings& findings) {
  const Position& board = findings.position;
  const auto in = [&](Plane plane, Square square) { return contains(planes.at(0, color, plane), square); };
  const auto value = [&](Square square) { return value_of(piece_on(board, square)); };
  for (const Square slider :
       SquaresOf(board[color] & (board[Piece::bishop] | board[Piece::rook] | board[Piece::queen]))) {
    const Bitboard seen = seen_from(board, slider, board.occupied());
    for (const Square front : SquaresOf(seen & board.occupied())) {
      if (front > slider && in(Plane::batteries, front) && contains(seen_from(board, front, board.occupied()), slider))
        findings.batteries.push_back({color, slider, front, no_square});
      for (const Square back :
           SquaresOf(seen_from(board, slider, board.occupied() ^ bit(front)) & ~seen & board[!color])) {
        if (in(Plane::pinned, front) && back == king_of(board, !color))
          findings.pins.push_back({color, slider, front, back});
        if (in(Plane::skewered, front) && value(front) > std::max(value(slider), value(back)) && value(back) > 1)
          findings.skewers.push_back({color, slider, front, back});
      }
    }
  }
}

std::optional<Replies> replies_to_check(const Position& position) {
  if (!in_check(position)) return std::nullopt;
  Replies replies{.double_check = several(checkers(position, position.turn))};
  for (const Move move : legal_moves(position)) {
    const bool by_king = move.from() == king_of(position, position.turn);
    const bool takes = by_king ? is_capture(position, move)
                               : contains(checkers(position, position.turn),
                                          is_en_passant(position, move) ? move.to() ^ 8 : move.to());
    auto& kind = by_king ? (takes ? replies.king_captures : replies.king_moves)
                         : (takes ? replies.other_captures : replies.interpositions);
    kind.push_back(to_san(position, move));
  }
  return replies;
}

NamedMove named(const Position& before, Move move) {
  return {before, move, to_san(before, move), to_uci(before, move)};
}

// The move that a tactic or a mate threat describes.
template <class Described>
NamedMove move_of(const Position& position, const Described& described) {
  const Position before = with_turn(position, described.color).value_or(position);
  const MoveList moves = legal_moves(before);
  const Move move = *std::ranges::find_if(moves, [&](Move legal) { return describes(described, before, legal); });
  return named(before, move);
}

std::vector<std::string> threatened_mates(const NamedMove& move) {
  const std::optional<Position> again = with_turn(after(move.before, move.move), move.before.turn);
  return again ? mates_in_one(*again) : std::vector<std::string>();
}

Bitboard lined_up_behind(const Board& board, Square slider, Bitboard fronts) {
  const auto value = [&](Square square) { return value_of(piece_on(board, square)); };
  const Bitboard beyond = board[board.turn] & ~board[Piece::pawn] & ~fronts;
  Bitboard backs = 0;
  for (const Square front : SquaresOf(fronts & ~board[Piece::pawn]))
    for (const Square back : SquaresOf(seen_from(board, slider, board.occupied() ^ bit(front)) & beyond))
      if (value(front) != value(back) && std::max(value(front), value(back)) > value(slider)) backs |= bit(back);
  return backs;
}

GradedMove graded(const Position& position, const Tactic& tactic, int payoff) {
  GradedMove move{move_of(position, tactic), tactic, payoff};
  const Appraisal appraisal(move.before, move.move);
  move.direct = appraisal.direct();
  move.guards = appraisal.guards();
  for (const Square target : SquaresOf(tactic.targets))
    if (appraisal.worth(target) == 0) move.defended |= bit(target);
  move.behind = lined_up_behind(appraisal.position(), tactic.square, move.direct);
  if (move.guards == 0) move.mates = threatened_mates(move);
  move.replies = replies_to_check(appraisal.position());
  return move;
}

bool mates(const GradedMove& move) { return move.san.ends_with('#'); }
bool is_strong(const GradedMove& move) {
  return move.tactic.has(flag::proven) || !move.mates.empty() || move.tactic.has(flag::winning) ||
         move.tactic.has(flag::double_check) || move.tactic.has(flag::discovered_check | flag::safe) ||
         move.tactic.has(flag::skewer | flag::safe);
}

void rank_moves(std::vector<GradedMove>& moves) {
  const auto merit = [](const GradedMove& move) {
    const Tactic& tactic = move.tactic;
    const int winnings = tactic.has(flag::winning) ? tactic.gain : 0, lure = face_value(move.before, tactic.targets);
    return std::tuple(move.payoff, mates(move), tactic.has(flag::proven), winnings, is_strong(move),
                      tactic.has(flag::safe) && lure > 1, int{tactic.gain}, lure, tactic.has(flag::safe),
                      tactic.has(flag::check));
  };
  std::ranges::stable_sort(moves, std::greater(), merit);
  std::array<std::size_t, 2> shown{};
  for (GradedMove& move : moves) {
    const bool tempts = move.payoff > 0 || move.tactic.has(flag::safe) || move.tactic.gain > 1 ||
                        face_value(move.before, move.tactic.targets) > 1;
    move.matters = is_strong(move) || (tempts && shown[std::to_underlying(move.tactic.color)]++ < tempting_moves);
  }
}

void add_forbidden_forks(const LineUp& pin, Findings& findings) {
  const std::optional<Position> before = with_turn(findings.position, !pin.color);
  if (!before) return;
  const Piece piece = piece_on(*before, pin.front);
  const Bitboard pin_line = between(pin.slider, pin.back) | bit(pin.slider);
  for (const Square to : SquaresOf(destinations(*before, piece, pin.front) & ~pin_line)) {
    const bool promotes = piece == Piece::pawn && contains(back_ranks, to);
    for (const Piece promotion : promotes ? std::vector{Piece::queen, Piece::knight} : std::vector{Piece::pawn}) {
      const Move move(pin.front, to, promotion);
      if (const Bitboard targets = Appraisal(*before, move).direct(); several(targets))
        findings.forbidden_forks.push_back({named(*before, move), targets, pin.slider});
    }
  }
}

void add_mate_threats(const Batch& batch, Findings& findings) {
  Ragged<MateThreat> threats;
  find_mate_threats(batch, best_isa(), threats);
  for (const MateThreat& threat : threats[0]) {
    const NamedMove move = move_of(findings.position, threat);
    findings.mate_threats.push_back({move, threat, judge(move.before, move.move).payoff(), threatened_mates(move)});
  }
  std::ranges::stable_sort(findings.mate_threats, std::greater(), &NamedMateThreat::payoff);
}

}  // namespace

bool Findings::has_competing_forks() const {
  return std::ranges::all_of(both_colors,
                             [&](Color color) { return std::ranges::contains(forks, color, &StandingFork::color); });
}

bool Findings::lists(const NamedMove& move) const { return std::ranges::contains(moves, move.move, &NamedMove::move); }

Findings examine_position(const Position& position) {
  Batch batch;
  Results results;
  batch.push_back(position);
  evaluate(batch, {.planes = true, .tactics = Level::all, .prove = true}, results);

  Findings findings{.position = position, .replies = replies_to_check(position)};
  for (const Color color : {position.turn, !position.turn}) {
    add_standing_forks(results.planes, color, findings);
    add_line_ups(results.planes, color, findings);
  }
  std::ranges::stable_sort(findings.forks, std::greater(), [](const StandingFork& fork) {
    return std::tuple(fork.gain, fork.check, count(fork.targets));
  });
  for (const auto& [tactic, payoff] : std::views::zip(results.tactics[0], results.payoffs[0]))
    findings.moves.push_back(graded(position, tactic, payoff));
  rank_moves(findings.moves);
  for (const LineUp& pin : findings.pins) add_forbidden_forks(pin, findings);
  std::ranges::stable_sort(findings.forbidden_forks, std::greater(),
                           [&](const ForbiddenFork& fork) { return face_value(position, fork.targets); });
  add_mate_threats(batch, findings);
  return findings;
}

}  // namespace forkscan
