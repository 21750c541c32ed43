#pragma once

#include <nlohmann/json.hpp>

#include "base/origin.hpp"
#include "base/tally.hpp"

namespace forkscan {

using Json = nlohmann::ordered_json;

// In ASCII, whatever bytes the strings hold, and so safe on a terminal.
std::string json_text(const Json& json, int indent = -1);

// For the JSON that forkscan writes, whose numbers are all counts but for a "score_scale" and those in a "recipe". The
// library would cast any other number to a count. Here it becomes null, which no conversion takes.
Json parse_counts(std::string_view text, bool throws = true);

// A path that is no UTF-8 is a list of its bytes, so that it comes back as it was.
Json path_to_json(const std::string& path);
std::string path_from_json(const Json& json);

void to_json(Json& json, const Tally& tally);
void from_json(const Json& json, Tally& tally);
void to_json(Json& json, const Origin& origin);
void from_json(const Json& json, Origin& origin);

}  // namespace forkscan
