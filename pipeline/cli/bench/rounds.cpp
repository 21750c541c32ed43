#include "cli/bench/rounds.hpp"

#include <ranges>
#include <utility>

namespace forkscan {
namespace {

// A whole job is timed on at least so many positions for each thread.
constexpr std::uint64_t job_positions = 400'000;
// The ISAs that were not chosen are the slow ones, so after the first round their jobs are shorter.
constexpr std::uint64_t short_job_positions = 100'000;

// Fewer rounds than the least tell nothing of the spread. A narrow spread is known sooner than a wide one.
constexpr std::size_t least_rounds = 3, rounds_for_narrow_spread = 5, rounds_for_any_spread = 10;
constexpr double narrow_spread = 0.05;

template <class Times, class Seconds>
ByRound ns_by_round(const std::vector<Times>& rounds, Seconds seconds_of) {
  ByRound figures;
  for (const Times& times : rounds) figures.push_back(1e9 * seconds_of(times) / static_cast<double>(times.positions));
  return figures;
}

}  // namespace

ByRound IsaRounds::kernel_ns(std::size_t kernel) const {
  return ns_by_round(kernels, [&](const KernelTimes& times) { return times.seconds[kernel]; });
}

ByRound IsaRounds::stage_ns(Stage stage) const {
  return ns_by_round(jobs, [&](const JobTimes& job) { return job.stages[std::to_underlying(stage)]; });
}

ByRound IsaRounds::job_ns() const {
  return ns_by_round(jobs, [](const JobTimes& job) { return job.seconds; });
}

ByRound JobRounds::rates() const {
  ByRound figures;
  for (const JobTimes& job : jobs) figures.push_back(std::round(static_cast<double>(job.positions) / job.wall_seconds));
  return figures;
}

BenchRounds::BenchRounds(const BenchInput& input, const std::vector<Isa>& isas, int threads)
    : input_(input), rank_{threads} {
  for (const Isa isa : isas) {
    isas_.push_back({isa});
    if (isa != isas.back()) samplers_.emplace_back(input.sources(), isa);
  }
  for (int doubled = 1; doubled < 2 * threads; doubled *= 2) scaling_.push_back({std::min(doubled, threads)});
}

void BenchRounds::measure_node() {
  for (auto&& [sampler, other] : std::views::zip(samplers_, isas_)) {
    other.kernels.push_back(sampler.next());
    // The first job is as long as the chosen ISA's, so that their files can be compared.
    other.jobs.push_back(run_job(other.isa, 1, other.jobs.empty() ? job_positions : short_job_positions));
  }
  IsaRounds& main = isas_.back();
  main.kernels.push_back(time_kernels(input_.sources(), main.isa, 2));  // The first pass warms the caches.
  for (JobRounds& point : scaling_) point.jobs.push_back(run_job(main.isa, point.threads, job_positions));
  main.jobs.push_back(scaling_.front().jobs.back());
}

void BenchRounds::measure_rank() { rank_.jobs.push_back(run_job(chosen().isa, rank_.threads, job_positions)); }

bool BenchRounds::are_enough(double seconds, double most_seconds) const {
  if (count() < least_rounds) return false;
  if (seconds >= most_seconds || count() >= rounds_for_any_spread) return true;
  return count() >= rounds_for_narrow_spread && widest_spread() <= narrow_spread;
}

JobTimes BenchRounds::run_job(Isa isa, int threads, std::uint64_t positions_per_thread) const {
  const std::uint64_t needed = (positions_per_thread * threads + input_.positions() - 1) / input_.positions();
  // Each pass has its own cost, so a tiny input is not repeated without end.
  return time_job(input_.sources(), std::min(needed, std::uint64_t{100} * threads), isa, threads);
}

// Single stages are left out: some take so little time that they never settle.
double BenchRounds::widest_spread() const {
  double widest = spread_of_times(chosen().job_ns());
  for (std::size_t kernel = 0; kernel < kernel_jobs.size(); ++kernel)
    widest = std::max(widest, spread_of_times(chosen().kernel_ns(kernel)));
  for (const JobRounds& point : scaling_) widest = std::max(widest, spread_of_rates(point.rates()));
  return widest;
}

}  // namespace forkscan
