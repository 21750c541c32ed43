#include "base/json.hpp"

#include <ranges>

#include "base/text.hpp"

namespace forkscan {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

Json parse_counts(std::string_view text, bool throws) {
  Json whole = Json::parse(text, nullptr, throws);
  for (std::vector<Json*> unseen{&whole}; !unseen.empty();) {
    Json& json = *unseen.back();
    unseen.pop_back();
    if (json.is_number() && !json.is_number_unsigned()) json = nullptr;
    if (!json.is_structured()) continue;
    for (auto member = json.begin(); member != json.end(); ++member)
      if (json.is_array() || !is_one_of(member.key(), {"recipe", "score_scale"})) unseen.push_back(&*member);
  }
  return whole;
}

Json path_to_json(const std::string& path) {
  return is_utf8(path) ? Json(path) : Json(std::ranges::to<std::vector<unsigned char>>(path));
}

std::string path_from_json(const Json& json) {
  if (json.is_string()) return json;
  return std::ranges::to<std::string>(json.get<std::vector<unsigned char>>());
}

void to_json(Json& json, const Tally& tally) {
  json = {{"read", tally.read},
          {"skipped", tally.skipped},
          {"dropped", tally.dropped},
          {"notes", tally.notes},
          {"labelled", tally.labelled}};
}

void from_json(const Json& json, Tally& tally) {
  tally = {json.at("read"), json.at("skipped"), json.at("dropped"), json.at("notes"), json.value("labelled", Counts())};
}

void to_json(Json& json, const Origin& origin) {
  json = {{"path", path_to_json(origin.path)}, {"format", origin.format},         {"score_unit", origin.score_unit},
          {"score_scale", origin.score_scale}, {"convention", origin.convention}, {"has_plies", origin.has_plies},
          {"has_moves", origin.has_moves},     {"has_games", origin.has_games}};
}

void from_json(const Json& json, Origin& origin) {
  origin = {.path = path_from_json(json.at("path")),
            .format = json.at("format"),
            .score_unit = json.at("score_unit"),
            .score_scale = json.at("score_scale"),
            .has_plies = json.at("has_plies"),
            .has_moves = json.at("has_moves"),
            .has_games = json.at("has_games"),
            .convention = json.at("convention")};
}

}  // namespace forkscan
