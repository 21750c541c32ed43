// An input that is ready to be read.
#pragma once

#include "formats/labels/placeholders.hpp"
#include "formats/labels/validation.hpp"
#include "formats/reader.hpp"

namespace forkscan {

// One file, pipe, archive member or forkscan dataset. It holds nothing open, but for a pipe.
struct Source : Readable {
  explicit Source(Readable bytes, std::string its_identity = "")
      : Readable(std::move(bytes)), identity(std::move(its_identity)) {}

  std::size_t input = 0;         // Which of the user's paths led here.
  std::string identity;          // Changes when the content does; empty for a pipe.
  bool is_dataset = false;       // Its rows bring their own files and offsets.
  bool is_member = false;        // Of an archive. Only one member of a survey can be open at a time.
  std::string options;           // A dataset's, as JSON.
  bool stores_metadata = false;  // A dataset may.
  std::vector<std::string> stored_tags;
  std::shared_ptr<const Reader> reader;  // None until it is opened: see survey.hpp.
  std::vector<Origin> origins;           // One, but for a dataset.
  std::vector<std::string> warnings;
  std::uint32_t first_file = 0;

  std::vector<double> stored_scales;              // For each origin, its scale before this job's --score-scale.
  std::optional<LabelValidator> label_validator;  // None where the format fixes the convention.

  // What is still to be done to the rows that its reader gives.
  std::vector<double> score_scales;  // For each origin.
  // Where a file breaks its format's rule on whose labels it holds. Its mates are then counted again.
  std::optional<MateUnit> turns_blacks_scores;
  ZeroScores placeholders = ZeroScores::none;
  bool turns_blacks_results = false;
  bool may_have_stale_rights = false;  // Its FENs say KQkq, which some programs write after every board.
};

struct SourceList {
  std::vector<Source> sources;
  std::vector<Origin> origins;
  std::vector<std::string> unknown_files;  // In folders and archives, and of no known format.
  std::vector<std::string> advice;         // On how to have some of those read.

  // Numbers its origins after those that are there.
  void add(Source source) {
    source.first_file = origins.size();
    origins.append_range(source.origins);
    sources.push_back(std::move(source));
  }
};

// Parses a slice of `source`, and fills in what its reader does not know: file numbers, true offsets, line numbers
// and scaled scores.
ParsedRows parse_slice(const Source& source, const Slice& slice);

// Calls `take` with each slice's rows, in order, on this thread.
void for_each_slice(const Source& source, Range range, const std::function<void(ParsedRows&)>& take);

// The same between two of its reader's entry points. A segment's faults have the lines of their slices.
void read_segment(const Source& source, Range range, const Reader::TakeRows& take);

}  // namespace forkscan
