#include "cli/arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/suggestions.hpp"
#include "run/output_names.hpp"

namespace forkscan {
namespace {

using Words = std::vector<std::string>;

// CLI11 reads "[a,b]" as a list, and "++", "%%" and "{}" as marks of its own, yet any of them may name a file. A NUL,
// which no argument holds, hides them from it. The words come back in reverse, as CLI11 takes them.
Words shielded(std::span<char*> arguments) {
  Words words(arguments.rbegin(), arguments.rend());
  for (std::string& word : words)
    if (word.starts_with('[') || is_one_of(word, {"++", "%%", "{}"})) word += '\0';
  return words;
}

void unshield(std::string& word) { std::erase(word, '\0'); }

class Subcommand {
 public:
  Subcommand(CLI::App& parent, const std::string& name, const std::string& purpose, std::string_view examples)
      : app_(*parent.add_subcommand(name, purpose)) {
    app_.footer(std::string(examples));
  }

  // An option whose name has no dashes is given by its place.
  void add(const Options& options, const std::string& heading = "Options") const {
    for (const Option& option : options) {
      const auto take = [take = option.take](std::string given) {
        unshield(given);
        take(given);
      };
      CLI::Option* const added = option.kind == Option::Kind::flag ? add_flag(option) : add_value(option, take);
      if (heading != "Options") added->group(heading);  // CLI11 has that one, and its versions spell it differently.
      added->required(option.is_required);
      if (!option.needs.empty()) added->needs(option.needs);
      for (const std::string& other : option.excludes) added->excludes(other);
    }
  }

  void on_use(std::function<void()> work) const { app_.callback(std::move(work)); }

 private:
  [[nodiscard]] CLI::Option* add_flag(const Option& option) const {
    return app_.add_flag_callback(option.name, [take = option.take] { take(""); }, option.help);
  }

  [[nodiscard]] CLI::Option* add_value(const Option& option, const Option::Take& take) const {
    CLI::Option* added = nullptr;
    if (option.kind == Option::Kind::value) {
      added = app_.add_option_function<std::string>(option.name, take, option.help);
    } else {
      const auto take_all = [take](const Words& given) { std::ranges::for_each(given, take); };
      added = app_.add_option_function<Words>(option.name, take_all, option.help);
      added->allow_extra_args(!option.name.starts_with('-'));
    }
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
    return added->type_name(option.placeholder);
  }

  CLI::App& app_;
};

constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

Option dataset_argument(std::string& dataset) {
  return option::text("dataset", "", dataset, "A forkscan file or folder").required();
}

Option inputs_argument(Words& inputs) {
  return option::repeated("input", "", inputs, "Files, folders or archives, compressed or not; - is standard input")
      .required();
}

void add_extract(CLI::App& app, Command& command) {
  const auto job = std::make_shared<ExtractOptions>();
  const Subcommand extract(app, "extract", "Compute fork features for games and positions, and write them to HDF5",
                           help::extract);
  extract.add({inputs_argument(job->inputs)});
  for (const OptionGroup& group : option_groups(*job)) extract.add(group.options, group.heading);
  extract.on_use([job, &command] {
    command = {[job](const Team& team) { extract_command(*job, team); }, !job->shard && !job->alone};
  });
}

void add_export(CLI::App& app, Command& command) {
  const auto job = std::make_shared<ExportOptions>();
  const Subcommand export_to(app, "export", "Write the positions and labels of any input in a trainer's format",
                             help::export_to);
  export_to.add({inputs_argument(job->common.inputs)});
  for (const OptionGroup& group : export_groups(*job)) export_to.add(group.options, group.heading);
  export_to.on_use([job, &command] { command.run = [job](const Team&) { export_command(*job); }; });
}

void add_head(CLI::App& app, Command& command) {
  const auto job = std::make_shared<ExtractOptions>(ExtractOptions{.limit = 10});
  const Subcommand head(app, "head", "Show the first positions of a dataset, or of any input, as a table", help::head);
  head.add({inputs_argument(job->inputs),
            option::ranged<std::uint64_t>("-n", job->limit, 1, any_number,
                                          "How many positions to show (default 10); the same as --limit")});
  head.add(metadata_options(*job));
  for (const OptionGroup& group : row_groups(*job)) head.add(group.options, group.heading);
  head.on_use([job, &command] { command.run = [job](const Team&) { head_command(*job); }; });
}

void add_inspections(CLI::App& app, Command& command) {
  using namespace option;
  const auto job = std::make_shared<InspectOptions>();
  const Subcommand info(app, "info", "Say what a dataset holds, what is wrong with it, and how common each motif is",
                        help::info);
  info.add({dataset_argument(job->dataset), toggle("--json", job->json, "Print the result as JSON"),
            toggle("--all", job->all,
                   "Count motifs in all rows, not in a sample of a million,\nand look for faults in larger samples"),
            text("--svg", "FILE", job->svg, "Also draw heat maps of the squares of winning forks"),
            text("--html", "FILE", job->html, "Also write a report with charts, as one self-contained page"),
            toggle("--quick", job->quick, "Do not look for faults or motifs, and check only the first shard's checksum")
                .excluding("--all")
                .excluding("--svg")
                .excluding("--html")});
  info.on_use([job, &command] { command.run = [job](const Team&) { info_command(*job); }; });

  const Subcommand verify(app, "verify", "Check a dataset's structure and checksums, and recompute its features",
                          help::verify);
  verify.add(
      {dataset_argument(job->dataset), toggle("--all", job->all, "Recompute all rows, not a sample of a million")});
  verify.on_use([job, &command] { command.run = [job](const Team&) { verify_command(*job); }; });
}

void add_explain(CLI::App& app, Command& command) {
  using namespace option;
  const auto job = std::make_shared<ExplainOptions>();
  const Subcommand explain(app, "explain",
                           "Say in chess words which double attacks one position holds, and which of them win",
                           help::explain);
  explain.add({repeated("position", "", job->position, "A FEN, startpos or a dataset; then any moves, in SAN or UCI")
                   .required(),
               ranged<std::uint64_t>("--row", job->row, 0, any_number,
                                     "Which of the dataset's positions to explain, counted from 0"),
               toggle("--all", job->all, "Describe every tactical move, not just those that matter"),
               toggle("--json", job->json, "Print the result as JSON, with every tactical move"),
               text("--svg", "FILE", job->svg, "Also draw the board with arrows"),
               toggle("--flip", job->flip, "Show the board from Black's side")});
  explain.on_use([job, &command] { command.run = [job](const Team&) { explain_command(*job); }; });
}

void add_bench(CLI::App& app, Command& command) {
  using namespace option;
  const auto job = std::make_shared<BenchOptions>();
  const Subcommand bench(app, "bench", "Time the kernels, each stage and the whole job, or compare such results",
                         help::bench);
  bench.add(
      {repeated("input", "", job->inputs, "Positions in any format (default: the embedded sample)"),
       threads_option(job->threads), isa_option([job](Isa isa) { job->isa = isa; }),
       ranged<std::size_t>(
           "--rounds", job->rounds, 3, 1000,
           "How often to repeat each measurement (default: 3 to 10 times,\nfewer if the timings agree)"),
       ranged("--seconds", job->seconds, 0.0, 86400.0,
              "Start no new round after X seconds (default 12), but run at least three")
           .excluding("--rounds"),
       alone_option(job->alone), toggle("--json", job->json, "Print the result as JSON"),
       toggle("--compare", job->compare, "Read the inputs as saved results of --json, and compare each with the first")
           .excluding("--threads")
           .excluding("--isa")
           .excluding("--rounds")
           .excluding("--seconds"),
       ranged("--fail-above", job->fail_above, 0.0, 1e6,
              "Exit with status 1 if a figure is slower by more than X percent,\nand by more than its noise")
           .needing("--compare")});
  bench.on_use([job, &command] {
    command = {[job](const Team& team) { bench_command(*job, team); }, !job->compare && !job->alone};
  });
}

Words command_names(const CLI::App& app) {
  Words names;
  for (const CLI::App* const command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  return names;
}

[[noreturn]] void refuse_command(const std::string& word, const CLI::App& app) {
  const std::string suggestion = suggestion_for(word, command_names(app));
  throw UsageError(fmt::format(
      "there is no command {}{}", excerpt(word),
      suggestion.empty() ? fmt::format("; choose from {}", fmt::join(command_names(app), ", ")) : suggestion));
}

void add_help(CLI::App& app, Command& command) {
  const auto topic = std::make_shared<std::string>();
  const Subcommand help(app, "help", "List the commands, or show the options of one", "");
  help.add({option::text("command", "", *topic, "The command whose options to show")});
  help.on_use([&app, topic, &command] {
    if (!topic->empty() && !std::ranges::contains(command_names(app), *topic)) refuse_command(*topic, app);
    const std::string text = topic->empty()
                                 ? app.get_formatter()->make_help(&app, "forkscan", CLI::AppFormatMode::Normal)
                                 : app.get_subcommand(*topic)->help("forkscan");
    command.run = [text](const Team&) { std::fputs(text.c_str(), stdout); };
  });
}

// A word that is not known is the likeliest cause of any other complaint, so it goes first.
[[noreturn]] void refuse_arguments(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  const std::string see_help = fmt::format("see forkscan {}--help", &used == &app ? "" : used.get_name() + ' ');
  for (std::string word : app.remaining(true)) {
    unshield(word);
    if (&used == &app && !word.starts_with('-')) refuse_command(word, app);
    if (!word.starts_with('-') || is_one_of(word, {"-", "--"})) continue;
    word.resize(std::min(word.find('='), word.size()));
    Words known;
    for (const CLI::Option* const option : used.get_options())
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    if (std::ranges::contains(known, word)) throw UsageError(fmt::format("{} goes after {}", word, used.get_name()));
    throw UsageError(fmt::format("there is no option {} ({}){}", excerpt(word), see_help, suggestion_for(word, known)));
  }
  if (const CLI::Option* const format = used.get_option_no_throw("--to"))
    for (const std::string& given : format->results())
      if (is_one_of(folded(given), {"parquet", "csv", "arrow"}))
        throw UsageError(fmt::format("export writes no tables; {}", table_advice));
  throw UsageError(fmt::format("{}; {}", error.what(), see_help));
}

void lay_out_help(auto& formatter) {
  formatter.column_width(34);
  // Newer versions of CLI11 would wrap the examples, and break lines that are short enough.
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_footer_formatting(false);
    formatter.long_option_alignment_ratio(0.18F);
    formatter.right_column_width(86);
  }
}

}  // namespace

Command parse_arguments(int count, char** arguments) {
  Command command;
  CLI::App app("forkscan finds chess double attacks, and writes them as training features.", "forkscan");
  app.set_version_flag("--version", "forkscan " FORKSCAN_VERSION);
  lay_out_help(*app.get_formatter());
  app.require_subcommand(0, 1)->footer(std::string(help::overview));
  for (const auto add : {add_extract, add_export, add_head, add_inspections, add_explain, add_bench, add_help})
    add(app, command);
  try {
    app.parse(shielded(std::span(arguments, count).subspan(1)));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {[](const Team&) {}};
  } catch (const CLI::ParseError& error) {
    refuse_arguments(app, error);
  }
  if (command.run) return command;
  std::fputs(app.help().c_str(), stderr);
  throw UsageError("name a subcommand");
}

}  // namespace forkscan
