#include "run/intake.hpp"

#include <utility>

#include "base/threads.hpp"
#include "input/datasets.hpp"
#include "run/dataset_source.hpp"
#include "run/input_checks.hpp"
#include "run/recipe.hpp"

namespace forkscan {
namespace {

// With the metadata and the tags that the datasets among the inputs store. Their tags come first.
Content with_stored_metadata(const Content& given, const SourceList& inputs) {
  Content content = given;
  content.tags.clear();
  const auto add_tags = [&](const std::vector<std::string>& tags) {
    for (const std::string& tag : tags)
      if (std::ranges::none_of(content.tags, [&](const std::string& known) { return is_same_tag(known, tag); }))
        content.tags.push_back(tag);
  };
  for (const Source& source : inputs.sources) {
    content.metadata = content.metadata || source.stores_metadata;
    add_tags(source.stored_tags);
  }
  add_tags(given.tags);
  validate(content);
  return content.metadata == given.metadata && content.tags.size() == given.tags.size() ? given : content;
}

// A reader is made for the metadata that is wanted. So if a dataset brings more, the inputs are surveyed again.
Survey survey_inputs(ExtractOptions& options, Survey::Shortcuts shortcuts) {
  const auto survey = [&] {
    options.reading.metadata.stores = options.content.metadata;
    options.reading.metadata.tags = options.content.tags;
    return Survey(options.inputs, options.reading, dataset_source, options.output, shortcuts);
  };
  Survey first = survey();
  if (options.drops_metadata) return first;
  const Content content = with_stored_metadata(options.content, first.list());
  if (std::exchange(options.content, content) == content) return first;
  for (const Source& source : first.list().sources)
    if (source.identity.empty())
      throw UsageError(
          fmt::format("{}: is a pipe, or a table in memory, beside a dataset with metadata; give --metadata and a "
                      "--tag for each of the dataset's tags, or --no-metadata",
                      source.name));
  return survey();
}

}  // namespace

Intake::Intake(ExtractOptions& options, Survey::Shortcuts shortcuts, bool shows_progress)
    : survey(survey_inputs(options, shortcuts)),
      warnings(options.strict),
      reporter(options.strict, shows_progress),
      score_units(options.reading),
      options_(options) {
  require_other_output(inputs(), options);
  for (const Source& source : inputs().sources) score_units.add_source(source);
  count_earlier_draws(inputs(), options);
  validate(options.curation, inputs().origins);
  if (with_presets(options.curation).drop_placeholder_zeros) require_order_for_placeholders(inputs());
}

void Intake::warn_of_unknown_files() {
  for (const std::string& name : inputs().unknown_files) warnings.of_unknown_file(name);
  for (const std::string& advice : inputs().advice) reporter.warn(advice);
}

FeedPlan Intake::plan(std::vector<Assignment> assignments, fs::path spill_folder) {
  std::uint64_t total_bytes = 0;
  bool size_is_known = true;
  for (const auto& [at, range] : assignments) {
    const Source& source = inputs().sources[at];
    score_units.add_source(source);  // A partition may have opened it only now.
    if (range.begin == 0) warnings.of_source(source);
    total_bytes += stored_size(source, range);
    size_is_known = size_is_known && !source.identity.empty();
  }
  if (!size_is_known) total_bytes = 0;
  return {
      .inputs = inputs(),
      .assignments = std::move(assignments),
      .curation = options_.curation,
      .isa = options_.isa,
      .threads = options_.threads > 0 ? options_.threads : usable_cores(),
      .limit = options_.limit,
      .shuffling = options_.shuffling,
      .spill_folder = std::move(spill_folder),
      .input_names = options_.inputs,
      .check_source = [this](std::size_t source) { survey.require_unchanged({source, source + 1}); },
      .validate_unit = [this](const Source& source, std::uint32_t file) { score_units.add_scored_file(source, file); },
      .report_fault = [this](const std::string& message) { reporter.fault(message); },
      .report_warning = [this](const std::string& message) { reporter.warn(message); },
      .report_progress = [=, this](std::uint64_t rows,
                                   std::uint64_t bytes) { reporter.progress(rows, bytes, total_bytes); }};
}

void Intake::watch(SourceSpan sources, const std::function<void()>& read) const {
  try {
    read();
  } catch (const Failure&) {
    survey.require_unchanged(sources);
    throw;
  }
}

}  // namespace forkscan
