#include "shard/manifest.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "base/checksums.hpp"
#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/staged_file.hpp"
#include "base/text.hpp"

namespace forkscan {
namespace {

// In version 1 every shard lists all inputs. In version 2, which is written for more than few_inputs, a shard lists
// only the inputs of its own rows.
constexpr int manifest_version = 2;

// Of all that cannot be checked against the shards. The order of keys does not count.
std::string description_checksum(const Json& manifest) {
  std::string text;
  for (const char* key : {"counts", "files_without_plies", "sources"})
    text += nlohmann::json(manifest.at(key)).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  return text_checksum(text);
}

// Thousands of inputs mostly differ in their paths alone, so the rest is stored once for each kind.
Json sources_json(const std::vector<Origin>& origins) {
  Json kinds = Json::array(), paths = Json::array(), kind_of_path = Json::array();
  std::map<std::string, std::size_t> kind_numbers;
  for (const Origin& origin : origins) {
    Json kind = origin;
    paths.push_back(kind.at("path"));
    kind.erase("path");
    const auto [entry, is_new] = kind_numbers.emplace(json_text(kind), kinds.size());
    if (is_new) kinds.push_back(kind);
    kind_of_path.push_back(entry->second);
  }
  return {{"kinds", kinds}, {"paths", paths}, {"kind_of_path", kind_of_path}};
}

std::vector<Origin> origins_from(const Json& sources) {
  std::vector<Origin> origins;
  for (const Json& path : sources.at("paths")) {
    Json origin = sources.at("kinds").at(sources.at("kind_of_path").at(origins.size()).get<std::size_t>());
    origin["path"] = path;
    origins.push_back(origin);
  }
  return origins;
}

std::uint64_t rows_in(const std::vector<Shard>& shards) {
  std::uint64_t rows = 0;
  for (const Shard& shard : shards) rows += shard.rows;
  return rows;
}

[[noreturn]] void fail_on(const fs::path& path, std::string_view cause) {
  throw Failure(fmt::format("{}: {}", path.string(), cause));
}

}  // namespace

void to_json(Json& json, const Shard& shard) {
  json = {{"file", shard.file}, {"rows", shard.rows}, {"bytes", shard.bytes}, {"crc64", shard.checksum}};
}

void from_json(const Json& json, Shard& shard) {
  shard = {json.at("file"), json.at("rows"), json.at("bytes"), json.at("crc64")};
}

std::string shard_name(std::size_t part, std::size_t index, std::uint64_t generation) {
  return fmt::format("shard-{:05}-{:06}{}.h5", part, index, generation == 0 ? "" : fmt::format("-r{}", generation));
}

bool is_shard_name(std::string_view name) {
  const auto take_digits = [&](std::size_t least) { return take_while(name, is_digit).size() >= least; };
  return take(name, "shard-") && take_digits(5) && take(name, "-") && take_digits(6) &&
         (!take(name, "-r") || take_digits(1)) && name == ".h5";
}

std::vector<std::string> shard_files(const fs::path& folder) {
  std::vector<std::string> names = names_in_folder(folder);
  std::erase_if(names, std::not_fn(is_shard_name));
  return names;
}

bool is_dataset_folder(const fs::path& folder, const std::vector<std::string>& its_names) {
  return fs::exists(folder / unfinished_name / plan_name) || std::ranges::any_of(its_names, is_shard_name) ||
         (fs::is_regular_file(folder / manifest_name) &&
          read_file(folder / manifest_name).contains("\"forkscan-manifest\""));
}

void write_manifest(const fs::path& folder, const Manifest& manifest) {
  Json json{{"format", "forkscan-manifest"},
            {"format_version", manifest.origins.size() > few_inputs ? manifest_version : 1},
            {"rows", rows_in(manifest.shards)},
            {"recipe", manifest.recipe},
            {"generation", manifest.generation},
            {"counts", manifest.tally},
            {"files_without_plies", manifest.files_without_plies},
            {"shards", manifest.shards},
            {"sources", sources_json(manifest.origins)},
            {"sources_crc64", ""},
            {"inputs_taken_by_name", manifest.inputs_taken_by_name}};
  json["sources_crc64"] = description_checksum(json);
  // With many inputs, line breaks and indents would be a fifth of the text.
  write_file(folder / manifest_name, json_text(json, manifest.origins.size() > few_inputs ? -1 : 1) + '\n');
}

Manifest parse_manifest(const fs::path& folder) {
  const fs::path path = folder / manifest_name;
  const std::string text = read_file(path);
  if (nests_too_deep(text)) fail_on(path, "is damaged: it nests more than 1,000 deep");
  try {
    const Json json = parse_counts(text);
    if (json.at("format") != "forkscan-manifest") fail_on(path, "is not a forkscan manifest");
    if (const int version = json.at("format_version"); version > manifest_version)
      fail_on(path,
              fmt::format("has format version {}; this forkscan reads up to version {}", version, manifest_version));
    Manifest manifest{json.at("recipe"), json.at("generation"), json.at("shards"), json.at("files_without_plies"),
                      json.at("counts")};
    if (manifest.shards.empty() || json.at("rows") != rows_in(manifest.shards))
      fail_on(path, "is damaged: its shards do not add up to its rows");
    if (json.contains("sources") || json.contains("sources_crc64")) {
      if (json.at("sources_crc64") != description_checksum(json))
        fail_on(path, "is damaged: its sources and counts do not have their checksum");
      manifest.origins = origins_from(json.at("sources"));
    }
    manifest.inputs_taken_by_name = json.value("inputs_taken_by_name", false);
    return manifest;
  } catch (const Json::exception& error) {
    fail_on(path, fmt::format("is damaged: {}", error.what()));
  }
}

Manifest read_manifest(const fs::path& folder) {
  const bool unfinished = fs::exists(folder / unfinished_name / plan_name);
  if (!fs::exists(folder / manifest_name)) fail_on(folder, "has no manifest.json, so it is not a forkscan dataset");
  Manifest manifest = parse_manifest(folder);
  std::set<std::string> listed;
  for (const Shard& shard : manifest.shards) {
    const fs::path path = folder / shard.file;
    if (!is_shard_name(shard.file) || !listed.insert(shard.file).second)
      fail_on(folder / manifest_name, fmt::format("is damaged: it lists {}", excerpt(shard.file)));
    if (!fs::exists(path)) fail_on(path, "this shard is missing");
    if (const std::uint64_t size = fs::file_size(path); size != shard.bytes)
      fail_on(path, fmt::format("this shard is cut, altered or foreign: it has {} bytes, not {}", size, shard.bytes));
  }
  // While a replacement is being made, its shards lie here too.
  for (const std::string& name : shard_files(folder))
    if (!unfinished && !listed.contains(name))
      fail_on(folder / name, "this shard is foreign: the manifest does not list it");
  return manifest;
}

void require_checksum(const fs::path& folder, const Shard& shard) {
  if (file_checksum(folder / shard.file) != shard.checksum)
    fail_on(folder / shard.file, "this shard is altered or foreign: its checksum is not the manifest's");
}

}  // namespace forkscan
