// Lichess's evaluations: for each position its searches, and for each search its lines.
#include <cmath>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/labels/label_reader.hpp"
#include "formats/table/json_records.hpp"

namespace forkscan {
namespace {

template <class Value, class Object>
Value json_member(const Object& object, std::string_view key) {
  Value value{};
  if (object[key].get(value) != simdjson::SUCCESS) reject("a JSON member is missing or of the wrong type", key);
  return value;
}

// The first line of the deepest search, if there is any.
std::optional<simdjson::dom::element> best_line(JsonObject record) {
  std::optional<simdjson::dom::element> best;
  // Lichess's API gives one search, without a list round it.
  if (simdjson::dom::array lines; record["pvs"].get(lines) == simdjson::SUCCESS)
    return lines.begin() == lines.end() ? best : *lines.begin();
  double best_depth = 0;
  for (const simdjson::dom::element search : json_member<simdjson::dom::array>(record, "evals")) {
    const auto lines = json_member<simdjson::dom::array>(search, "pvs");
    const auto depth = json_member<double>(search, "depth");
    if (lines.begin() == lines.end() || (best && depth <= best_depth)) continue;
    best = *lines.begin();
    best_depth = depth;
  }
  return best;
}

bool is_empty_list(simdjson::simdjson_result<simdjson::dom::element> value) {
  return value.at(0).error() == simdjson::INDEX_OUT_OF_BOUNDS;
}

std::optional<JsonLayout> layout_of_evals(std::string_view head) {
  return JsonLayout::find(head, [&](const JsonLayout& layout) {
    bool fits = false;
    layout.sample(head, 20, [&](JsonObject record) {
      fits |= record["fen"].is_string() &&
              (record["evals"].at(0)["pvs"].is_array() || is_empty_list(record["evals"]) || record["pvs"].is_array());
    });
    return fits;
  });
}

class LichessEvalReader final : public JsonReader {
 public:
  explicit LichessEvalReader(const Head& head)
      : JsonReader(layout_of_evals(head.bytes).value_or(JsonLayout())), convention_(head.convention) {}

 private:
  void parse(const Slice& slice, ParsedRows& out) const override {
    for_each_object(slice, out, [&](JsonObject record, std::size_t place) { read(record, out.add_row(place), out); });
  }

  void read(JsonObject record, Row& row, ParsedRows& out) const {
    row.has_ply = read_fen(json_member<std::string_view>(record, "fen"), row.position);
    const std::optional<simdjson::dom::element> best = best_line(record);
    if (!best) return;
    const auto mate = (*best)["mate"];
    const bool is_mate = mate.error() == simdjson::SUCCESS && !mate.is_null();
    if (double value = 0;
        (*best)[is_mate ? "mate" : "cp"].get(value) == simdjson::SUCCESS && value == std::floor(value))
      row.score = mover_score({is_mate ? Evaluation::Kind::mate : Evaluation::Kind::points, value < 0, std::abs(value)},
                              convention_, 1, row.position, out.tally);
    else out.note_unreadable_label("unreadable score, stored as no score", simdjson::minify(*best), row.offset);
    auto moves = json_member<std::string_view>(*best, (*best)["moves"].is_string() ? "moves" : "line");
    if (const std::string_view first = take_word(moves); !first.empty()) row.move = parse_move(row.position, first);
  }

  Convention convention_;
};

bool is_lichess_evals(const Head& head) { return layout_of_evals(head.bytes).has_value(); }

}  // namespace

extern const Format lichess_evals_format{"lichess-evals", "lichess-evals", Format::text | Format::moves,
                                         is_lichess_evals, make_reader<LichessEvalReader>};

}  // namespace forkscan
