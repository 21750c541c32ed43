// The list of a sharded dataset's files. A folder is a dataset once it has one.
#pragma once

#include <vector>

#include "base/file.hpp"
#include "base/json.hpp"

namespace forkscan {

inline constexpr const char* manifest_name = "manifest.json";
inline constexpr const char* unfinished_name = "unfinished";  // The folder for the state of a run.
inline constexpr const char* plan_name = "plan.json";         // In that.

struct Shard {
  std::string file;  // Its name in the folder.
  std::uint64_t rows = 0, bytes = 0;
  std::string checksum;
};

void to_json(Json& json, const Shard& shard);
void from_json(const Json& json, Shard& shard);

struct Manifest {
  Json recipe;                   // The options and the inputs' identities.
  std::uint64_t generation = 0;  // How often the folder has been replaced. It keeps old and new shards' names apart.
  std::vector<Shard> shards;     // In the order of their rows.
  std::vector<std::uint32_t> files_without_plies;
  Tally tally;
  std::vector<Origin> origins;        // Empty in one of the first release, each of whose shards lists them all.
  bool inputs_taken_by_name = false;  // See input/survey.hpp.
};

std::string shard_name(std::size_t part, std::size_t index, std::uint64_t generation);
bool is_shard_name(std::string_view name);
// Those names in `folder`.
std::vector<std::string> shard_files(const fs::path& folder);
// Complete or not.
bool is_dataset_folder(const fs::path& folder, const std::vector<std::string>& its_names);

void write_manifest(const fs::path& folder, const Manifest& manifest);
Manifest parse_manifest(const fs::path& folder);
// The same, but throws Failure if there is no manifest, or a shard is missing, of the wrong size, or not listed.
Manifest read_manifest(const fs::path& folder);
// Reads the whole shard, and throws Failure unless it is the one listed.
void require_checksum(const fs::path& folder, const Shard& shard);

}  // namespace forkscan
