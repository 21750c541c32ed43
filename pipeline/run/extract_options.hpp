// All that `extract` can be told.
#pragma once

#include "encode/columns.hpp"
#include "formats/read_options.hpp"
#include "select/curation.hpp"
#include "shuffle/shuffling.hpp"

namespace forkscan {

struct ExtractOptions {
  std::vector<std::string> inputs;
  std::string output;  // A folder if it is one, or ends in a slash.
  ReadOptions reading;
  Curation curation;
  Shuffling shuffling;
  std::optional<std::uint64_t> limit;  // On the rows, after the filters and the shuffle.
  Content content;
  bool drops_metadata = false;  // Else the content gains what the datasets among the inputs store.
  bool compress = true;
  Isa isa = best_isa();
  int threads = 0;  // 0 for all cores.
  bool strict = false, force = false, resume = false, quiet = false, alone = false;
  std::optional<std::pair<std::size_t, std::size_t>> shard;  // Part I of N.
  std::optional<std::uint64_t> shard_rows;
};

bool writes_folder(const ExtractOptions& options);

inline constexpr std::uint64_t default_shard_rows = std::uint64_t{1} << 23;

struct OptionGroup {
  std::string heading;
  Options options;
};

std::vector<OptionGroup> option_groups(ExtractOptions& job);
// These two are what `export` takes of them: those that decide the rows and their order, and those of any job that
// writes an output.
std::vector<OptionGroup> row_groups(ExtractOptions& job);
Options output_options(ExtractOptions& job, std::string placeholder, std::string output_help);

// Those that say whether metadata is kept, and which.
Options metadata_options(ExtractOptions& job);

Option threads_option(int& threads);
Option alone_option(bool& alone);
// Calls `take` for any choice but "auto".
Option isa_option(std::function<void(Isa)> take);

}  // namespace forkscan
