#include "report/labels.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace forkscan::report {
namespace {

using Kind = Finding::Kind;
using Answer = std::optional<bool>;

// In pawns. Anything less says too little of who is winning.
constexpr double clear_score = 1.5;
constexpr int clear_material = 3;

// Each of these is 1 if the mover is clearly better, -1 if the opponent is, and else 0.
int by_score(const SampledRow& row, double pawn) {
  if (!row.has_score() || row.score == 0 || std::abs(row.score) < clear_score * pawn) return 0;
  return row.score > 0 ? 1 : -1;
}

int by_result(const SampledRow& row, double /*pawn*/) { return row.has_result() ? row.result : 0; }

// A mover that is behind may be about to take back, so only the mover's own lead counts.
int by_material(const SampledRow& row, double /*pawn*/) { return row.material_lead >= clear_material ? 1 : 0; }

template <auto One, auto Other>
Agreement agreement_of(const Games& games) {
  const auto share_with = [&](std::optional<Color> mover) {
    return games.share([&](const SampledRow& row, double pawn) -> Answer {
      if (mover && row.turn != *mover) return std::nullopt;
      const int product = One(row, pawn) * Other(row, pawn);
      return product == 0 ? Answer() : product > 0;
    });
  };
  return {share_with(std::nullopt), share_with(Color::white), share_with(Color::black)};
}

// Chance gives a half, and sound labels at least `usual`. Even in fast games, a clear score is right more than 70% of
// the time. Material says less of the result, as people sacrifice, and resign once they have lost a piece.
constexpr double usual_for_scores = 0.7, usual_for_results = 0.6;
bool is_chance(const Share& share, double usual) {
  return share.mean < (0.5 + usual) / 2 && share.is_surely_below(usual);
}
bool is_opposed(const Share& share) { return share.mean < 0.35 && share.is_surely_below(0.5); }
bool is_sound(const Share& share) { return share.is_known() && share.mean > 0.6; }

bool holds_for_one_color(const Agreement& agreement) {
  return (is_sound(agreement.white_to_move) && is_opposed(agreement.black_to_move)) ||
         (is_sound(agreement.black_to_move) && is_opposed(agreement.white_to_move));
}

bool is_turned(const Agreement& agreement) { return holds_for_one_color(agreement) || is_opposed(agreement.all); }

std::string how_often(const Agreement& agreement) {
  const std::string games = counted(agreement.all.games, "game");
  if (!holds_for_one_color(agreement))
    return fmt::format("{} of the time, over {}", percent(agreement.all.mean), games);
  return fmt::format("{} of the time with White to move and {} with Black to move, over {}",
                     percent(agreement.white_to_move.mean), percent(agreement.black_to_move.mean), games);
}

std::string scores_against_results(const LabelEvidence& evidence) {
  return "In decided games, a clear score favours the winner " + how_often(evidence.score_and_result);
}

std::string scores_against_material(const LabelEvidence& evidence) {
  return "Where the mover is a piece or more ahead, a clear score is in its favour " +
         how_often(evidence.score_and_material);
}

std::string results_against_material(const LabelEvidence& evidence) {
  return "In decided games, a mover that is a piece or more ahead is the winner " +
         how_often(evidence.result_and_material);
}

// `label` is "score" or "result".
Finding seen_from_wrong_side(std::string_view label, const Agreement& agreement, const std::string& evidence) {
  const bool fits_white = is_sound(agreement.white_to_move);
  return {Kind::wrong_side, fmt::format("its {}s are seen from the wrong side", label), evidence + '.',
          fits_white ? fmt::format("Extract it again by itself, with --{}-side set to the other side.", label)
                     : fmt::format("Negate its {}s where they were written, or leave it out.", label)};
}

std::vector<Finding> side_findings(const LabelEvidence& evidence) {
  const auto& [score_and_result, score_and_material, result_and_material] = evidence;
  const bool contradict = is_turned(score_and_result);
  // Sacrifices may oppose the material too, but not for one colour only, nor in nine games of ten.
  const auto is_to_blame = [&](const Agreement& with_material) {
    return holds_for_one_color(with_material) ||
           (is_opposed(with_material.all) && (contradict || with_material.all.mean < 0.2));
  };
  std::vector<Finding> findings;
  if (is_to_blame(score_and_material))
    findings.push_back(seen_from_wrong_side("score", score_and_material, scores_against_material(evidence)));
  if (is_to_blame(result_and_material))
    findings.push_back(seen_from_wrong_side("result", result_and_material, results_against_material(evidence)));
  if (findings.empty() && contradict)
    findings.push_back({Kind::wrong_side, "its scores or its results are seen from the wrong side",
                        scores_against_results(evidence) + '.',
                        "Find out whose they are, and extract it again with --score-side or --result-side."});
  return findings;
}

std::optional<Finding> unrelated_labels(const LabelEvidence& evidence) {
  const auto& [score_and_result, score_and_material, result_and_material] = evidence;
  const auto finding = [](const char* claim, const std::string& numbers, double usual, std::string_view blame) {
    return Finding{Kind::unrelated_labels, claim,
                   fmt::format("{}; chance gives 50%, and sound labels {} or more.", numbers, percent(usual)),
                   fmt::format("{}Leave it out, or label it again.", blame)};
  };
  if (is_chance(score_and_result.all, usual_for_scores)) {
    const bool scores_fit = score_and_material.all.is_surely_above(0.6);
    const bool results_fit = result_and_material.all.is_surely_above(0.6);
    return finding("its scores do not follow its results", scores_against_results(evidence), usual_for_scores,
                   scores_fit == results_fit ? ""
                   : scores_fit              ? "The scores do follow the material, so suspect the results. "
                                             : "The results do follow the material, so suspect the scores. ");
  }
  if (is_sound(score_and_result.all)) return std::nullopt;
  constexpr std::string_view caveat = "Only a collection of sacrifices should look like this. ";
  if (is_chance(score_and_material.all, usual_for_scores))
    return finding("its scores do not follow the material", scores_against_material(evidence), usual_for_scores,
                   caveat);
  if (is_chance(result_and_material.all, usual_for_results))
    return finding("its results do not follow the material", results_against_material(evidence), usual_for_results,
                   caveat);
  return std::nullopt;
}

// A stand-in may have been written for the mover or for White.
int seen_by(Color mover, int label, bool as_whites) { return as_whites ? for_side(mover, label) : label; }

// The score that most rows have, if there is one, by Boyer and Moore's vote.
int majority_score(const Games& games, bool as_whites) {
  int leader = 0;
  for (std::size_t lead = 0; const SampledRow& row : games.rows()) {
    if (!row.has_score()) continue;
    const int score = seen_by(row.turn, row.score, as_whites);
    if (lead == 0) leader = score;
    lead = score == leader ? lead + 1 : lead - 1;
  }
  return leader;
}

std::optional<Finding> constant_scores(const Games& games, bool as_whites) {
  const int usual = majority_score(games, as_whites);
  const Share same = games.share([&](const SampledRow& row, double) {
    return row.has_score() ? seen_by(row.turn, row.score, as_whites) == usual : Answer();
  });
  // A dead draw may score 0 throughout, but hardly five in a row.
  const bool is_constant =
      same.mean == 1 && same.games >= 5 && std::ranges::count_if(games.rows(), &SampledRow::has_score) >= 100;
  if (!is_constant && (same.mean < 0.8 || !same.is_surely_above(0.6))) return std::nullopt;
  return Finding{Kind::constant_scores, is_constant ? "its scores are constant" : "its scores are nearly constant",
                 fmt::format("{} of them are {}{}, over {}.", percent(same.mean), usual, as_whites ? " for White" : "",
                             counted(same.games, "game")),
                 "They teach nothing: leave it out, or train on its results alone."};
}

// As from noise round 0, or from pawns that were read as centipawns.
std::optional<Finding> tiny_scores(const Games& games) {
  const Share tiny = games.share([&](const SampledRow& row, double pawn) -> Answer {
    // In a draw, the lead may be a perpetual check's or a fortress's.
    if (!row.has_score() || std::abs(row.score) > highest_plain_score || row.result == 0 || by_material(row, pawn) == 0)
      return std::nullopt;
    return std::abs(row.score) <= pawn / 4;
  });
  if (tiny.mean < 0.8 || !tiny.is_surely_above(0.6)) return std::nullopt;
  return Finding{Kind::constant_scores, "its scores are nearly constant",
                 fmt::format("Even where the mover is a piece or more ahead, {} of them are within a quarter of a pawn "
                             "of 0, over {}.",
                             percent(tiny.mean), counted(tiny.games, "game")),
                 "If they are in pawns, extract it again with --score-unit pawns; else leave it out."};
}

std::optional<Finding> one_result(const Games& games) {
  struct Outcome {
    std::string_view words;
    int result;
    bool is_whites;
  };
  // The mover's come first: in a format without colours, every mover is White.
  for (const Outcome& outcome : {Outcome{"draws", 0, false},
                                 {"wins for the side to move", 1, false},
                                 {"losses for the side to move", -1, false},
                                 {"wins for White", 1, true},
                                 {"wins for Black", -1, true}}) {
    const Share same = games.share([&](const SampledRow& row, double) -> Answer {
      if (!row.has_result()) return std::nullopt;
      return seen_by(row.turn, row.result, outcome.is_whites) == outcome.result;
    });
    // Strong engines draw nine games of ten.
    if (same.mean < 0.98 || same.games < (outcome.result == 0 ? 100 : 30)) continue;
    return Finding{Kind::one_result, same.mean == 1 ? "it has only one result" : "it has nearly only one result",
                   fmt::format("{} of its results are {}, over {}.", percent(same.mean), outcome.words,
                               counted(same.games, "game")),
                   "Unless its games were chosen so, that is a stand-in: do not train on its results."};
  }
  return std::nullopt;
}

}  // namespace

LabelEvidence weigh_labels(const Games& games) {
  return {agreement_of<by_score, by_result>(games), agreement_of<by_score, by_material>(games),
          agreement_of<by_result, by_material>(games)};
}

std::vector<Finding> label_findings(const Games& games, const LabelEvidence& evidence) {
  std::vector<Finding> findings;
  std::optional<Finding> scores = constant_scores(games, false);
  if (!scores) scores = constant_scores(games, true);
  if (!scores) scores = tiny_scores(games);
  const std::optional<Finding> results = one_result(games);

  // A label that never changes follows nothing, and that needs no second finding.
  LabelEvidence rest = evidence;
  if (scores) {
    findings.push_back(*scores);
    rest.score_and_result = rest.score_and_material = {};
  }
  if (results) {
    findings.push_back(*results);
    rest.score_and_result = rest.result_and_material = {};
  }
  const std::vector<Finding> sides = side_findings(rest);
  findings.append_range(sides);
  if (const auto unrelated = unrelated_labels(rest); unrelated && sides.empty()) findings.push_back(*unrelated);
  return findings;
}

}  // namespace forkscan::report
