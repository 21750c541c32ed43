// Refuses a source whose labels contradict their convention, or that loses much of its content.
#pragma once

#include "input/source.hpp"

namespace forkscan {

// Sees what each slice or segment has given, in the order in which a job uses them. Every method may throw Failure.
class InputValidator {
 public:
  // `first_error` is the located message of the slice's first bad record, if any. `read_fraction` is the part of the
  // source that has been read, or 0 if its size is unknown.
  void add_slice(const Source& source, const ReadStatistics& statistics, std::string_view first_error,
                 double read_fraction);
  // The same where the job reads segments in random order, so that a few of them represent the source.
  void add_segment(const Source& source, const ReadStatistics& statistics, std::string_view first_error);
  // Judges and forgets the sources so far. Without `is_complete`, the job has stopped early, as at a --limit.
  void finish_sources(bool is_complete = true);

 private:
  struct SourceState {
    const Source* source = nullptr;
    ReadStatistics statistics;
    std::string first_error;
    std::size_t slice_count = 0;
  };

  std::map<std::uint32_t, SourceState> states_;  // By Source::first_file.
};

// Throws Failure if `statistics` contradict the convention of `source`. `is_final` says that no rows follow.
void validate_labels(const Source& source, const LabelStatistics& statistics, bool is_final);

}  // namespace forkscan
