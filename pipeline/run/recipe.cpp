#include "run/recipe.hpp"

#include <utility>

#include "input/datasets.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

// Returns the options that select and order the rows. Takes a copy, because an Option binds to a mutable variable.
Json record_row_options(ExtractOptions options) {
  Json json = Json::object();
  for (const OptionGroup& group : row_groups(options)) json.update(recorded_options(group.options));
  return json;
}

}  // namespace

std::string options_json(const ExtractOptions& options) {
  Json json = record_row_options(options);
  if (options.curation.earlier_shares > 0) json["earlier-shares"] = options.curation.earlier_shares;
  if (options.curation.earlier_splits > 0) json["earlier-splits"] = options.curation.earlier_splits;
  if (options.shuffling.earlier_shuffles > 0) json["earlier-shuffles"] = options.shuffling.earlier_shuffles;
  if (options.shuffling.shuffle) json["seed"] = options.curation.seed;
  return json_text(json);
}

void count_earlier_draws(const SourceList& inputs, ExtractOptions& options) {
  for (const Source& source : inputs.sources) {
    if (!source.is_dataset) continue;
    count_earlier_draws(source.options, options.curation);
    options.shuffling.earlier_shuffles = std::max(options.shuffling.earlier_shuffles, shuffles_behind(source.options));
  }
}

Json recipe_json(const ExtractOptions& options, const std::vector<Source>& sources) {
  // The binding fails to compile if Content gains a member that the recipe lacks.
  const auto& [features, tactics, planes, mate_threats, prove, metadata, tags] = options.content;
  Json json{{"program_version", FORKSCAN_VERSION},
            {"features", features},
            {"tactics", level_names[std::to_underlying(tactics)]},
            {"prove", prove},
            {"planes", planes},
            {"mate_threats", mate_threats},
            {"compression", options.compress ? "gzip" : "none"},
            {"metadata", metadata},
            {"tag", tags},
            {"shard_rows", options.shard_rows.value_or(default_shard_rows)},
            {"options", Json::parse(options_json(options))}};
  Json& inputs = json["inputs"] = Json::array();
  for (const Source& source : sources) {
    Json& input = inputs.emplace_back(Json::object());
    // As it will be read back.
    input["path"] = is_utf8(source.name) ? Json(source.name) : Json::parse(json_text(source.name));
    input["identity"] = source.identity;
  }
  return json;
}

}  // namespace forkscan
