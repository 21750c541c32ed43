// forkscan bench: measures in rounds, on every rank, and prints the result.
#include <fmt/format.h>

#include <ranges>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cli/bench/compare.hpp"
#include "cli/bench/compare_table.hpp"
#include "cli/bench/report.hpp"
#include "cli/bench/table.hpp"
#include "cli/bench/warnings.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "run/launcher.hpp"

namespace forkscan {
namespace {

std::vector<Isa> isas_to_time(const BenchOptions& options) {
  if (options.isa) return {*options.isa};
  return std::ranges::to<std::vector>(supported_isas());
}

void run_rounds(BenchRounds& rounds, const BenchOptions& options, const Team& team) {
  const double start = wall_seconds();
  const auto is_done = [&] {
    return options.rounds ? rounds.count() >= *options.rounds
                          : rounds.are_enough(wall_seconds() - start, options.seconds);
  };
  // The first rank decides for all when to stop.
  while (team.gather(team.rank() == 0 && is_done() ? "stop" : "go on").front() != "stop") {
    // It works alone while the others sleep, and so gives the rate that all should reach together.
    team.together([&] {
      if (team.rank() == 0) rounds.measure_node();
    });
    if (team.size() > 1) team.together([&] { rounds.measure_rank(); });
  }
}

void measure_and_show(const BenchOptions& options, const Team& team) {
  if (options.inputs.size() > 1)
    throw UsageError("bench times one input; to set saved results side by side, add --compare");
  if (options.threads != 1) warn_if_bound(team);
  std::optional<BenchInput> input;
  team.together([&] { input.emplace(options.inputs.empty() ? "" : options.inputs.front()); });
  BenchRounds rounds(input.value(), isas_to_time(options), options.threads > 0 ? options.threads : usable_cores());
  run_rounds(rounds, options, team);

  Json report, ranks = Json::array();
  team.together([&] {
    if (team.rank() == 0) report = node_report(input.value(), rounds);
  });
  if (team.size() > 1)
    for (const std::string& message : team.gather(json_text(rank_report(team.rank(), rounds))))
      ranks.push_back(Json::parse(message));
  if (team.rank() != 0) return;
  if (!ranks.empty()) report["cluster"] = cluster_report(ranks, report["scaling"].back());
  report["warnings"] = bench_warnings(report);

  if (options.json) std::puts(json_text(report, 2).c_str());
  else show_bench_table(report);
  std::fflush(stdout);  // So that the warnings come last in a log of both streams.
  // Processes that each measure alone share their launcher's log.
  const bool is_one_of_many = team.size() == 1 && Launcher::from_environment().ranks > 1;
  const std::string place = is_one_of_many ? report.at("host").get<std::string>() + ": " : "";
  for (const Json& warning : report["warnings"]) say("warning: " + place + warning.at("message").get<std::string>());
}

void compare_and_show(const BenchOptions& options) {
  if (options.inputs.size() < 2) throw UsageError("--compare needs two or more results of forkscan bench --json");
  std::vector<SavedResult> results;
  for (const std::string& path : options.inputs) results.push_back(read_saved_result(path));
  const Comparison comparison = compare_results(std::move(results), options.fail_above);
  if (options.json) std::puts(json_text(comparison_report(comparison), 2).c_str());
  else show_comparison(comparison);
  std::fflush(stdout);
  if (const std::optional<std::string> failure = failure_message(comparison)) throw Failure(*failure);
}

}  // namespace

void bench_command(const BenchOptions& options, const Team& team) {
  if (options.compare) compare_and_show(options);
  else measure_and_show(options, team);
}

}  // namespace forkscan
