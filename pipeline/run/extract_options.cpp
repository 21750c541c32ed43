#include "run/extract_options.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "base/file.hpp"
#include "encode/feature_sets.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

std::vector<std::string> feature_list(std::string given) {
  std::vector<std::string> names;
  std::ranges::replace(given, '+', ',');
  for (std::string_view rest = given; given != "none" && (!rest.empty() || names.empty());)
    names.emplace_back(feature_set(trim(take_until(rest, ','))).name);
  return names;
}

std::pair<std::size_t, std::size_t> shard_part(std::string_view given) {
  const auto part = to_number<std::size_t>(take_until(given, '/')), parts = to_number<std::size_t>(given);
  if (!part || !parts || *part >= *parts || *parts > 100'000)
    throw UsageError("--shard must be I/N, with I from 0 to N - 1, and N at most 100000");
  return {*part, *parts};
}

Options run_options(ExtractOptions& job) {
  Options options = output_options(job, "PATH", "An HDF5 file, or a folder (DIR/) for a series of them, called shards");
  options.push_back(alone_option(job.alone));
  options.push_back(isa_option([&](Isa isa) { job.isa = isa; }));
  return options;
}

Options content_options(ExtractOptions& job) {
  using namespace option;
  Content& content = job.content;
  const auto take_features = [&](const std::string& given) { content.features = feature_list(given); };
  const auto take_level = [&](const std::string& given) {
    content.tactics = Level(std::ranges::find(level_names, given) - level_names.begin());
  };
  const auto take_compression = [&](const std::string& given) { job.compress = given == "gzip"; };
  Options options{
      parsed("--features", "LIST", take_features,
             fmt::format("Sets of NNUE inputs, with commas between, or none (default forks):\n{}",
                         fmt::join(names_in(feature_sets()), ", "))),
      choice("--tactics", std::ranges::to<std::vector<std::string>>(level_names), take_level,
             "Which of the moves that fork, pin, skewer or discover an attack\nto store (default winning, by a static "
             "estimate)"),
      toggle(
          "--prove", content.prove,
          "Search each stored tactic for the material that it wins by force\n(its payoff), and mark the PROVEN ones"),
      toggle("--planes", content.planes, "Also store 24 bitboards for each colour: attacks, forkers, pins and so on"),
      toggle("--mate-threats", content.mate_threats,
             "Also store the moves that attack a piece and threaten mate in one"),
      choice("--compression", {"gzip", "none"}, take_compression, "How to compress the file (default gzip)"),
  };
  options.append_range(metadata_options(job));
  return options;
}

Options shard_options(ExtractOptions& job) {
  using namespace option;
  const auto take_part = [&](const std::string& given) { job.shard = shard_part(given); };
  return {ranged<std::uint64_t>("--shard-rows", job.shard_rows, 1, std::numeric_limits<std::uint64_t>::max(),
                                fmt::format("The most rows in a shard (default {})", default_shard_rows)),
          parsed("--shard", "I/N", take_part, "Do only part I of N, counted from 0, as one task of a job array"),
          toggle("--resume", job.resume, "Keep the finished shards of an earlier run, and write the rest")
              .excluding("--force")};
}

}  // namespace

bool writes_folder(const ExtractOptions& options) {
  return options.output.ends_with('/') || fs::is_directory(options.output);
}

std::vector<OptionGroup> option_groups(ExtractOptions& job) {
  std::vector<OptionGroup> groups{{"Options", run_options(job)}, {"What to store", content_options(job)}};
  groups.append_range(row_groups(job));
  groups.push_back({"Folders of shards", shard_options(job)});
  return groups;
}

std::vector<OptionGroup> row_groups(ExtractOptions& job) {
  Options curation = curation_options(job.curation);
  curation.insert(curation.begin(),
                  option::ranged<std::uint64_t>("--limit", job.limit, 1, std::numeric_limits<std::uint64_t>::max(),
                                                "Stop after N positions have passed the filters; with --shuffle\nthey "
                                                "are a random sample of the whole input"));
  return {{"Reading", layout_options(job.reading)},
          {"What the labels mean", label_options(job.reading)},
          {"Curation", std::move(curation)},
          {"Filters by metadata", metadata_filter_options(job.reading.metadata.filter)},
          {"Shuffling and mixing", shuffling_options(job.shuffling)}};
}

Options output_options(ExtractOptions& job, std::string placeholder, std::string output_help) {
  using namespace option;
  return {text("-o,--output", std::move(placeholder), job.output, std::move(output_help)).required(),
          toggle("--force", job.force, "Replace an existing output"),
          toggle("--strict", job.strict, "Stop at the first bad record, instead of skipping it"),
          toggle("-q,--quiet", job.quiet, "Show only bad records and warnings"), threads_option(job.threads)};
}

Options metadata_options(ExtractOptions& job) {
  using namespace option;
  Content& content = job.content;
  const auto take_tag = [&](const std::string& given) {
    content.metadata = true;
    content.tags.push_back(given);
  };
  return {
      toggle("--metadata", content.metadata, "Include ratings, clocks, time controls, bots, ids and puzzles' themes"),
      repeated("--tag", "NAME", take_tag, "Include the metadata, and also this PGN tag, column or JSON key"),
      toggle("--no-metadata", job.drops_metadata,
             "Leave out the metadata and tags of an input that is a forkscan dataset")
          .excluding("--metadata")
          .excluding("--tag"),
  };
}

Option threads_option(int& threads) {
  return option::ranged("--threads", threads, 1, 4096, "How many threads to use (default: all usable cores)");
}

Option alone_option(bool& alone) {
  return option::toggle("--alone", alone, "Do the whole job, even as a rank of mpirun or srun");
}

Option isa_option(std::function<void(Isa)> take) {
  auto choices = std::ranges::to<std::vector<std::string>>(isa_names);
  choices.insert(choices.begin(), "auto");
  const auto take_name = [take = std::move(take)](const std::string& given) {
    if (given == "auto") return;
    const auto found = std::ranges::find(supported_isas(), given, [](Isa known) { return name(known); });
    if (found == supported_isas().end())
      throw UsageError(fmt::format("this CPU cannot run --isa {}; its widest is {}", given, name(best_isa())));
    take(*found);
  };
  return option::choice("--isa", choices, take_name,
                        "The SIMD instruction set, by default the widest that this CPU has");
}

}  // namespace forkscan
