#include "explain/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "explain/verdict.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

using Phrases = std::vector<std::string>;

// "a, b and c".
std::string listed(Phrases phrases) {
  if (phrases.size() < 2) return fmt::to_string(fmt::join(phrases, ""));
  const std::string last = phrases.back();
  phrases.pop_back();
  return fmt::to_string(fmt::join(phrases, ", ")) + " and " + last;
}

std::string the_piece(const Board& board, Square square) {
  return fmt::format("the {} on {}", piece_names[std::to_underlying(piece_on(board, square))], square_name(square));
}

// The dearest first: "the king on e8 and the rooks on a8 and h8".
std::string the_pieces(const Board& board, Bitboard squares) {
  Phrases kinds;
  for (const Piece piece : all_pieces) {
    Phrases places;
    for (const Square square : SquaresOf(squares & board[piece])) places.push_back(square_name(square));
    if (!places.empty())
      kinds.insert(kinds.begin(), fmt::format("the {}{} on {}", piece_names[std::to_underlying(piece)],
                                              places.size() > 1 ? "s" : "", listed(places)));
  }
  return listed(kinds);
}

std::string capitalised(std::string sentence) {
  sentence[0] = static_cast<char>(sentence[0] & ~' ');
  return sentence;
}

std::string fork_kind(bool multiple, bool line, bool vee) {
  return fmt::format("{} fork{}{}{}", multiple ? "multiple" : "single", line ? ", along one line" : "",
                     line && vee ? " and"
                     : vee       ? ","
                                 : "",
                     vee ? " V-shaped" : "");
}

std::string replies_in_words(const Replies& replies, std::string_view indent) {
  std::string text;
  for (const auto& [kind, moves] : {std::pair("king moves", &replies.king_moves),
                                    {"interpositions", &replies.interpositions},
                                    {"captures by the king", &replies.king_captures},
                                    {"captures by another piece", &replies.other_captures}})
    if (!moves->empty()) text += fmt::format("{}{}: {}\n", indent, kind, fmt::join(*moves, " "));
  if (text.empty()) return fmt::format("{}There is no reply: checkmate.\n", indent);
  return replies.double_check ? fmt::format("{}In double check only the king can move.\n{}", indent, text) : text;
}

std::string standing_fork_in_words(const Board& board, const StandingFork& fork) {
  return fmt::format("{} forks {}: a {}{}.", capitalised(the_piece(board, fork.square)),
                     the_pieces(board, fork.targets), fork_kind(fork.multiple, fork.line, fork.vee),
                     fork.double_check ? "; fork check with double check"
                     : fork.check      ? "; fork check"
                                       : "");
}

std::string motifs_in_words(const GradedMove& move) {
  const Tactic& tactic = move.tactic;
  Phrases motifs;
  if (tactic.has(flag::fork))
    motifs.push_back(fork_kind(tactic.has(flag::multiple), tactic.has(flag::line), tactic.has(flag::vee)));
  if (tactic.has(flag::fork | flag::check))
    motifs.emplace_back(tactic.has(flag::royal) ? "royal fork check" : "fork check");
  if (tactic.has(flag::double_check)) motifs.emplace_back("double check");
  else if (tactic.has(flag::discovered_check)) motifs.emplace_back("discovered check");
  else if (tactic.has(flag::discovered)) motifs.emplace_back("discovered attack");
  if (tactic.has(flag::skewer)) motifs.emplace_back("skewer");
  if (tactic.has(flag::pin)) motifs.emplace_back("pin");
  return fmt::to_string(fmt::join(motifs, "; "));
}

std::string mate_threat_in_words(const std::vector<std::string>& mates) {
  return fmt::format("It also threatens {}: a double attack on a piece and a square.", fmt::join(mates, " or "));
}

std::string line_in_words(const Verdict& verdict) {
  return fmt::to_string(fmt::join(verdict.line, " ")) + (verdict.ends_in_stalemate ? ", which is stalemate"
                                                         : verdict.ends_at_horizon ? ", where the search ends"
                                                                                   : "");
}

std::string success_in_words(const Verdict& verdict) {
  if (verdict.worth == mate_payoff)
    return verdict.line.size() == 1 ? "It mates." : fmt::format("It mates: {}.", line_in_words(verdict));
  const std::string wins = fmt::format("It wins {}: {}.", verdict.worth, line_in_words(verdict));
  if (verdict.worth <= verdict.won) return wins + " The tactic adds nothing to what the move itself gains.";
  return verdict.rival.empty() ? wins : fmt::format("{} But {} does at least as well.", wins, verdict.rival);
}

// `motif` is what the move looks like.
std::string verdict_in_words(const NamedMove& move, std::string_view motif) {
  const Verdict verdict = judge(move.before, move.move);
  if (verdict.worth > 0) return success_in_words(verdict);
  if (verdict.line.size() == 1) return fmt::format("It looks like {}, but it stalemates.", motif);
  if (!verdict.unseen_mate.empty())
    return fmt::format("Its payoff is 0 after {}, but then {} follows: a mate that the search does not try.",
                       verdict.line[1], verdict.unseen_mate);
  const std::string answer = verdict.worth == -mate_payoff ? " and mates"
                             : verdict.worth < 0           ? fmt::format(" and wins {}", -verdict.worth)
                                                           : "";
  return fmt::format("It looks like {}, but {} answers it{}{}.", motif, verdict.line[1], answer,
                     verdict.line.size() > 2 || verdict.ends_in_stalemate ? ": " + line_in_words(verdict) : "");
}

std::string_view main_motif(const Tactic& tactic) {
  if (tactic.has(flag::fork)) return "a fork";
  if (tactic.has(flag::double_attack)) return "a double attack";
  if (tactic.has(flag::discovered_check)) return "a strong check";
  return tactic.has(flag::skewer) ? "a strong skewer" : "a strong pin";
}

// What the board itself shows: why a move may fail, and the mates that it threatens. It may be empty.
std::string remark_on(const GradedMove& move) {
  const Tactic& tactic = move.tactic;
  const bool fails = move.payoff == 0;
  if (fails && move.guards != 0)
    return fmt::format("The square {} is guarded by {}.", square_name(tactic.square),
                       the_pieces(move.before, move.guards));
  const std::string defended =
      fmt::format("{} {} defended", the_pieces(move.before, move.defended), several(move.defended) ? "are" : "is");
  if (move.mates.empty())
    return fails && tactic.has(flag::double_attack) && tactic.gain == 0 ? capitalised(defended) + '.' : "";
  if (move.defended != tactic.targets) return mate_threat_in_words(move.mates);
  if (!fails) return "";
  return fmt::format("It threatens {}, but that is a single threat: {}.", fmt::join(move.mates, " or "), defended);
}

constexpr std::string_view under_move = "            ";

// A move, what it does, and a line for each sentence about it.
std::string entry_for(const NamedMove& move, std::string_view action, const std::string& verdict,
                      std::string_view remark) {
  std::string text = fmt::format("    {:<8}{}.\n{}{}\n", move.san, action, under_move, verdict);
  if (!remark.empty()) text += fmt::format("{}{}\n", under_move, remark);
  return text;
}

std::string move_in_words(const GradedMove& move) {
  const Bitboard uncovered = move.tactic.targets & ~move.direct;
  Phrases actions;
  if (move.direct != 0) actions.push_back("attacks " + the_pieces(move.before, move.direct));
  if (move.behind != 0) actions.push_back("looks through to " + the_pieces(move.before, move.behind));
  if (uncovered != 0) actions.push_back("uncovers an attack on " + the_pieces(move.before, uncovered));
  const std::string text = entry_for(move, fmt::format("{} ({})", fmt::join(actions, ", and "), motifs_in_words(move)),
                                     verdict_in_words(move, main_motif(move.tactic)), remark_on(move));
  return move.replies && !move.san.ends_with('#') ? text + replies_in_words(*move.replies, under_move) : text;
}

std::string threat_in_words(const NamedMateThreat& move) {
  return entry_for(move, "attacks " + the_pieces(move.before, move.threat.targets), verdict_in_words(move, "a win"),
                   mate_threat_in_words(move.mates));
}

std::string standing_in_words(const Findings& findings, Color color) {
  const Position& board = findings.position;
  std::string text;
  for (const StandingFork& fork : findings.forks)
    if (fork.color == color) text += fmt::format("    {}\n", standing_fork_in_words(board, fork));
  const auto add = [&](const std::vector<LineUp>& line_ups, const char* pattern) {
    for (const LineUp& found : line_ups)
      if (found.color == color)
        text += fmt::format(fmt::runtime(pattern), capitalised(the_piece(board, found.slider)),
                            the_piece(board, found.front), found.back == no_square ? "" : the_piece(board, found.back));
  };
  add(findings.skewers, "    {} skewers {} to {}.\n");
  add(findings.pins, "    {} pins {} to {}.\n");
  add(findings.batteries, "    {} and {} form a battery.\n");
  return text;
}

std::string coming_in_words(const Findings& findings, Color color, bool all) {
  std::string text;
  std::size_t hidden = 0;
  std::multimap<int, std::string, std::greater<>> by_payoff;
  for (const GradedMove& move : findings.moves) {
    if (move.tactic.color != color) continue;
    if (all || move.matters) by_payoff.emplace(move.payoff, move_in_words(move));
    else ++hidden;
  }
  for (const NamedMateThreat& move : findings.mate_threats)
    if (move.threat.color == color && !findings.lists(move)) by_payoff.emplace(move.payoff, threat_in_words(move));
  for (const auto& [payoff, entry] : by_payoff) text += entry;
  for (std::size_t shown = 0; const ForbiddenFork& fork : findings.forbidden_forks) {
    if (fork.before.turn != color) continue;
    if (!all && ++shown > 2) ++hidden;
    else
      text += fmt::format("    {:<8}would fork {}, but {} is pinned by {}.\n", fork.san,
                          the_pieces(fork.before, fork.targets), the_piece(fork.before, fork.move.from()),
                          the_piece(fork.before, fork.pinner));
  }
  if (hidden > 0) text += fmt::format("    ({} lesser {}; --all shows all)\n", hidden, hidden == 1 ? "move" : "moves");
  return text;
}

}  // namespace

std::string in_words(const Findings& findings, bool all) {
  const Color mover = findings.position.turn;
  std::string text =
      fmt::format("{} to move{}.\n", color_names[std::to_underlying(mover)], findings.replies ? ", and in check" : "");
  if (findings.replies) text += replies_in_words(*findings.replies, "    ");
  if (findings.has_competing_forks()) text += "Both sides have a fork on the board: these are competing forks.\n";
  for (const Color color : {mover, !mover}) {
    const std::string standing = standing_in_words(findings, color), coming = coming_in_words(findings, color, all);
    text += fmt::format("\n{}\n", color_names[std::to_underlying(color)]);
    if (!standing.empty()) text += "  On the board\n" + standing;
    if (!coming.empty()) text += (color == mover ? "  One move away\n" : "  Threatens, given the move\n") + coming;
    if (color != mover && findings.replies) text += "  Further threats do not count while it gives check.\n";
    else if (standing.empty() && coming.empty()) text += "  No double attack, on the board or one move away.\n";
  }
  return text;
}

}  // namespace forkscan
