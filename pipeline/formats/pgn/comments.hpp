// Finds the scores in a game's comments, and tells how each is spelled. What they mean is settled for a whole source.
#pragma once

#include <span>
#include <vector>

#include "formats/labels/values.hpp"

namespace forkscan::pgn {

enum class ScoreSyntax : std::uint8_t {
  eval_variation,  // (e4 e5 {[%eval 0.30,18]}), where e4 is the move played
  analysis,        // Not a comment: a list beside the game, in Lichess's JSON.
  eval_list,       // [%evp 0,1,20,30]
  eval_pawns,      // [%eval 0.30], also with a depth
  eval_whole,      // [%eval 30]
  eval_depth,      // [%eval 30,22]
  report_pawns,    // {+0.40/9 0.02s}, {+0.40 9/14 20 9000}
  report_whole,    // {40/9 20ms}
  arena,           // {(e4) +0.40/9 0}
  tcec,            // {wv=0.80}
  bare,            // {+0.40}
  // A mate is spelled alike in several of those, so it follows the other scores of its game, or else of its source.
  eval_mate,    // [%eval #3,22]
  report_mate,  // {M3/9 20ms}
  unknown,      // It only looks like a score.
};
inline constexpr std::size_t known_syntax_count = static_cast<std::size_t>(ScoreSyntax::eval_mate);

struct ScoreAnnotation {
  enum class Doubt : std::uint8_t { none, may_be_prose, decimal_comma };

  ScoreSyntax syntax;
  Evaluation evaluation;
  std::string_view text;
  std::size_t place = 0;
  std::size_t plies = 0;  // Those played before the comment.
  bool has_depth = false;
  Doubt doubt = Doubt::none;
  unsigned depth = 0;
};

// Adds what a comment says of scores.
void find_annotations(std::string_view comment, std::size_t place, std::size_t plies,
                      std::vector<ScoreAnnotation>& annotations);

// Settles what only the rest of the game can tell: whether "2" is a number of pawns, and "1.5/2" a score.
void resolve_syntaxes(std::vector<ScoreAnnotation>& annotations, std::size_t plies);

}  // namespace forkscan::pgn
