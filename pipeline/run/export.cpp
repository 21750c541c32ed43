#include "run/export.hpp"

#include <fmt/ranges.h>

#include "base/threads.hpp"
#include "chess/fen.hpp"
#include "formats/format.hpp"
#include "run/export_target.hpp"
#include "run/input_checks.hpp"
#include "run/intake.hpp"
#include "run/output_names.hpp"
#include "run/parts.hpp"
#include "run/row_pipeline.hpp"
#include "run/shuffled_feed.hpp"

namespace forkscan {
namespace {

struct SliceToExport : RowSlice {
  // The first that the format cannot hold, if that is to end the export.
  struct Refused {
    Row row;
    std::size_t index;
  };

  std::size_t offered = 0;  // Rows that the feed has given.
  std::optional<Refused> refused;
  Counts left_out;  // Of those rows.
  std::uint64_t stand_in_plies = 0;
  std::string bytes;
};

// The stages after the feed.
class ExportStages {
 public:
  ExportStages(const ExportOptions& options, const Format& format, const SourceList& inputs, const ExportTarget& target)
      : options_(options),
        name_(format.name),
        format_(format.exported),
        inputs_(inputs),
        target_(target),
        exporter_(format_.open()),
        joins_rows_(exporter_->joins_rows()) {}

  void refuse_any_unfit(std::span<const Row> rows) const {
    for (const Row& row : rows)
      if (find_omission(row) == nullptr && format_.objection(row) != nullptr) refuse(row, place_of(row));
  }

  // In parallel.
  void encode(SliceToExport& work, const std::vector<Origin>& origins) const {
    keep_fit_rows(work);
    for (const Row& row : work.parsed.rows) {
      const Origin& origin = origins[row.file];
      if (format_.most_plies > 0 && !(origin.has_plies && row.has_ply)) ++work.stand_in_plies;
    }
    if (!joins_rows_) add_rows(*format_.open(), work);
  }

  void write(SliceToExport& work) {
    summary_.tally += work.parsed.tally;
    if (work.refused) refuse(work.refused->row, place_of(*work.refused));
    offered_ += work.offered;
    for (const auto& [reason, rows] : work.left_out) left_out_[reason] += rows;
    stand_in_plies_ += work.stand_in_plies;
    if (joins_rows_) add_rows(*exporter_, work);
    summary_.rows += work.parsed.rows.size();
    put(work.bytes);
  }

  Summary finish() {
    if (summary_.rows == 0 && offered_ > 0)
      throw Failure(fmt::format("{}: {} can hold none of {} rows: {}", fmt::join(options_.common.inputs, ", "), name_,
                                options_.common.inputs.size() == 1 ? "its" : "their", left_out_.begin()->first));
    Tally& tally = summary_.tally += {.dropped = left_out_};
    if (stand_in_plies_ > 0) tally.notes["no true ply, so a stand-in is written"] = stand_in_plies_;
    std::string rest;
    exporter_->finish(rest);
    put(rest);
    return summary_;
  }

  [[nodiscard]] std::uint64_t rows_offered() const { return offered_; }

 private:
  // Returns why a row is left out even without --drop-unfit, or null. Trainers fail on a binpack row without a move.
  [[nodiscard]] const char* find_omission(const Row& row) const {
    if (format_.has(ExportFormat::needs_score) && row.score == no_score) return "no score";
    // A row of Stockfish's own formats stays, so that a conversion between them is exact.
    const Origin& origin = inputs_.origins[row.file];
    const bool lacks_move = !row.move && origin.has_moves && !is_one_of(origin.format, {"binpack", "bin", "plain"});
    return format_.has(ExportFormat::omits_rows_without_move) && lacks_move ? "no move" : nullptr;
  }

  void keep_fit_rows(SliceToExport& work) const {
    std::vector<Row>& rows = work.parsed.rows;
    work.offered = rows.size();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < rows.size() && !work.refused; ++at) {
      if (const char* omission = find_omission(rows[at])) ++work.left_out[omission];
      else if (const char* objection = format_.objection(rows[at]); objection == nullptr) rows[kept++] = rows[at];
      else if (options_.drop_unfit) ++work.left_out[objection];
      else work.refused = {rows[at], at};
    }
    rows.resize(kept);
  }

  void add_rows(Exporter& exporter, SliceToExport& work) const {
    for (const Row& row : work.parsed.rows) exporter.add(row, inputs_.origins[row.file], work.bytes);
  }

  void put(std::string_view bytes) {
    target_.write(bytes);
    summary_.bytes += bytes.size();
  }

  [[nodiscard]] std::string place_of(const Row& row) const {
    return fmt::format("{}: a position of the record at byte {}", inputs_.origins[row.file].path, row.offset);
  }

  // The number of a row helps only if it is that in a dataset.
  [[nodiscard]] std::string place_of(const SliceToExport::Refused& refused) const {
    if (!is_one_dataset(inputs_) || !summary_.tally.dropped.empty()) return place_of(refused.row);
    return fmt::format("{}: row {}", inputs_.sources[0].name, offered_ + refused.index);
  }

  [[noreturn]] void refuse(const Row& row, const std::string& place) const {
    throw Failure(fmt::format("{} has {}, which {} cannot hold ({}); --drop-unfit leaves such rows out", place,
                              format_.objection(row), name_, to_fen(row.position)));
  }

  const ExportOptions& options_;
  const std::string_view name_;
  const ExportFormat& format_;
  const SourceList& inputs_;
  const ExportTarget& target_;

  // The rest belongs to write().
  const std::unique_ptr<Exporter> exporter_;
  const bool joins_rows_;
  Summary summary_{.files = 1};
  Counts left_out_;
  std::uint64_t offered_ = 0, stand_in_plies_ = 0;
};

void run_export(const FeedPlan& plan, ExportStages& stages) {
  const std::unique_ptr<RowFeed> feed = open_feed(plan);
  run_on_threads(plan.threads, [&] {
    RowPipeline<SliceToExport> pipeline(*feed);
    pipeline.add_parallel(Stage::encode, [&](SliceToExport& work) { stages.encode(work, feed->origins()); });
    pipeline.add_serial(Stage::write, [&](SliceToExport& work) {
      feed->report(work, stages.rows_offered() + work.offered);
      stages.write(work);
    });
    pipeline.run(plan.threads);
  });
}

// `extract` may replace a dataset by a filtered copy, but an export would lose it.
void require_dataset_kept(const SourceList& inputs, const std::string& output) {
  for (const Source& source : inputs.sources)
    if (std::error_code absent; source.is_dataset && output != "-" && fs::equivalent(output, source.name, absent))
      throw UsageError(fmt::format("{}: is the dataset itself", output));
}

}  // namespace

std::vector<OptionGroup> export_groups(ExportOptions& job) {
  using namespace option;
  std::vector<std::string> writable;
  for (const Format& format : formats())
    if (format.exported.open != nullptr) writable.emplace_back(format.name);
  Options own{
      choice("--to", writable, job.format, "The format to write").required(),
      toggle("--drop-unfit", job.drop_unfit, "Leave out rows that the format cannot hold, instead of stopping")};
  own.append_range(output_options(job.common, "FILE", "A file, or - for standard output"));
  std::vector<OptionGroup> groups = row_groups(job.common);
  groups.insert(groups.begin(), {"Options", std::move(own)});
  return groups;
}

Summary export_rows(ExportOptions options) {
  ExtractOptions& common = options.common;
  const Format& format = format_named(options.format);
  if (format.exported.open == nullptr) throw UsageError(fmt::format("{} can be read, but not written", format.name));
  check_output_name(common.output, format.name, true);
  validate(common.shuffling, common.inputs.size());
  common.drops_metadata = true;
  if (format.exported.score_unit != "none") common.reading.output_score_unit = format.exported.score_unit;
  // The line of progress would run into the text on a terminal.
  Intake intake(common, {}, !common.quiet && common.output != "-");
  const SourceList& inputs = intake.inputs();
  require_dataset_kept(inputs, common.output);
  ExportTarget target(common, format.has(Format::text));
  intake.warn_of_unknown_files();

  ExportStages stages(options, format, inputs, target);
  FeedPlan plan = intake.plan(assign_part(inputs.sources, 0, 1), target.temporary_folder());
  if (!options.drop_unfit) plan.preview = [&](std::span<const Row> rows) { stages.refuse_any_unfit(rows); };
  intake.watch(intake.survey.all(), [&] { run_export(plan, stages); });
  intake.survey.require_unchanged(intake.survey.all());
  Summary summary = stages.finish();
  require_rows(inputs, common, summary.tally);
  target.finish();

  if (!inputs.unknown_files.empty()) summary.tally.skipped[unknown_file_reason] = inputs.unknown_files.size();
  if (!is_one_dataset(inputs)) summary.origins = known_origins(inputs.origins);
  return summary;
}

}  // namespace forkscan
