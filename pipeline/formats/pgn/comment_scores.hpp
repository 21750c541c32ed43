// Chooses a convention for each score syntax of a source, and tests it against every game.
#pragma once

#include "formats/format.hpp"
#include "formats/pgn/comments.hpp"

namespace forkscan::pgn {

// Gives the rows of one game their scores. The rows have their results already.
using ScoreApplier =
    std::function<void(std::span<const ScoreAnnotation> annotations, std::span<Row> game, ParsedRows& out)>;

// `read_games` reads the source's first games. The conventions that they select are recorded in the head's origin.
ScoreApplier make_score_applier(Head& head, const std::function<void(const ScoreApplier&)>& read_games);

}  // namespace forkscan::pgn
