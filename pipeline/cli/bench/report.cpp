#include "cli/bench/report.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "base/text.hpp"
#include "base/threads.hpp"

namespace forkscan {
namespace {

// A job is contended if it takes so many times the wall time that its CPU time explains.
constexpr double contended_delay = 1.3;

std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (line.starts_with("model name")) return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
  return "unknown CPU";
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string compiler_name() {
#ifdef __clang__
  return fmt::format("Clang {}.{}.{}", __clang_major__, __clang_minor__, __clang_patchlevel__);
#else
  return fmt::format("GCC {}.{}.{}", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
#endif
}

double to_a_tenth(double amount) { return std::round(10 * amount) / 10; }

std::size_t round_of_least(const ByRound& figures) { return std::ranges::min_element(figures) - figures.begin(); }

Json isa_report(const IsaRounds& rounds) {
  Json times, spreads, by_round;
  const auto add = [&](std::string_view name, ByRound figures, std::size_t reported_round) {
    const std::string key(name);
    std::ranges::transform(figures, figures.begin(), to_a_tenth);
    times[key] = figures[reported_round];
    spreads[key] = spread_of_times(figures);
    by_round[key] = figures;
  };
  for (std::size_t at = 0; at < kernel_jobs.size(); ++at)
    add(kernel_jobs[at].name, rounds.kernel_ns(at), round_of_least(rounds.kernel_ns(at)));
  // All stages come from one job, so that they add up to it.
  const std::size_t best_job = round_of_least(rounds.job_ns());
  for (std::size_t at = 0; at < stage_names.size(); ++at)
    if (Stage(at) != Stage::select) add(stage_names[at], rounds.stage_ns(Stage(at)), best_job);
  add("whole_job", rounds.job_ns(), best_job);

  const Checksums& sums = rounds.kernels.front().checksums;
  const JobTimes& job = rounds.jobs.front();
  return {{"isa", name(rounds.isa)},
          {"ns_per_position", times},
          {"spread", spreads},
          {"by_round", by_round},
          {"checksum",
           {{"planes", fmt::format("{:016x}", sums.planes)},
            {"tactics_all", fmt::format("{:016x}", sums.tactics)},
            {"prove_all", fmt::format("{:016x}", sums.proof)},
            {"whole_job", job.checksum}}},
          {"bytes_per_position", to_a_tenth(static_cast<double>(job.bytes) / static_cast<double>(job.positions))}};
}

// The wall time that a job needs if it gets all its cores. With many threads a serial stage sets the pace and leaves
// cores idle, which is no fault of the machine.
double needed_wall_seconds(const JobTimes& job, int threads) {
  double needed = job.seconds / threads;
  for (const Stage serial : {Stage::split, Stage::cut, Stage::write})
    needed = std::max(needed, job.stages[std::to_underlying(serial)]);
  // Opening the file and waking the threads is serial too, and takes much of a tiny job.
  constexpr double start_up_seconds = 0.01;
  return threads == 1 ? needed : needed + start_up_seconds;
}

// Only the best round is tested for contention, as it alone gives the rate.
Json rate_report(const JobRounds& rounds) {
  const ByRound rates = rounds.rates();
  const auto best = std::ranges::max_element(rates);
  const JobTimes& job = rounds.jobs[best - rates.begin()];
  return {{"threads", rounds.threads},
          {"positions_per_second", *best},
          {"spread", spread_of_rates(rates)},
          {"by_round", rates},
          {"wall_seconds", job.wall_seconds},
          {"cpu_seconds", job.seconds},
          {"contended", job.wall_seconds > contended_delay * needed_wall_seconds(job, rounds.threads)}};
}

// Adds to `together` how near its rate is to `copies` times that of `alone`, and the reasons not to trust that.
void add_efficiency(Json& together, const Json& alone, double copies) {
  const auto ratio = [&](double rate, double rate_alone) { return rate / rate_alone / copies; };
  ByRound efficiencies = together.at("by_round");
  std::ranges::transform(efficiencies, alone.at("by_round").get<ByRound>(), efficiencies.begin(), ratio);
  Json doubts = Json::array();
  if (together.at("contended") == true || alone.at("contended") == true) doubts.push_back("contention");
  if (together.at("spread") > noisy_spread || alone.at("spread") > noisy_spread) doubts.push_back("noise");
  const double efficiency = ratio(together.at("positions_per_second"), alone.at("positions_per_second"));
  together["efficiency"] = efficiency;
  together["efficiency_spread"] = spread_of_rates(efficiencies);
  together["efficiency_doubts"] = doubts;
}

Json scaling_report(const std::vector<JobRounds>& scaling) {
  const Json alone = rate_report(scaling.front());
  Json points = Json::array();
  for (const JobRounds& point : scaling) {
    points.push_back(rate_report(point));
    add_efficiency(points.back(), alone, point.threads);
  }
  return points;
}

}  // namespace

Json node_report(const BenchInput& input, const BenchRounds& rounds) {
  Json isas = Json::array();
  for (const IsaRounds& isa : rounds.isas()) isas.push_back(isa_report(isa));
  const Json& chosen = isas.back();
  for (const Json& other : isas)
    if (other["checksum"] != chosen["checksum"])
      throw Failure(fmt::format("{} and {} give different results on this machine", json_text(other["isa"]),
                                name(rounds.chosen().isa)));
  return {{"bench_version", 1},
          {"program_version", FORKSCAN_VERSION},
          {"compiler", compiler_name()},
          {"date", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))},
          {"host", host_name()},
          {"cpu", cpu_name()},
          {"cores", usable_cores()},
          {"input", input.name()},
          {"positions", input.positions()},
          {"isa", chosen["isa"]},
          {"threads", rounds.scaling().back().threads},
          {"rounds", rounds.count()},
          {"ns_per_position", chosen["ns_per_position"]},
          {"spread", chosen["spread"]},
          {"checksum", chosen["checksum"]},
          {"bytes_per_position", chosen["bytes_per_position"]},
          {"isas", isas},
          {"scaling", scaling_report(rounds.scaling())}};
}

Json rank_report(std::size_t rank, const BenchRounds& rounds) {
  Json report{{"rank", rank},
              {"host", host_name()},
              {"cpu", cpu_name()},
              {"cores", usable_cores()},
              {"isa", name(rounds.chosen().isa)}};
  report.update(rate_report(rounds.rank()));
  return report;
}

Json cluster_report(Json ranks, const Json& alone) {
  std::vector<double> rates;
  ByRound totals(alone.at("by_round").size());
  double sum = 0;
  bool contended = false;
  for (const Json& rank : ranks) {
    sum += rates.emplace_back(rank.at("positions_per_second"));
    std::ranges::transform(totals, rank.at("by_round").get<ByRound>(), totals.begin(), std::plus());
    contended = contended || rank.at("contended") == true;
  }
  std::ranges::sort(rates);
  const double median = rates[rates.size() / 2];
  for (Json& rank : ranks) rank["slow"] = rank.at("positions_per_second") < slow_share * median;
  Json cluster{{"ranks", ranks},
               {"positions_per_second", sum},
               {"spread", spread_of_rates(totals)},
               {"by_round", totals},
               {"contended", contended}};
  add_efficiency(cluster, alone, static_cast<double>(rates.size()));
  return cluster;
}

}  // namespace forkscan
