// JSON objects as the records of a table, whose columns are their keys: positions with labels, puzzles or games.
#include <algorithm>
#include <deque>

#include "chess/fen.hpp"
#include "chess/spelling.hpp"
#include "formats/lines.hpp"
#include "formats/table/json_records.hpp"
#include "formats/table/table_rows.hpp"

namespace forkscan {
namespace {

using JsonValue = simdjson::dom::element;

// Puts JSON values into words, as a CSV file would have them.
class CellTexts {
 public:
  // Valid until clear(), and until the next record is parsed.
  std::string_view of(JsonValue value) {
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS) return value.is_null() ? "" : keep(words_for(value));
    return is_all_ascii(text) ? trim(text) : trim(keep(respelled(text)));
  }
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }
  void clear() { kept_.clear(); }

 private:
  // A list of moves gets spaces between them, and one of FENs line feeds. Lichess's [{"eval": 30}, {"mate": 1}] becomes
  // "30,#1,".
  std::string words_for(JsonValue value) {
    if (!value.is_array())
      return value.is_double() && !value.is_int64() ? fmt::format("{:#}", value.get_double().value_unsafe())
                                                    : simdjson::minify(value);
    std::string words;
    std::string_view first;
    const bool is_fen_list = value.at(0).get(first) == simdjson::SUCCESS && is_fen_cell(first);
    for (const JsonValue item : simdjson::dom::array(value)) {
      if (JsonValue score; item["eval"].get(score) == simdjson::SUCCESS) words += of(score);
      else if (item["mate"].get(score) == simdjson::SUCCESS) (words += '#') += of(score);
      else if (!item.is_object()) words += of(item);
      words += item.is_object() ? ',' : is_fen_list ? '\n' : ' ';
    }
    if (is_fen_list) words.pop_back();
    return words;
  }

  std::deque<std::string> kept_;
};

// Calls `visit(heading, value)` for each member. Those of an inner object get headings such as "white.rating".
template <class Visit>
void for_each_member(JsonObject object, const std::string& prefix, const Visit& visit) {
  for (const auto [key, value] : object) {
    if (JsonObject inner; value.get(inner) == simdjson::SUCCESS)
      for_each_member(inner, prefix + std::string(key) + '.', visit);
    else if (prefix.empty()) visit(key, value);
    else visit(prefix + std::string(key), value);
  }
}

// The first records, under all the headings that any of them has.
class JsonGrid : public Grid {
 public:
  JsonGrid(const JsonLayout& layout, std::string_view head) {
    constexpr std::size_t most_rows = 1000, most_columns = 1000;
    layout.sample(head, most_rows, [&](JsonObject object) {
      Cells& cells = rows.emplace_back();
      for_each_member(object, "", [&](std::string_view heading, JsonValue value) {
        const std::size_t column = std::ranges::find(header, heading) - header.begin();
        if (column == most_columns) return;
        if (column == header.size()) header.push_back(texts_.keep(std::string(heading)));
        cells.resize(std::max(cells.size(), column + 1));
        cells[column] = texts_.keep(std::string(texts_.of(value)));
      });
    });
    if (const ColumnPlace fen = fen_column(); fen && folded(header[*fen]).ends_with("fen"))
      key_prefix = header[*fen].substr(0, header[*fen].rfind('.') + 1);
  }

 private:
  CellTexts texts_;
};

std::optional<JsonLayout> layout_of_records(const Head& head) {
  return JsonLayout::find(head.bytes, [&](const JsonLayout& layout) {
    const JsonGrid grid(layout, head.bytes);
    const bool has_chosen = std::ranges::contains(grid.header, folded(head.options.game_column), folded);
    return !grid.rows.empty() &&
           (grid.fen_column() || (head.options.game_column.empty() ? find_games(grid, head).has_value() : has_chosen));
  });
}

class JsonTableReader final : public JsonReader {
 public:
  JsonTableReader(const JsonLayout& layout, JsonGrid grid, Head& head)
      : JsonReader(layout),
        keys_(grid.header.begin(), grid.header.end()),
        key_prefix_(grid.key_prefix),
        table_(columns_of(grid, head), grid, false, head) {}

 private:
  // Pads the grid's rows, as a key that is left out is an empty cell.
  TableColumns columns_of(JsonGrid& grid, Head& head) {
    TableColumns columns = find_columns(grid, grid.fen_column(), find_games(grid, head), head);
    late_keys_ = columns.expect_late_keys(head.options);
    for (Cells& cells : grid.rows) cells.resize(keys_.size() + late_keys_.size());
    return columns;
  }

  [[nodiscard]] std::size_t slice_size() const override { return table_.slice_size(); }
  [[nodiscard]] bool has_keys() const override { return table_.has_search_lines(); }

  [[nodiscard]] std::optional<std::string> key_of(std::string_view record) const override {
    ParsedRows unused;
    CellTexts texts;
    Cells cells;
    unused.attempt(0, [&] { fill(cells, parse_object(record), texts, 0, unused); });
    const std::string_view fen = cells.empty() ? "" : cells[*table_.columns().fen];
    return begins_with_board(fen) ? std::optional<std::string>(fen) : std::nullopt;
  }

  void fill(Cells& cells, JsonObject object, CellTexts& texts, std::size_t place, ParsedRows& out) const {
    cells.assign(keys_.size() + late_keys_.size(), "");
    for_each_member(object, "", [&](std::string_view key, JsonValue value) {
      const auto known = std::ranges::find(keys_, key);
      if (known != keys_.end()) {
        cells[known - keys_.begin()] = texts.of(value);
        return;
      }
      take(key, key_prefix_);
      const std::string heading = folded(key);
      const auto late = std::ranges::find_if(late_keys_, [&](const auto& entry) { return entry.first == heading; });
      if (late != late_keys_.end()) cells[late->second] = texts.of(value);
      else if (is_label_heading(heading) && !value.is_null()) out.note(unread_label_note, key, place);
    });
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    TableRows rows(table_, out);
    CellTexts texts;
    Cells cells;
    for_each_object(slice, out, [&](JsonObject object, std::size_t place) {
      texts.clear();
      fill(cells, object, texts, place, out);
      if (has_keys() && begins_with_board(cells[*table_.columns().fen]))
        rows.see_position(cells[*table_.columns().fen]);
      rows.add(cells, place);
    });
    rows.finish();
  }

  std::vector<std::string> keys_;  // By column.
  std::string key_prefix_;
  LateKeys late_keys_;
  Table table_;
};

// Positions whose objects are all unsound count too, so that they are refused with their fault.
bool is_json_table(const Head& head) {
  const std::vector<std::string_view> lines = first_lines(head.bytes, 1);
  const auto has_key = [&](const char* key) { return lines[0].starts_with("{\"") && lines[0].contains(key); };
  return layout_of_records(head) || (!lines.empty() && (has_key("\"fen\"") || has_key("\"FEN\"")) &&
                                     !has_key("\"evals\"") && JsonGrid({}, head.bytes).rows.empty());
}

ReaderPointer open_json_table(Head& head) {
  const JsonLayout layout = layout_of_records(head).value_or(JsonLayout());
  JsonGrid grid(layout, head.bytes);
  try {
    if (std::string_view text = head.bytes; grid.rows.empty()) {
      const std::string_view record = layout.take_record(text);
      if (record.size() > longest_line) reject("the record is longer than the limit of 1 MB");
      parse_object(record);
    }
  } catch (const BadRecord& bad) {
    throw Failure(fmt::format("{}: none of its first records can be read; in the first, {}", head.name, bad.what()));
  }
  return std::make_shared<JsonTableReader>(layout, std::move(grid), head);
}

}  // namespace

extern const Format json_format{"json", "table", Format::text | Format::moves, is_json_table, open_json_table};

}  // namespace forkscan
