// What a stream is to give, and from which sources. docs/architecture.md shows how the files of this folder work
// together.
#pragma once

#include <mutex>

#include "encode/feature_sets.hpp"
#include "input/score_units.hpp"
#include "input/survey.hpp"
#include "select/curation.hpp"

namespace forkscan {

struct StreamOptions {
  std::vector<std::string> inputs;
  std::vector<double> weights;  // None, or one for each input.
  ReadOptions reading;
  Curation curation;  // Its seed is also that of the order.
  std::vector<std::string> features;
  std::size_t batch_size = 16384, buffer_rows = 1 << 20;
  std::size_t width = 0;  // 0 for the sum of the sets' usual_most_active.
  bool truncate = false, shuffle = true, endless = false;
  std::optional<bool> strict;  // Whether a bad record ends the stream. By default it does in all but text.
  int threads = 1;
};

// The options that a stream has in common with `extract`.
Options stream_keywords(StreamOptions& options);

// A source, and how it is cut into segments.
struct StreamSource {
  Source source;
  std::uint64_t segments = 1;  // For one that is read in order, an estimate of its slices.
  bool is_read_in_order = true;
};

// Sources whose rows have one share of the stream. Without weights there is one lane, and else one for each input.
struct Lane {
  std::shared_ptr<const Survey> survey;
  std::vector<StreamSource> sources;  // Numbered as in the survey, but with the file numbers of the whole stream.
  double share = 1;
};

// Archives and pipes keep their places, so a plan serves one stream at a time.
class StreamPlan {
 public:
  // Looks into every input. Throws UsageError and Failure.
  StreamPlan(StreamOptions given, const DatasetOpener& open_dataset);
  StreamPlan(const StreamPlan&) = delete;
  StreamPlan& operator=(const StreamPlan&) = delete;

  [[nodiscard]] const Selector& selector() const { return selector_.value(); }
  [[nodiscard]] std::uint64_t segments() const;
  [[nodiscard]] bool has_pipe() const;
  // As ScoreUnitValidator::add_scored_file(), from any thread.
  void validate_unit(const Source& source, std::uint32_t file) const;
  // All that decides the order of the rows, but for the epoch and the rank. The inputs may be moved or copied.
  [[nodiscard]] Json settings() const;

  StreamOptions options;
  std::vector<const FeatureSet*> sets;
  std::vector<Lane> lanes;
  std::vector<std::string> warnings;

 private:
  void add_lane(const std::vector<std::string>& inputs, double share, const DatasetOpener& open_dataset);

  std::vector<Origin> origins_;
  std::optional<Selector> selector_;
  mutable std::mutex score_units_mutex_;
  mutable ScoreUnitValidator score_units_{options.reading};
};

}  // namespace forkscan
