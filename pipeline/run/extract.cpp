#include "run/extract.hpp"

#include <ranges>

#include "base/checksums.hpp"
#include "run/extraction.hpp"
#include "run/output_names.hpp"
#include "run/recipe.hpp"
#include "select/ordered_filters.hpp"

namespace forkscan {
namespace {

// Nothing for a single file.
std::optional<Workspace::Claim> claim_of(const ExtractOptions& options, const Team& team) {
  if (!writes_folder(options)) return std::nullopt;
  if (options.shard) return {{.part = options.shard->first, .parts = options.shard->second, .fixed = true}};
  if (const std::optional<SlurmTask>& task = team.slurm_task()) return {{.part = task->number, .parts = task->tasks}};
  return {{.part = team.rank(), .parts = team.size(), .follows = team.rank() > 0}};
}

void check_options(const ExtractOptions& options, const Team& team) {
  if (options.output.empty() || options.output == "-")
    throw UsageError("-o needs the name of a file or a folder: HDF5 cannot be written to a pipe");
  check_output_name(options.output, "hdf5", team.rank() == 0);
  const std::optional<Workspace::Claim> claim = claim_of(options, team);
  if (!claim && (options.shard || options.resume || options.shard_rows || team.size() > 1))
    throw UsageError(fmt::format("--shard, --shard-rows, --resume and several ranks write a folder; use -o {}/{}",
                                 fs::path(options.output).replace_extension().string(),
                                 team.size() > 1 ? ", or --alone to run each rank by itself" : ""));
  const char* const ordered = options.shuffling.shuffle ? "--shuffle" : OrderedFilters::option_in(options.curation);
  if (ordered != nullptr && claim && claim->parts > 1)
    throw UsageError(
        fmt::format("{} must see every position, so it cannot be divided among ranks or parts; run it "
                    "afterwards, in one process, with the folder as its input",
                    ordered));
  if (options.limit && claim && claim->parts > 1)
    throw UsageError("--limit counts the positions of one process, so it cannot be divided among ranks or parts");
  validate(options.shuffling, options.inputs.size());
  validate(options.content);
  if (claim) return;
  if (team.slurm_task() && team.slurm_task()->number == 0)
    say(
        fmt::format("warning: each of srun's {} tasks reads all its input, as only a folder (-o DIR/) can be shared; "
                    "--alone says that this is meant",
                    team.slurm_task()->tasks));
  require_absent(options.output, options.force);
}

// Before any rank touches the output. Each rank sees all commands, and so all throw alike.
void require_one_command(const ExtractOptions& options, const Team& team) {
  if (team.size() == 1) return;
  Json own = recipe_json(options, {});
  own["inputs"] =
      fmt::format("{} paths with the checksum {}", options.inputs.size(), text_checksum(json_text(options.inputs)));
  own["force"] = options.force;
  own["resume"] = options.resume;
  // Hosts may have one folder at different places, so it is enough that it is spelled the same or leads to the same.
  std::error_code ignored;
  const Json output{options.output, fs::weakly_canonical(fs::absolute(options.output, ignored) / "", ignored) / ""};
  const std::vector<std::string> commands = team.gather(json_text({own, output}));
  const Json first = Json::parse(commands[0]);
  for (std::size_t rank = 1; rank < commands.size(); ++rank) {
    const Json other = Json::parse(commands[rank]);
    std::string difference = recipe_difference(first[0], other[0]);
    if (first[1][0] != other[1][0] && first[1][1] != other[1][1])
      difference = fmt::format("the output was {}, and is {}", json_text(first[1][0]), json_text(other[1][0]));
    if (!difference.empty())
      throw UsageError(
          fmt::format("rank {} has another command than rank 0: {}; the ranks share one job, unless each "
                      "is given --alone",
                      rank, difference));
  }
}

Summary sum_over_ranks(const Summary& own, const Team& team) {
  Summary sum{.parts_left = own.parts_left, .origins = own.origins};
  for (const std::string& message :
       team.gather(json_text({own.rows, own.bytes, own.files, own.earlier_rows, own.tally}))) {
    const Json rank = Json::parse(message);
    for (const auto [index, counter] :
         std::views::enumerate(std::array{&sum.rows, &sum.bytes, &sum.files, &sum.earlier_rows}))
      *counter += rank.at(index).get<std::uint64_t>();
    sum.tally += rank.back().get<Tally>();
  }
  return sum;
}

}  // namespace

Summary extract(const ExtractOptions& options, const Team& team) {
  team.together([&] { check_options(options, team); });
  require_one_command(options, team);

  // The first rank goes ahead, so that the others find its plan, and need not open what it has surveyed.
  std::optional<Extraction> extraction;
  for (const bool first : {true, false})
    team.together([&] {
      if (first == (team.rank() == 0)) extraction.emplace(options, claim_of(options, team));
    });
  team.together([&] { extraction.value().run(); });
  team.together([&] {
    if (team.rank() > 0) return;
    extraction.value().try_to_complete();
    if (const std::size_t left = extraction.value().parts_left(); left > 0 && team.size() > 1)
      throw Failure(
          fmt::format("{}: lacks {} of its parts, though all ranks have ended; they need one file system that "
                      "all see",
                      options.output, left));
    if (team.slurm_task() && team.slurm_task()->others_are_running) extraction.value().require_other_parts_claimed();
  });
  return sum_over_ranks(extraction.value().summary(), team);
}

}  // namespace forkscan
