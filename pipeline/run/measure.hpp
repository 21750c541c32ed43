// The measurements behind `forkscan bench`. Times are CPU seconds unless they say otherwise.
#pragma once

#include "input/survey.hpp"
#include "run/flow.hpp"

namespace forkscan {

// The results of so many boards stay in the second-level cache.
inline constexpr std::size_t bench_batch = 1024;

struct KernelJob {
  std::string_view name;
  bool planes;
  Level tactics;
  bool forks = false, prove = false;

  [[nodiscard]] Request request(Isa isa) const { return {planes, tactics, forks, isa, prove}; }
};

inline constexpr std::array<KernelJob, 7> kernel_jobs{{{"planes", true, Level::none},
                                                       {"tactics_all", false, Level::all},
                                                       {"tactics_safe", false, Level::safe},
                                                       {"tactics_winning", false, Level::winning},
                                                       {"forks", false, Level::winning, true},
                                                       {"prove_winning", false, Level::winning, false, true},
                                                       {"prove_all", false, Level::all, false, true}}};

// Sums over all positions, in which every bit of the results counts and their order does not.
struct Checksums {
  std::uint64_t planes = 0, tactics = 0, proof = 0;

  void add(const Results& results, const Request& request, std::size_t rows);
  void add_proofs(const Results& results);
  friend bool operator==(const Checksums&, const Checksums&) = default;
};

struct KernelTimes {
  std::uint64_t positions = 0;
  std::array<double, kernel_jobs.size()> seconds{};
  Checksums checksums;
};

// Calls `take` with each slice's rows, in order, on this thread.
void for_each_slice(const SourceList& inputs, const std::function<void(ParsedRows&)>& take);

// On one thread; the best of `runs` passes, but for `prove_all`, which is slow and gets one.
KernelTimes time_kernels(const SourceList& inputs, Isa isa, int runs);

// Times the kernels again and again, where a whole pass each time would take too long.
class KernelSampler {
 public:
  // `inputs` must outlive this.
  KernelSampler(const SourceList& inputs, Isa isa) : inputs_(inputs), isa_(isa) {}

  // The first call times all batches. Each later one times another eighth of them, and scales the first call's times by
  // how much slower or faster that eighth has become.
  KernelTimes next();

 private:
  static constexpr std::size_t shares = 8;  // Batch n is in share n % shares, so a slow spell hits all shares alike.
  using KernelSeconds = std::array<double, kernel_jobs.size()>;

  void time_all();
  [[nodiscard]] KernelSeconds time_share(std::size_t share) const;

  const SourceList& inputs_;
  Isa isa_;
  std::size_t calls_ = 0;
  KernelTimes first_;
  std::array<KernelSeconds, shares> first_by_share_{};
};

struct JobTimes {
  std::uint64_t positions = 0, bytes = 0;
  double seconds = 0, wall_seconds = 0;
  StageSeconds stages{};
  std::string checksum;  // Of the file.
};

// The default `extract`, on the inputs `repeats` times over, into a temporary file.
JobTimes time_job(const SourceList& inputs, std::size_t repeats, Isa isa, int threads, bool compress = true);

}  // namespace forkscan
