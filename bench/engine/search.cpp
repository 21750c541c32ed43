#include "search.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"

namespace forkscan {
namespace {

constexpr int unreduced_moves = 3;
constexpr int margin_per_ply = 90;  // How much of a lead one ply is thought able to undo.
constexpr int greatest_evaluation = mate / 2;

// The table counts the plies to a mate from its own position, and the search counts them from the root.
constexpr int nearer(int score, int plies) {
  return !is_mate(score) ? score : score > 0 ? score + plies : score - plies;
}

// A cheap stand-in for an exchange evaluation: it takes a lesser piece, which is defended.
bool loses_material(const Board& board, Move move) {
  return value_of(piece_on(board, move.from())) > value_of(piece_on(board, move.to())) &&
         (attackers(board, move.to(), board.occupied()) & board[!board.turn]) != 0;
}

}  // namespace

void Search::reset(std::size_t table_megabytes) {
  table_.assign(std::bit_floor((table_megabytes << 20) / sizeof(Entry)), Entry());
  history_ = {};
}

Verdict Search::run(std::span<const Position> game, const Limits& limits,
                    const std::function<void(const Verdict&)>& report) {
  start_ = wall_seconds();
  limits_ = limits;
  verdict_ = {};
  is_stopped_ = false;
  line_.clear();
  for (const Position& position : game) line_.push_back(hash_of(position));
  for (int depth = 1; depth <= limits.depth && !is_stopped_; ++depth) {
    // The last depth's move is tried first, so even a search that was cut short can only improve on it.
    const Verdict found = try_moves(game.back(), verdict_.move, depth, 0, -mate, mate);
    if (found.move || depth == 1) verdict_ = {found.move, found.score, depth, verdict_.nodes};
    verdict_.seconds = wall_seconds() - start_;
    if (report) report(verdict_);
    if (!verdict_.move) break;
  }
  return verdict_;
}

// Returns whether the search must stop. Scores mean nothing from then on.
bool Search::count_node_or_stop() {
  if (verdict_.move && !is_stopped_)
    is_stopped_ = verdict_.nodes >= limits_.nodes || limits_.stop.stop_requested() ||
                  (verdict_.nodes % 64 == 0 && wall_seconds() - start_ >= limits_.seconds);
  verdict_.nodes += is_stopped_ ? 0 : 1;
  return is_stopped_;
}

// One repetition counts, since what can be repeated once can be repeated again.
bool Search::is_draw(const Position& position) const {
  if (position.halfmove >= 100) return !is_checkmate(position);
  for (std::size_t back = 4; back <= position.halfmove && back < line_.size(); back += 2)
    if (line_[line_.size() - 1 - back] == line_.back()) return true;
  const Bitboard may_mate = position[Piece::pawn] | position[Piece::rook] | position[Piece::queen];
  return may_mate == 0 && count(position.occupied()) <= 3;
}

// Searches a position that a move has just reached. The score and its window are those of the side that moved.
int Search::visit(const Position& position, int depth, int ply, int alpha, int beta) {
  line_.push_back(hash_of(position));
  const int score = is_draw(position) ? 0 : -alpha_beta(position, depth, ply, -beta, -alpha);
  line_.pop_back();
  return score;
}

int Search::alpha_beta(const Position& position, int depth, int ply, int alpha, int beta) {
  const bool checked = in_check(position), is_principal = beta - alpha > 1;
  if (checked) ++depth;
  if (depth <= 0 || ply >= deepest_ply) return quiesce(position, Calm::horizon, ply, alpha, beta);
  if (count_node_or_stop()) return 0;

  const std::uint64_t hash = line_.back();
  Entry& slot = table_[hash & (table_.size() - 1)];
  const Entry known = slot.hash == hash ? slot : Entry();
  if (!is_principal && known.depth >= depth) {
    if (const int lower = nearer(known.lower, -ply); known.lower > -mate && lower >= beta) return lower;
    if (const int upper = nearer(known.upper, -ply); known.upper < mate && upper <= alpha) return upper;
  }
  if (!is_principal && !checked && !is_mate(beta) && is_surely_above(position, depth, ply, beta)) return beta;

  const Verdict best = try_moves(position, known.move, depth, ply, alpha, beta);
  if (is_stopped_) return 0;
  slot = {hash, best.move ? best.move : known.move, static_cast<std::int16_t>(depth)};
  if (best.score > alpha) slot.lower = static_cast<std::int16_t>(nearer(best.score, ply));
  if (best.score < beta) slot.upper = static_cast<std::int16_t>(nearer(best.score, ply));
  return best.score;
}

// Whether the mover is so far ahead, or would stay ahead even if it passed, that no move need be tried.
bool Search::is_surely_above(const Position& position, int depth, int ply, int beta) {
  const int lead = net.evaluate(position) - beta;
  if (depth <= 4 && lead >= margin_per_ply * depth) return true;
  // With pawns alone, having to move is often what loses.
  const Bitboard officers = position[position.turn] & ~(position[Piece::pawn] | position[Piece::king]);
  if (depth < 3 || lead < 0 || officers == 0) return false;
  Position passed = position;
  pass(passed);
  passed.halfmove = 0;  // No repetition runs through a pass.
  return visit(passed, depth - 4, ply + 1, beta - 1, beta) >= beta;
}

// Gives a move only if one is better than `alpha`.
Verdict Search::try_moves(const Position& position, Move first, int depth, int ply, int alpha, int beta) {
  const bool checked = in_check(position);
  MovePicker picker(position, first, uses.try_early ? Quiets::double_attacks_first : Quiets::all, history_);
  Verdict best{.score = -mate};
  int tried = 0;
  for (Move move; alpha < beta && (move = picker.next()); ++tried) {
    const Position next = after(position, move);
    const bool quiet = is_quiet(position, move);
    const bool reduced = depth >= 2 && tried >= unreduced_moves && quiet && !checked && !in_check(next) &&
                         !(uses.never_reduce && picker.is_double_attack(move));
    // A later move must first show that it is better at all: at less depth if it is late and quiet, and then in full.
    int score = mate;
    if (reduced) score = visit(next, depth - 2 - (depth + tried) / 12, ply + 1, alpha, alpha + 1);
    if (score > alpha && tried > 0 && beta - alpha > 1) score = visit(next, depth - 1, ply + 1, alpha, alpha + 1);
    if (score > alpha) score = visit(next, depth - 1, ply + 1, alpha, beta);
    if (is_stopped_) return best;

    if (quiet) {
      int& merit = history_[std::to_underlying(position.turn)][move.from()][move.to()];
      merit += (score >= beta ? 64 : -16) * depth * depth - merit / 64;  // Old merits fade.
    }
    best.score = std::max(best.score, score);
    if (score > alpha) best.move = move;
    alpha = std::max(alpha, score);
  }
  if (tried == 0) best.score = checked ? ply - mate : 0;
  return best;
}

int Search::quiesce(const Position& position, Calm calm, int ply, int alpha, int beta) {
  if (count_node_or_stop()) return 0;
  // A side that has just been forked may not stand pat on material that it is about to lose, any more than in check.
  const bool checked = in_check(position), must_move = (checked || calm == Calm::forked) && ply < deepest_ply;
  int best = must_move ? ply - mate : std::clamp(net.evaluate(position), -greatest_evaluation, greatest_evaluation);
  if (best >= beta || ply >= deepest_ply) return best;

  const Quiets at_rest = uses.at_horizon && calm == Calm::horizon ? Quiets::double_attacks : Quiets::none;
  MovePicker picker(position, Move(), must_move ? Quiets::all : at_rest, history_);
  for (Move move; best < beta && (move = picker.next());) {
    const bool quiet = is_quiet(position, move),
               is_underpromotion = move.promotes() && move.promotion() != Piece::queen;
    if (!must_move && !quiet && (is_underpromotion || loses_material(position, move))) continue;
    const Calm then = quiet && !must_move ? Calm::forked : Calm::deeper;
    best = std::max(best, -quiesce(after(position, move), then, ply + 1, -beta, -std::max(alpha, best)));
  }
  const bool is_stalemate = best == ply - mate && !checked;
  return is_stalemate ? 0 : best;
}

}  // namespace forkscan
