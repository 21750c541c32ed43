// Google Benchmark for the kernels, the parsers and the encoders, beside the scalar baseline.
//
//   stages POSITIONS.fen [FILE to time the reader on]... [Google Benchmark's options]
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <tbb/global_control.h>

#include "base/text.hpp"
#include "baseline.hpp"
#include "dispatch.hpp"
#include "encode/feature_sets.hpp"
#include "run/measure.hpp"

namespace forkscan {
namespace {

// `pass` goes over all the positions once.
template <class Pass>
void add_benchmark(const std::string& name, std::size_t positions, Pass pass) {
  benchmark::RegisterBenchmark(name.c_str(), [positions, pass = std::move(pass)](benchmark::State& state) mutable {
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(positions))) pass();
  });
}

// A baseline that gave other results would prove nothing.
void require_same_results(const std::vector<Board>& boards, const std::vector<Batch>& batches) {
  Results results;
  baseline::BothPlanes planes;
  std::array<Tactic, max_tactics> listed;
  const Board* board = boards.data();
  for (const Batch& batch : batches) {
    evaluate(batch, {.planes = true, .tactics = Level::all}, results);
    for (std::size_t row = 0; row < batch.size(); ++row, ++board) {
      baseline::find_planes(*board, planes);
      bool same = std::ranges::is_permutation(baseline::find_tactics(*board, listed), results.tactics[row]);
      for (std::size_t plane = 0; plane < 2 * plane_count; ++plane)
        same = same && planes[plane % 2][plane / 2] == results.planes.at(row, Color(plane % 2), Plane(plane / 2));
      if (!same)
        throw Failure(fmt::format("the baseline and the kernels differ on position {}", board - boards.data()));
    }
  }
}

void add_evaluators(const std::vector<Board>& boards, const std::vector<Batch>& batches) {
  add_benchmark("baseline/planes", boards.size(), [&boards] {
    baseline::BothPlanes planes;
    for (const Board& board : boards) baseline::find_planes(board, planes);
  });
  add_benchmark("baseline/tactics_all", boards.size(), [&boards] {
    std::array<Tactic, max_tactics> listed;
    for (const Board& board : boards) baseline::find_tactics(board, listed);
  });
  for (const Isa isa : supported_isas())
    for (const KernelJob& job : kernel_jobs)
      add_benchmark(fmt::format("{}/{}", name(isa), job.name), boards.size(),
                    [&batches, &job, isa, results = Results()]() mutable {
                      for (const Batch& batch : batches) evaluate(batch, job.request(isa), results);
                    });
  for (const FeatureSet& set : feature_sets())
    if (set.encode != nullptr)
      add_benchmark(fmt::format("encode/{}", set.name), boards.size(), [&boards, &set] {
        std::vector<Feature> active(set.most_active);
        for (const Board& board : boards) set.encode(board, active.data());
      });
}

// The calls of engine.hpp, which take one position at a time.
void add_single_calls(const std::vector<Board>& boards, Isa isa) {
  const internal::Kernels& kernels = internal::kernels_for(isa);
  const auto add = [&](std::string_view call, auto find) {
    add_benchmark(fmt::format("one/{}/{}", name(isa), call), boards.size(), [&boards, find]() mutable {
      for (const Board& board : boards) find(board);
    });
  };
  std::array<Tactic, max_tactics> tactics{};
  std::array<Views<std::uint16_t>, max_fork_indices> indices{};
  add("winning_moves",
      [&kernels, tactics](const Board& board) mutable { internal::find_winning_moves(kernels, board, tactics); });
  add("tactics_winning", [&kernels, tactics](const Board& board) mutable {
    internal::find_tactics(kernels, board, Level::winning, tactics);
  });
  add("tactics_all",
      [&kernels, tactics](const Board& board) mutable { internal::find_tactics(kernels, board, Level::all, tactics); });
  add("fork_indices",
      [&kernels, indices](const Board& board) mutable { internal::find_fork_indices(kernels, board, indices); });
}

void add_reader(const fs::path& path) {
  const auto bytes = std::make_shared<std::string>(read_file(path));
  const auto inputs = std::make_shared<SourceList>(memory_source(path, *bytes));
  std::size_t positions = 0;
  for_each_slice(*inputs, [&](const ParsedRows& parsed) { positions += parsed.rows.size(); });
  add_benchmark("read/" + inputs->origins[0].format, positions,
                [bytes, inputs] { for_each_slice(*inputs, [](const ParsedRows&) {}); });
}

void run_stages(std::span<char*> paths) {
  if (paths.empty()) throw UsageError("usage: stages POSITIONS.fen [FILE]... [--benchmark_filter=...]");
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  std::vector<Board> boards;
  std::vector<Batch> batches;
  for_each_slice(find_sources({paths[0]}, {}), [&](const ParsedRows& parsed) {
    for (const Row& row : parsed.rows) {
      if (boards.size() % bench_batch == 0) batches.emplace_back();
      batches.back().push_back(boards.emplace_back(row.position));
    }
  });
  baseline::prepare();
  require_same_results(boards, batches);
  add_evaluators(boards, batches);
  for (const Isa isa : supported_isas()) add_single_calls(boards, isa);
  for (const char* path : paths) add_reader(path);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace forkscan

int main(int count, char** arguments) {
  try {
    forkscan::keep_freed_memory();
    benchmark::Initialize(&count, arguments);
    forkscan::run_stages(std::span(arguments, count).subspan(1));
    return 0;
  } catch (const std::exception& error) {
    forkscan::say(error.what());
    return 1;
  }
}
