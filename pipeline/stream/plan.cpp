#include "stream/plan.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "base/checksums.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "encode/columns.hpp"
#include "input/datasets.hpp"
#include "input/warnings.hpp"

namespace forkscan {
namespace {

void check_weights(const StreamOptions& options) {
  if (options.weights.empty()) return;
  if (options.weights.size() != options.inputs.size())
    throw UsageError(fmt::format("there are {} for {}", counted(options.weights.size(), "weight"),
                                 counted(options.inputs.size(), "input")));
  if (!std::ranges::all_of(options.weights, [](double weight) { return weight > 0 && weight < 1e300; }))
    throw UsageError("each weight must be a number above 0");
  if (!options.shuffle) throw UsageError("weights mix the inputs, and so need shuffle=True");
}

// Of a source that must be read from its start: how many slices a stored byte holds, going by its first few.
double slices_per_byte(const Source& source) {
  constexpr int sampled_slices = 32;
  Slicer next = source.reader->slicer(source, {});
  int slices = 0;
  std::uint64_t bytes = source.size;
  for (Slice slice; slices < sampled_slices && next(slice);)
    if (++slices == sampled_slices) bytes = std::min(slice.progress, source.size);
  return slices / std::max(static_cast<double>(bytes), 1.0);
}

// Of many sources, it measures only those that are much larger than any before in their format.
class SegmentCounter {
 public:
  StreamSource count(const Source& source) {
    if (source.identity.empty()) return {source};
    const std::uint64_t size = source.reader->segment_size();
    if (source.seekable && (source.size <= size || source.reader->entry_point(source, size)))
      return {source, (source.size + size - 1) / size, false};
    const double slices = std::ceil(density_of(source) * static_cast<double>(source.size));
    return {source, std::max<std::uint64_t>(static_cast<std::uint64_t>(slices), 1)};
  }

 private:
  struct Sample {
    std::uint64_t size = 0;
    double density = 0;
  };

  double density_of(const Source& source) {
    Sample& largest = largest_[source.origins[0].format];
    if (++asked_ > few_inputs && source.size / 2 <= largest.size) return largest.density;
    // In an arena of its own, a reader starts none of TBB's workers, which would stay for the process's life.
    double density = 0;
    run_on_threads(1, [&] { density = slices_per_byte(source); });
    if (source.size > largest.size) largest = {source.size, density};
    return density;
  }

  std::map<std::string, Sample> largest_;  // By format.
  std::size_t asked_ = 0;
};

// What a copy of the source has too. A dataset's own size only counts its stretches.
std::string size_mark(const Source& source) {
  if (!source.is_dataset) return std::to_string(source.size);
  const std::optional<FileStamp> file = stamp_of(source.name);
  return file ? std::to_string(file->size) : source.identity;
}

}  // namespace

Options stream_keywords(StreamOptions& options) {
  Options all = curation_options(options.curation);
  all.append_range(layout_options(options.reading));
  all.append_range(label_options(options.reading));
  all.append_range(metadata_filter_options(options.reading.metadata.filter));
  all.push_back(option::choice("--trainer-unit", {"centipawns", "stockfish"}, options.reading.output_score_unit,
                               "The unit that the trainer expects; another needs --score-scale")
                    .recording({}));
  return all;
}

StreamPlan::StreamPlan(StreamOptions given, const DatasetOpener& open_dataset) : options(std::move(given)) {
  validate(Content{options.features});
  if (options.inputs.empty() || options.features.empty()) throw UsageError("a stream needs an input and a feature set");
  check_weights(options);
  std::size_t usual_width = 0;
  for (const std::string& name : options.features)
    usual_width += sets.emplace_back(&feature_set(name))->usual_most_active;
  if (options.width == 0) options.width = usual_width;

  if (options.weights.empty()) add_lane(options.inputs, 1, open_dataset);
  const double all_weights = std::accumulate(options.weights.begin(), options.weights.end(), 0.0);
  for (const auto& [input, weight] : std::views::zip(options.inputs, options.weights))
    add_lane({input}, weight / all_weights, open_dataset);

  InputWarnings warn(options.strict.value_or(false),
                     [this](const std::string& message) { warnings.push_back(message); });
  for (const Lane& lane : lanes) {
    for (const std::string& name : lane.survey->list().unknown_files) warn.of_unknown_file(name);
    warnings.append_range(lane.survey->list().advice);
    for (const StreamSource& each : lane.sources) {
      warn.of_source(each.source);
      score_units_.add_source(each.source);
    }
  }
  selector_.emplace(options.curation, origins_, best_isa());
  if (options.endless && has_pipe()) throw UsageError("a pipe can be read only once, so its stream cannot be endless");
}

void StreamPlan::add_lane(const std::vector<std::string>& inputs, double share, const DatasetOpener& open_dataset) {
  Lane& lane = lanes.emplace_back(
      Lane{std::make_shared<const Survey>(inputs, options.reading, open_dataset, fs::path(), Survey::Shortcuts()),
           {},
           share});
  const SourceList& found = lane.survey->list();
  if (with_presets(options.curation).drop_placeholder_zeros) require_order_for_placeholders(found);
  SegmentCounter counter;
  for (const Source& source : found.sources) {
    lane.sources.emplace_back(counter.count(source)).source.first_file += origins_.size();
    if (source.is_dataset) count_earlier_draws(source.options, options.curation);
  }
  origins_.append_range(found.origins);
}

std::uint64_t StreamPlan::segments() const {
  std::uint64_t sum = 0;
  for (const Lane& lane : lanes)
    for (const StreamSource& each : lane.sources) sum += each.segments;
  return sum;
}

void StreamPlan::validate_unit(const Source& source, std::uint32_t file) const {
  const std::scoped_lock lock(score_units_mutex_);
  score_units_.add_scored_file(source, file);
}

bool StreamPlan::has_pipe() const {
  const auto is_pipe = [](const StreamSource& each) { return each.source.identity.empty(); };
  return std::ranges::any_of(lanes, [&](const Lane& lane) { return std::ranges::any_of(lane.sources, is_pipe); });
}

Json StreamPlan::settings() const {
  StreamOptions copy = options;  // The declarations want variables that they could set.
  Json json = recorded_options(stream_keywords(copy));
  Json sizes = Json::array();
  for (const Lane& lane : lanes)
    for (const StreamSource& each : lane.sources) sizes.push_back({size_mark(each.source), each.segments});
  json.update(Json{{"seed", options.curation.seed},
                   {"shuffle", options.shuffle},
                   {"endless", options.endless},
                   {"buffer_rows", options.buffer_rows},
                   {"weights", options.weights},
                   {"inputs", fmt::format("{} whose sizes have the checksum {}", counted(sizes.size(), "source"),
                                          text_checksum(json_text(sizes)))}});
  return json;
}

}  // namespace forkscan
