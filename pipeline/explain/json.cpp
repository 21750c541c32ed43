#include "base/json.hpp"

#include <utility>

#include "base/text.hpp"
#include "chess/fen.hpp"
#include "explain/verdict.hpp"
#include "explain/words.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

std::string color_json(Color color) { return folded(color_names[std::to_underlying(color)]); }

Json squares_json(Bitboard squares) {
  Json names = Json::array();
  for (const Square square : SquaresOf(squares)) names.push_back(square_name(square));
  return names;
}

Json replies_json(const std::optional<Replies>& replies) {
  if (!replies) return nullptr;
  return {{"double_check", replies->double_check},
          {"king_moves", replies->king_moves},
          {"interpositions", replies->interpositions},
          {"king_captures", replies->king_captures},
          {"other_captures", replies->other_captures}};
}

Json move_json(const NamedMove& move, Bitboard targets, const Json& more) {
  const Square square = landing_of(move.before, move.move);
  Json json{{"color", color_json(move.before.turn)},
            {"uci", move.uci},
            {"san", move.san},
            {"origin", square_name(move.move.from())},
            {"square", square_name(square)},
            {"piece", piece_names[std::to_underlying(piece_on(after(move.before, move.move), square))]},
            {"targets", squares_json(targets)}};
  json.update(more);
  return json;
}

Json tactic_json(const GradedMove& move) {
  Json flags = Json::array();
  for (const Square place : SquaresOf(move.tactic.flags)) flags.push_back(flag_names[place]);
  return move_json(move, move.tactic.targets,
                   {{"flags", flags},
                    {"gain", move.tactic.gain},
                    {"payoff", move.payoff},
                    {"line", judge(move.before, move.move).line},
                    {"guards", squares_json(move.guards)},
                    {"defended", squares_json(move.defended)},
                    {"replies", replies_json(move.replies)}});
}

Json line_up_json(const LineUp& found) {
  Json json{
      {"color", color_json(found.color)}, {"square", square_name(found.slider)}, {"front", square_name(found.front)}};
  if (found.back != no_square) json["back"] = square_name(found.back);
  return json;
}

template <class Item, class Convert>
Json each_json(const std::vector<Item>& items, Convert convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

std::string findings_json(const Findings& findings) {
  const auto fork_json = [&](const StandingFork& fork) -> Json {
    return {{"color", color_json(fork.color)},
            {"square", square_name(fork.square)},
            {"piece", piece_names[std::to_underlying(piece_on(findings.position, fork.square))]},
            {"targets", squares_json(fork.targets)},
            {"multiple", fork.multiple},
            {"line", fork.line},
            {"vee", fork.vee},
            {"check", fork.check},
            {"double_check", fork.double_check}};
  };
  const auto forbidden_json = [](const ForbiddenFork& fork) {
    return move_json(fork, fork.targets, {{"pinner", square_name(fork.pinner)}});
  };
  const auto threat_json = [](const NamedMateThreat& move) {
    return move_json(move, move.threat.targets,
                     {{"mating_squares", squares_json(move.threat.mating_squares)},
                      {"mates", move.mates},
                      {"payoff", move.payoff},
                      {"line", judge(move.before, move.move).line}});
  };
  return json_text({{"fen", to_fen(findings.position)},
                    {"turn", color_json(findings.position.turn)},
                    {"replies", replies_json(findings.replies)},
                    {"forks", each_json(findings.forks, fork_json)},
                    {"competing_forks", findings.has_competing_forks()},
                    {"batteries", each_json(findings.batteries, line_up_json)},
                    {"pins", each_json(findings.pins, line_up_json)},
                    {"skewers", each_json(findings.skewers, line_up_json)},
                    {"tactics", each_json(findings.moves, tactic_json)},
                    {"forbidden_forks", each_json(findings.forbidden_forks, forbidden_json)},
                    {"mate_threats", each_json(findings.mate_threats, threat_json)}},
                   2);
}

}  // namespace forkscan
