// The rounds of `forkscan bench`. Each round times everything once, so a slow spell of the machine hits all figures.
#pragma once

#include "cli/bench/input.hpp"
#include "cli/bench/spread.hpp"

namespace forkscan {

// Each vector of times here has an entry for each round.
struct IsaRounds {
  Isa isa;
  std::vector<KernelTimes> kernels;
  std::vector<JobTimes> jobs;  // On one thread.

  // In CPU nanoseconds a position.
  [[nodiscard]] ByRound kernel_ns(std::size_t kernel) const;
  [[nodiscard]] ByRound stage_ns(Stage stage) const;
  [[nodiscard]] ByRound job_ns() const;
};

// The whole job at one number of threads.
struct JobRounds {
  int threads;
  std::vector<JobTimes> jobs;

  // In positions for each second of wall time.
  [[nodiscard]] ByRound rates() const;
};

class BenchRounds {
 public:
  // `isas` ends with the chosen one. `input` must outlive this.
  BenchRounds(const BenchInput& input, const std::vector<Isa>& isas, int threads);

  // One more round of the kernels and the job for each ISA, and of the job at each number of threads.
  void measure_node();
  // One more round of the job on all threads, for every rank to call at the same time.
  void measure_rank();
  // Whether to stop, after `seconds` of a budget of `most_seconds`.
  [[nodiscard]] bool are_enough(double seconds, double most_seconds) const;

  [[nodiscard]] std::size_t count() const { return chosen().jobs.size(); }
  [[nodiscard]] const std::vector<IsaRounds>& isas() const { return isas_; }
  [[nodiscard]] const IsaRounds& chosen() const { return isas_.back(); }
  [[nodiscard]] const std::vector<JobRounds>& scaling() const { return scaling_; }
  [[nodiscard]] const JobRounds& rank() const { return rank_; }

 private:
  [[nodiscard]] JobTimes run_job(Isa isa, int threads, std::uint64_t positions_per_thread) const;
  [[nodiscard]] double widest_spread() const;

  const BenchInput& input_;
  std::vector<IsaRounds> isas_;
  std::vector<KernelSampler> samplers_;  // For each ISA but the chosen one.
  std::vector<JobRounds> scaling_;
  JobRounds rank_;
};

}  // namespace forkscan
