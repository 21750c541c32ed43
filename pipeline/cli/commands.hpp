// The subcommands, once their options are parsed. Results go to standard output, messages to standard error.
#pragma once

#include "run/export.hpp"
#include "run/extract.hpp"

namespace forkscan {

// How many rows `info` and `verify` recompute unless told to take all.
inline constexpr std::uint64_t sampled_rows = 1'000'000;

struct InspectOptions {
  std::string dataset, svg, html;
  bool json = false, all = false, quick = false;
};

struct ExplainOptions {
  std::vector<std::string> position;  // Several words, if it was typed without quotes.
  std::optional<std::uint64_t> row;
  std::string svg;
  bool json = false, all = false, flip = false;
};

struct BenchOptions {
  std::vector<std::string> inputs;  // At most one; or with `compare`, the saved results.
  std::optional<Isa> isa;
  int threads = 0;
  std::optional<std::size_t> rounds;
  double seconds = 12;  // After which no further round starts.
  bool json = false, compare = false, alone = false;
  std::optional<double> fail_above;  // In percent.
};

void extract_command(const ExtractOptions& options, const Team& team);
void export_command(const ExportOptions& options);
void head_command(const ExtractOptions& options);
void info_command(const InspectOptions& options);
void verify_command(const InspectOptions& options);
void explain_command(const ExplainOptions& options);
void bench_command(const BenchOptions& options, const Team& team);

}  // namespace forkscan
