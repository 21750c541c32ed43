#include "run/measure.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <random>
#include <ranges>
#include <utility>

#include "base/checksums.hpp"
#include "base/clock.hpp"
#include "base/staged_file.hpp"

namespace forkscan {
namespace {

// Bounds the memory, and is still far more than the caches hold.
constexpr std::size_t batches_in_slab = 256;

using Slab = std::vector<Batch>;

void for_each_slab(const SourceList& inputs, const std::function<void(const Slab&)>& take) {
  Slab slab(1);
  for_each_slice(inputs, [&](const ParsedRows& parsed) {
    for (const Row& row : parsed.rows) {
      if (slab.back().size() == bench_batch && slab.size() == batches_in_slab) take(std::exchange(slab, {}));
      if (slab.empty() || slab.back().size() == bench_batch) slab.emplace_back();
      slab.back().push_back(row.position);
    }
  });
  take(slab);
}

bool proves_all(const Request& request) { return request.prove && request.tactics == Level::all; }

// All but the proofs, which are summed while they are timed.
void sum_up_slab(const Slab& slab, Isa isa, KernelTimes& times) {
  const Request everything{true, Level::all, false, isa};
  Results results;
  for (const Batch& batch : slab) {
    evaluate(batch, everything, results);
    times.checksums.add(results, everything, batch.size());
    times.positions += batch.size();
  }
}

double time_batch(const Batch& batch, const Request& request, Results& results) {
  const double start = thread_seconds();
  evaluate(batch, request, results);
  return thread_seconds() - start;
}

void time_slab(const Slab& slab, Isa isa, int runs, KernelTimes& times) {
  Results results;
  for (std::size_t job = 0; job < kernel_jobs.size(); ++job) {
    const Request request = kernel_jobs[job].request(isa);
    const bool is_slow = proves_all(request);
    double best = std::numeric_limits<double>::max();
    for (int run = 0; run < (is_slow ? 1 : runs); ++run) {
      const double start = thread_seconds();
      for (const Batch& batch : slab) {
        evaluate(batch, request, results);
        if (is_slow) times.checksums.add_proofs(results);  // Under 1% of the time, and it spares a second pass.
      }
      best = std::min(best, thread_seconds() - start);
    }
    times.seconds[job] += best;
  }
  sum_up_slab(slab, isa, times);
}

}  // namespace

void Checksums::add(const Results& results, const Request& request, std::size_t rows) {
  for (std::size_t row = 0; request.planes && row < rows; ++row)
    for (std::uint64_t plane = 0; plane < plane_count; ++plane)
      for (const Color color : both_colors)
        planes += results.planes.at(row, color, Plane(plane)) * (2 * std::to_underlying(color) + 1) * (2 * plane + 1);
  for (const Tactic& tactic : results.tactics.values) {
    const std::uint64_t fields = std::to_underlying(tactic.color) | tactic.origin << 1 | tactic.square << 7 |
                                 std::to_underlying(tactic.piece) << 13 | unsigned{tactic.flags} << 16 |
                                 std::uint64_t{tactic.gain} << 32;
    tactics += (tactic.targets | 1) * fields + tactic.targets;
  }
}

void Checksums::add_proofs(const Results& results) {
  for (const auto& [tactic, payoff] : std::views::zip(results.tactics.values, results.payoffs.values)) {
    const std::uint64_t move = 1 | tactic.origin << 1 | tactic.square << 7 | std::to_underlying(tactic.piece) << 13;
    proof += (tactic.targets | 1) * move * (payoff + (tactic.has(flag::proven) ? 128 : 0));
  }
}

void for_each_slice(const SourceList& inputs, const std::function<void(ParsedRows&)>& take) {
  for (const Source& source : inputs.sources) for_each_slice(source, {}, take);
}

KernelTimes time_kernels(const SourceList& inputs, Isa isa, int runs) {
  KernelTimes times;
  for_each_slab(inputs, [&](const Slab& slab) { time_slab(slab, isa, runs, times); });
  return times;
}

KernelTimes KernelSampler::next() {
  const std::size_t call = calls_++;
  if (call == 0) {
    time_all();
    return first_;
  }
  // A share of just a few batches would be no fair sample.
  if (first_.positions < 4 * shares * bench_batch) return time_kernels(inputs_, isa_, 1);
  const KernelSeconds now = time_share(call % shares);
  const KernelSeconds& before = first_by_share_[call % shares];
  KernelTimes times = first_;
  for (std::size_t job = 0; job < kernel_jobs.size(); ++job)
    if (before[job] > 0) times.seconds[job] *= now[job] / before[job];
  return times;
}

void KernelSampler::time_all() {
  Results results;
  for_each_slab(inputs_, [&](const Slab& slab) {
    for (std::size_t job = 0; job < kernel_jobs.size(); ++job) {
      const Request request = kernel_jobs[job].request(isa_);
      evaluate(slab.front(), request, results);  // Untimed, as the first batch pays for allocating the results.
      for (std::size_t at = 0; at < slab.size(); ++at) {
        const double seconds = time_batch(slab[at], request, results);
        first_.seconds[job] += seconds;
        first_by_share_[at % shares][job] += seconds;
        if (proves_all(request)) first_.checksums.add_proofs(results);
      }
    }
    sum_up_slab(slab, isa_, first_);
  });
}

KernelSampler::KernelSeconds KernelSampler::time_share(std::size_t share) const {
  KernelSeconds seconds{};
  Results results;
  for_each_slab(inputs_, [&](const Slab& slab) {
    for (std::size_t job = 0; job < kernel_jobs.size(); ++job) {
      const Request request = kernel_jobs[job].request(isa_);
      evaluate(slab.front(), request, results);  // Untimed, as in time_all().
      for (const Batch& batch : slab | std::views::drop(share) | std::views::stride(shares))
        seconds[job] += time_batch(batch, request, results);
    }
  });
  return seconds;
}

JobTimes time_job(const SourceList& inputs, std::size_t repeats, Isa isa, int threads, bool compress) {
  JobTimes times;
  FlowPlan plan{.feed = {.inputs = inputs, .isa = isa, .threads = threads},
                .header = {.compressed = compress},
                .times_stages = true};
  for (std::size_t at = 0; at < repeats * inputs.sources.size(); ++at)
    plan.feed.assignments.push_back({at % inputs.sources.size(), {}});
  plan.path_of = [](std::size_t) {
    return system_temporary_folder() / fmt::format("forkscan-bench-{}-{:x}.h5", getpid(), std::random_device()());
  };
  const double start = process_seconds(), wall_start = wall_seconds();
  double checksum_seconds = 0;
  // The file is never published, and so is removed.
  plan.end_file = [&](FileWriter& writer, const Ending& ending) {
    const fs::path& path = writer.finish(ending.header);
    times = {ending.header.rows, fs::file_size(path), process_seconds() - start, wall_seconds() - wall_start, {}, {}};
    const double job_ended = thread_seconds();
    times.checksum = file_checksum(path);
    checksum_seconds = thread_seconds() - job_ended;
  };
  times.stages = run_flow(plan);
  times.stages[std::to_underlying(Stage::write)] -= checksum_seconds;  // `extract` does not read its file again.
  return times;
}

}  // namespace forkscan
