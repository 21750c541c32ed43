// Counts the kernels' instructions, and compares their rate with the core's best. For x86-64.
//
//   instructions POSITIONS.fen
//
// Virtual machines seldom have performance counters, so this steps through a sample under the CPU's trap flag.
#include <fmt/format.h>
#include <x86intrin.h>

#include <csignal>
#include <ranges>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "run/measure.hpp"

namespace forkscan {
namespace {

struct Counts {
  std::uint64_t all = 0, vector_operations = 0;
};

Counts counts;

// Whether a VEX or EVEX instruction computes something, and is no mere load, store or copy.
bool is_vector_operation(const std::uint8_t* code) {
  const int prefix_size = code[0] == 0xC5 ? 2 : code[0] == 0xC4 ? 3 : code[0] == 0x62 ? 4 : 0;
  if (prefix_size == 0) return false;
  const int map = prefix_size == 2 ? 1 : code[1] & 3, opcode = code[prefix_size];
  if (map != 1) return prefix_size == 4 || opcode < 0xF0;  // From there on lie BMI's, which are scalar.
  const bool moves = opcode == 0x6F || opcode == 0x7F || (opcode & ~1) == 0x10 || (opcode & ~1) == 0x28;
  return !moves || (prefix_size == 4 && (code[3] & 7) != 0);  // A move under a mask is a blend.
}

void count_step(int /*signal*/, siginfo_t* info, void* /*context*/) {
  ++counts.all;
  counts.vector_operations += is_vector_operation(static_cast<const std::uint8_t*>(info->si_addr)) ? 1 : 0;
}

[[gnu::noinline]] void set_trap_flag(bool on) { __writeeflags((__readeflags() & ~0x100ULL) | (on ? 0x100 : 0)); }

template <class Work>
double best_nanoseconds(int rounds, Work work) {
  double best = 1e18;
  for (int round = 0; round < rounds; ++round) {
    const double start = thread_seconds();
    work();
    best = std::min(best, 1e9 * (thread_seconds() - start));
  }
  return best;
}

// For each of a long run of ANDs that do not wait for each other.
double nanoseconds_per_and(Isa isa) {
  constexpr int turns = 20'000;
  const auto run = [isa] {
    for (int turn = 0; turn < turns; ++turn) {
      if (isa == Isa::avx512) asm volatile(".rept 100\n vpandq %%zmm1, %%zmm2, %%zmm0\n .endr" ::: "xmm0");
      if (isa == Isa::avx2) asm volatile(".rept 100\n vpand %%ymm1, %%ymm2, %%ymm0\n .endr" ::: "xmm0");
    }
    asm volatile("vzeroupper");
  };
  return best_nanoseconds(2000, run) / turns / 100;
}

// Runs of sixteen neighbours, from all over the input.
Batch sample_of(const std::vector<Board>& boards) {
  constexpr std::size_t runs = 32, run = 16;
  if (boards.size() < runs * run) throw Failure(fmt::format("the input needs {} positions", runs * run));
  Batch sample;
  for (std::size_t at = 0; at < runs * run; ++at)
    sample.push_back(boards[boards.size() / runs * (at / run) + at % run]);
  return sample;
}

void print_table(const char* path) {
  std::vector<Board> boards;
  const SourceList inputs = find_sources({path}, {});
  for_each_slice(inputs, [&](const ParsedRows& parsed) {
    for (const Row& row : parsed.rows) boards.push_back(row.position);
  });
  const Batch sample = sample_of(boards);
  const auto size = static_cast<double>(sample.size());

  struct sigaction on_step{};
  on_step.sa_sigaction = count_step;
  on_step.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &on_step, nullptr);

  fmt::print("| Kernel | Instructions | Vector operations | ns | Of the peak rate |\n|---|--:|--:|--:|--:|\n");
  for (const Isa isa : supported_isas()) {
    if (isa != Isa::avx2 && isa != Isa::avx512) continue;
    const double peak = nanoseconds_per_and(isa);
    const KernelTimes times = time_kernels(inputs, isa, 5);
    for (const auto& [job, seconds] : std::views::zip(kernel_jobs, times.seconds)) {
      if (job.prove) continue;  // Its cost differs too much between boards for so small a sample.
      const Request request = job.request(isa);
      Results results;
      evaluate(sample, request, results);  // So that the counted call allocates nothing.
      counts = {};
      set_trap_flag(true);
      evaluate(sample, request, results);
      set_trap_flag(false);
      const double operations = static_cast<double>(counts.vector_operations) / size;
      const double time = 1e9 * seconds / static_cast<double>(times.positions);
      fmt::print("| {}, {} | {:.0f} | {:.0f} | {:.0f} | {:.0f}% |\n", job.name, name(isa),
                 static_cast<double>(counts.all) / size, operations, time, 100 * operations * peak / time);
    }
    say(fmt::format("{}: at best {:.1f} ANDs a ns", name(isa), 1 / peak));
  }
}

}  // namespace
}  // namespace forkscan

int main(int count, char** arguments) {
  try {
    if (count != 2) throw forkscan::UsageError("usage: instructions POSITIONS.fen");
    forkscan::print_table(arguments[1]);
    return 0;
  } catch (const std::exception& error) {
    forkscan::say(error.what());
    return 1;
  }
}
