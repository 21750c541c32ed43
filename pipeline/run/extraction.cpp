#include "run/extraction.hpp"

#include <ranges>
#include <thread>

#include "base/checksums.hpp"
#include "base/clock.hpp"
#include "run/input_checks.hpp"
#include "run/parts.hpp"
#include "run/recipe.hpp"

namespace forkscan {
namespace {

// The folder that holds a file, or will.
fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)).parent_path(); }

// These draw by the number of a row's file, so each number must be the one that a single process would give.
bool draws_by_file(const Curation& curation) {
  return curation.share < 1 || (!curation.split.empty() && curation.split_by == "game");
}

Receipt receipt_for(const fs::path& name, const fs::path& staged, const Ending& ending) {
  const Header& header = ending.header;
  Receipt receipt{{name, header.rows, fs::file_size(staged), file_checksum(staged)}, header.tally, {}, ending.next};
  for (const auto& [index, origin] : std::views::enumerate(header.origins)) {
    if (!origin.has_plies) receipt.files_without_plies.push_back(header.first_origin + index);
    if (origin.score_unit == "centipawns" && !origin.declares_scores())
      receipt.files_with_late_scores.push_back(header.first_origin + index);
  }
  return receipt;
}

}  // namespace

Extraction::Extraction(ExtractOptions options, std::optional<Workspace::Claim> claim)
    : options_(std::move(options)), given_options_(options_json(options_)), is_first_(!claim || !claim->follows) {
  if (claim) workspace_.emplace(options_.output);
  const Survey::Shortcuts shortcuts = claim ? shortcuts_for(*claim) : Survey::Shortcuts();
  takes_inputs_by_name_ = shortcuts.by_name;
  intake_.emplace(options_, shortcuts, !options_.quiet && is_first_);
  if (is_first_) intake_->warn_of_unknown_files();
  if (claim) enter_folder(*claim);
}

// The numbers of the inputs can depend on the shortcuts, so all processes of a run take those of its first.
Survey::Shortcuts Extraction::shortcuts_for(Workspace::Claim claim) const {
  if (options_.force && claim.parts == 1) return {};
  if (const std::optional<Plan>& plan = workspace_->plan()) {
    if (plan->survey.at("options") == given_options_) return {plan->survey.at("by_name"), &plan->survey.at("notes")};
  } else if (options_.resume && fs::exists(fs::path(options_.output) / manifest_name)) {
    return {parse_manifest(options_.output).inputs_taken_by_name};
  }
  return {claim.parts > 1 && !draws_by_file(options_.curation)};
}

void Extraction::enter_folder(Workspace::Claim claim) {
  for (const Source& source : inputs().sources)
    if (source.identity.empty() && (options_.resume || claim.parts > 1))
      throw UsageError(
          fmt::format("{}: a pipe, or a table in memory, cannot be divided or resumed; use a file", source.name));
  const auto survey = [&] {
    return Json{{"options", given_options_}, {"by_name", takes_inputs_by_name_}, {"notes", intake_->survey.notes()}};
  };
  const Existing existing = options_.resume ? Existing::resume : options_.force ? Existing::replace : Existing::refuse;
  workspace_->enter(recipe_json(options_, inputs().sources), survey, claim, existing);
  if (is_first_ && has_lacked_locks())
    intake_->reporter.warn(
        fmt::format("{}: its file system has no locks, so a second run on the same part is not refused, and "
                    "may make either fail",
                    options_.output));
}

void Extraction::run() {
  if (!workspace_) return write_one_file();
  for (const std::size_t part : workspace_->own_parts()) {
    write_part(part);
    workspace_->finish_part(part);
  }
}

FlowPlan Extraction::plan(std::vector<Assignment> assignments) {
  return {.feed = intake_->plan(std::move(assignments),
                                workspace_ ? fs::path(options_.output) : folder_of(options_.output)),
          .header = {.content = options_.content, .compressed = options_.compress, .options = options_json(options_)}};
}

// Returns the file, which is still to be published.
const fs::path& Extraction::finish(FileWriter& writer, Header& header, std::size_t unknown_files) {
  if (unknown_files > 0) header.tally.skipped[unknown_file_reason] = unknown_files;
  const fs::path& path = writer.finish(header);
  summary_.rows += header.rows;
  summary_.bytes += fs::file_size(path);
  summary_.tally += header.tally;
  ++summary_.files;
  return path;
}

void Extraction::write_one_file() {
  FlowPlan flow = plan(assign_part(inputs().sources, 0, 1));
  flow.path_of = [&](std::size_t) { return options_.output; };
  flow.end_file = [&](FileWriter& writer, Ending ending) {
    require_rows(inputs(), options_, ending.header.tally);
    finish(writer, ending.header, inputs().unknown_files.size());
    intake_->survey.require_unchanged(intake_->survey.all());
    require_absent(options_.output, options_.force);
    writer.publish();
  };
  intake_->watch(intake_->survey.all(), [&] { run_flow(flow); });
  if (has_lacked_locks())
    intake_->reporter.warn(
        fmt::format("{}: its file system has no locks, so a second run on it is not refused until the first "
                    "has ended, and a killed run leaves a hidden file",
                    options_.output));
}

void Extraction::write_part(std::size_t part) {
  Workspace& workspace = *workspace_;
  const std::vector<Receipt> earlier = workspace.sound_receipts(part);
  for (const Receipt& receipt : earlier) summary_.earlier_rows += receipt.shard.rows;
  const std::optional<Cursor> cursor = earlier.empty() ? std::nullopt : earlier.back().next;
  if (!earlier.empty() && !cursor) return;

  const std::vector<Source>& sources = inputs().sources;
  const SourceSpan own_sources = sources_of_part(sources, part, workspace.parts());
  intake_->survey.open(own_sources);
  std::vector<Assignment> assignments = assign_part(sources, part, workspace.parts());
  std::map<std::uint32_t, Origin> origins;
  std::size_t unknown_files = part == 0 ? inputs().unknown_files.size() : 0;
  for (const auto& [at, range] : assignments) {
    if (range.begin > 0) continue;
    for (std::uint32_t file = sources[at].first_file; const Origin& origin : sources[at].origins)
      origins[file++] = origin;
    if (sources[at].reader) continue;
    intake_->warnings.of_unknown_file(sources[at].name);
    ++unknown_files;
  }
  std::erase_if(assignments, [&](const Assignment& assignment) { return !sources[assignment.source].reader; });

  FlowPlan flow = plan(cursor ? remainder(std::move(assignments), *cursor) : std::move(assignments));
  flow.skip = cursor ? cursor->skip : 0;
  flow.shard_rows = options_.shard_rows.value_or(default_shard_rows);
  flow.path_of = [&](std::size_t index) { return workspace.shard_path(part, earlier.size() + index); };
  flow.end_file = [&](FileWriter& writer, Ending ending) {
    const std::size_t index = earlier.size() + ending.index;
    const fs::path& staged = finish(writer, ending.header, index == 0 ? unknown_files : 0);
    Receipt receipt = receipt_for(workspace.shard_path(part, index).filename(), staged, ending);
    if (!ending.next) receipt.origins = std::move(origins);
    workspace.add_receipt(part, index, receipt);
    writer.publish();
  };
  intake_->watch(own_sources, [&] { run_flow(flow); });
}

void Extraction::try_to_complete() {
  if (!workspace_) return;
  const auto fill_in = [&](Manifest& manifest) {
    intake_->survey.require_unchanged(intake_->survey.all());
    manifest.inputs_taken_by_name = takes_inputs_by_name_;
    auto without_plies = std::ranges::to<std::set>(manifest.files_without_plies);
    for (std::uint32_t file = 0; Origin& origin : manifest.origins) {
      if (!origin.has_plies) without_plies.insert(file);
      origin.has_plies = !without_plies.contains(file++);
    }
    manifest.files_without_plies.assign_range(without_plies);
    // Other partitions may have read sources that this process has not opened, or found scores late in them.
    for (const Source& source : inputs().sources)
      if (const Origin& origin = manifest.origins.at(source.first_file);
          !source.is_dataset && !source.origins[0].declares_scores() && origin.is_known() &&
          origin.score_unit != "none")
        intake_->score_units.add_scored_origin(origin, 1, "");
    summary_.origins = known_origins(manifest.origins);
  };
  summary_.parts_left = workspace_->try_to_complete(
      {fill_in, [&](const Manifest& made) { require_rows(inputs(), options_, made.tally); }});
}

void Extraction::require_other_parts_claimed() {
  constexpr int patience_seconds = 30;
  const double start = wall_seconds();
  while (const std::size_t unclaimed = summary_.parts_left > 0 ? workspace_->parts_unclaimed() : 0) {
    if (wall_seconds() - start > patience_seconds)
      throw Failure(
          fmt::format("{}: {} of srun's tasks did not come to this folder; give all the same command and a "
                      "file system that they share, or give each --alone",
                      options_.output, unclaimed));
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

Summary Extraction::summary() const {
  Summary summary = summary_;
  if (summary.origins.empty()) summary.origins = known_origins(inputs().origins);
  return summary;
}

}  // namespace forkscan
