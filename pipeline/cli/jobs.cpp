// extract, export and verify: each runs its job and sums it up.
#include <fmt/format.h>

#include <csignal>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "run/verify.hpp"
#include "store/library_file.hpp"

namespace forkscan {
namespace {

// Rounded towards the middle, so that 0% means none and 100% means all.
std::string share_in_words(std::uint64_t part, std::uint64_t all) {
  if (part == 0 || part == all) return part == 0 ? "0%" : "100%";
  return fmt::format("{:.1f}%", std::clamp(100.0 * static_cast<double>(part) / static_cast<double>(all), 0.1, 99.9));
}

void say_labels(const Summary& summary) {
  const auto share = [&](const char* label) {
    return share_in_words(count_of(summary.tally.labelled, label), summary.rows);
  };
  if (summary.rows > 0)
    say(fmt::format("  {} have a score, {} a result and {} a move", share("score"), share("result"), share("move")));
  for (const std::string& line : convention_lines(summary.origins)) say(line);
}

void warn_of_empty_tags(const std::vector<std::string>& tags, const Summary& summary) {
  if (summary.earlier_rows > 0) return;
  for (const std::string& tag : tags)
    for (const auto& [counted_path, bytes] : summary.tally.labelled)
      if (bytes == 0 && is_same_tag(counted_path, "tags/" + tag))
        say(fmt::format("warning: no position has the tag {}; is its name mistyped?", excerpt(tag)));
}

// Bad records are summed up even when all else is quiet.
void say_many_skipped(const std::string& output, const Tally& tally) {
  if (const std::uint64_t skipped = total(tally.skipped); skipped > ParsedRows::reported_faults)
    say(fmt::format("{}: skipped {} in all", output, counted(skipped, "record")));
}

constexpr const char* nothing_left = "warning: the filters have left no position";

// A job that writes a file goes on when the reader of its messages has left, as after `2>&1 | head`. To die of that
// would lose the work, and leave the hidden file.
void outlive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

}  // namespace

void extract_command(const ExtractOptions& options, const Team& team) {
  outlive_closed_pipes();
  if (options.threads != 1) warn_if_bound(team);
  const double start = wall_seconds();
  const Summary summary = extract(options, team);
  const double seconds = wall_seconds() - start;
  if (team.rank() != 0) return;
  warn_of_empty_tags(options.content.tags, summary);
  if (options.quiet) return say_many_skipped(options.output, summary.tally);
  if (summary.files == 0 && summary.parts_left == 0) return say(fmt::format("{}: is complete", options.output));

  const bool is_folder = fs::is_directory(options.output);
  const std::string shards = is_folder ? " in " + counted(summary.files, "shard") : "";
  const std::string ranks = team.size() > 1 ? counted(team.size(), "rank") + " of " : "";
  say(fmt::format("{}: {}{}, {}, in {:.1f} s ({:.2f} million/s; {}, {}{})", options.output,
                  counted(summary.rows, "position"), shards, byte_size(summary.bytes), seconds,
                  static_cast<double>(total(summary.tally.read)) / seconds / 1e6, name(options.isa), ranks,
                  counted(options.threads > 0 ? options.threads : usable_cores(), "thread")));
  say_labels(summary);
  for (const std::string& line : tally_lines(summary.tally)) say(line);
  if (summary.earlier_rows > 0) say(fmt::format("  kept {} from before", counted(summary.earlier_rows, "position")));
  if (summary.parts_left > 0) say(fmt::format("  the folder waits for {}", counted(summary.parts_left, "more part")));
  else if (options.shard || (team.slurm_task() && is_folder)) say("  the folder is complete");
  else if (summary.rows + summary.earlier_rows == 0) say(nothing_left);
}

void export_command(const ExportOptions& options) {
  const Summary summary = export_rows(options);
  const std::string output = options.common.output == "-" ? "stdout" : options.common.output;
  if (options.common.quiet) return say_many_skipped(output, summary.tally);
  say(fmt::format("{}: {} as {}, {}", output, counted(summary.rows, "position"), options.format,
                  byte_size(summary.bytes)));
  for (const std::string& line : convention_lines(summary.origins)) say(line);
  for (const std::string& line : tally_lines(summary.tally)) say(line);
  if (summary.rows == 0 && !summary.tally.dropped.empty()) say(nothing_left);
}

void verify_command(const InspectOptions& options) {
  const Dataset dataset(options.dataset, open_with_libhdf5);
  const std::uint64_t rows = dataset.header().rows;
  std::uint64_t recomputed = 0;
  run_on_threads(usable_cores(), [&] { recomputed = verify(dataset, options.all ? rows : sampled_rows, best_isa()); });
  show(fmt::format("{}: sound; read {}{}, and recomputed {}", options.dataset, counted(rows, "position"),
                   dataset.shards().empty() ? "" : " in " + counted(dataset.shards().size(), "shard"),
                   recomputed == rows ? "all" : fmt::to_string(fmt::group_digits(recomputed))));
  if (!dataset.is_fully_checked())
    show(
        "  it has no seal, being older, edited or repacked, so some damage to its labels and attributes cannot be "
        "seen");
}

}  // namespace forkscan
