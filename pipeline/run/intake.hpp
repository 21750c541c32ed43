// The inputs of an `extract` or an `export`: surveyed, checked against the options, and watched while they are read.
#pragma once

#include "input/score_units.hpp"
#include "input/survey.hpp"
#include "run/extract_options.hpp"
#include "run/feed_plan.hpp"
#include "run/reporter.hpp"

namespace forkscan {

class Intake {
 public:
  // Adds to the options how often the inputs have been drawn from already, and the metadata and tags that they store.
  // The options must outlive it.
  Intake(ExtractOptions& options, Survey::Shortcuts shortcuts, bool shows_progress);

  // Warns of what the survey has left out.
  void warn_of_unknown_files();
  // A shuffle's temporary file goes into `spill_folder`.
  [[nodiscard]] FeedPlan plan(std::vector<Assignment> assignments, fs::path spill_folder);
  // Runs `read`. An input that is cut meanwhile looks damaged, and the user then hears the true cause.
  void watch(SourceSpan sources, const std::function<void()>& read) const;

  [[nodiscard]] const SourceList& inputs() const { return survey.list(); }

  Survey survey;
  InputWarnings warnings;
  Reporter reporter;
  ScoreUnitValidator score_units;

 private:
  const ExtractOptions& options_;
};

// The reason under which a tally counts the files that a survey has left out.
inline constexpr const char* unknown_file_reason = "file in no known format";

}  // namespace forkscan
