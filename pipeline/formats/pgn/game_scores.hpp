// Puts the score annotations of one game on its rows, except for the placeholders and the impossible mates.
#pragma once

#include "formats/pgn/comments.hpp"

namespace forkscan::pgn {

struct ScoreReading {
  Convention convention;
  double scale = 1;
  bool keeps_placeholders = false;
  bool expects_only_zeros = false;  // The source's first games have no other score.
};

// Applies the annotations that have `syntax`. The rows of `game` have their results, and no scores yet.
void assign_scores(std::span<const ScoreAnnotation> annotations, ScoreSyntax syntax, const ScoreReading& reading,
                   std::span<Row> game, Tally& tally);

}  // namespace forkscan::pgn
