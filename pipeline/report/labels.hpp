// Whether scores and results can be what they are stored as. docs/report.md has the rules.
#pragma once

#include "report/finding.hpp"
#include "report/games.hpp"

namespace forkscan::report {

// How often two signs of who is winning point to the same side.
struct Agreement {
  Share all, white_to_move, black_to_move;
};

// The material is a third witness, which no mistake about sides can turn round.
struct LabelEvidence {
  Agreement score_and_result, score_and_material, result_and_material;

  // Whether there are enough games to tell labels that are wrong.
  [[nodiscard]] bool suffices() const {
    return score_and_result.all.is_known() || score_and_material.all.is_known() || result_and_material.all.is_known();
  }
};

LabelEvidence weigh_labels(const Games& games);
// Their subjects and sources are left to the caller.
std::vector<Finding> label_findings(const Games& games, const LabelEvidence& evidence);

}  // namespace forkscan::report
