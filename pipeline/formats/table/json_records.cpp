#include "formats/table/json_records.hpp"

#include "chess/fen.hpp"
#include "formats/format.hpp"
#include "formats/lines.hpp"

namespace forkscan {
namespace {

// The place after the string that begins at `start`; the text's size if it is not closed.
std::size_t string_end(std::string_view text, std::size_t start) {
  for (std::size_t at = text.find('"', start + 1); at != npos; at = text.find('"', at + 1)) {
    const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + 1;
  }
  return text.size();
}

// Where the list of objects begins that `rest` has after a key; null if it has another value.
std::optional<std::string_view> list_after_key(std::string_view rest) {
  if (!take_after_spaces(rest, ":") || !take_after_spaces(rest, "[")) return std::nullopt;
  return rest;
}

// Walks over the object or list that `text` begins with, and returns its length; the text's size if it is not closed.
// It stops early, and returns npos, if `stops_at(key, rest)` holds for one of the object's own keys.
template <class StopsAt>
std::size_t walk(std::string_view text, StopsAt stops_at) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '{' || letter == '[') ++depth;
    if ((letter == '}' || letter == ']') && --depth == 0) return at + 1;
    if (letter != '"') continue;
    const std::size_t end = string_end(text, at);
    if (depth == 1 && stops_at(text.substr(at, end - at), text.substr(end))) return npos;
    at = end - 1;
  }
  return text.size();
}

// What is left of an outer object after its list is of no use.
void skip_member(std::string_view& text) {
  text.remove_prefix(string_end(text, 0));
  take_after_spaces(text, ":");
  text = trim_front(text);
  if (text.starts_with('"')) text.remove_prefix(string_end(text, 0));
  else if (text.starts_with('{') || text.starts_with('['))
    text.remove_prefix(walk(text, [](auto...) { return false; }));
  else take_while(text, [](char letter) { return letter != ',' && letter != '}'; });
}

// Returns the first key, with its quotes, of the object that `list` begins with.
std::string_view get_first_key(std::string_view list) {
  if (!take_after_spaces(list, "{")) return {};
  list = trim_front(list);
  return list.starts_with('"') ? list.substr(0, string_end(list, 0)) : "";
}

// Python's json module writes NaN, Infinity and -Infinity, which are not JSON.
std::string replace_non_finite_numbers(std::string_view text) {
  std::string replaced;
  while (!text.empty()) {
    if (take(text, "NaN") || take(text, "Infinity") || take(text, "-Infinity")) replaced += "null";
    const std::size_t length = text.starts_with('"') ? string_end(text, 0) : std::min<std::size_t>(text.size(), 1);
    replaced += text.substr(0, length);
    text.remove_prefix(length);
  }
  return replaced;
}

bool is_whole_object(std::string_view line) { return line.starts_with('{') && line.ends_with('}'); }

}  // namespace

JsonObject parse_object(std::string_view record) {
  if (record.empty()) reject("the record is not one JSON object");
  thread_local simdjson::dom::parser parser;
  if (parser.max_depth() != deepest_nesting && parser.allocate(record.size(), deepest_nesting) != simdjson::SUCCESS)
    throw std::bad_alloc();
  JsonObject object;
  const auto parse = [&](std::string_view text) { return parser.parse(text.data(), text.size()).get(object); };
  simdjson::error_code error = record[0] == '"' ? parse(fmt::format(R"({{"fen": {}}})", record)) : parse(record);
  if (error != simdjson::SUCCESS && (record.contains("NaN") || record.contains("Infinity")))
    error = parse(replace_non_finite_numbers(record));
  if (error == simdjson::DEPTH_ERROR) reject("JSON nests more than 1,000 deep");
  if (error != simdjson::SUCCESS) reject("the record is not one JSON object", record);
  return object;
}

std::optional<JsonLayout> JsonLayout::find(std::string_view head, const std::function<bool(const JsonLayout&)>& fits) {
  const std::vector<std::string_view> lines = first_lines(head);
  const auto may_open_object = [](std::string_view line) {
    take(line, "[");
    return take_after_spaces(line, "{") && (trim(line).empty() || trim(line)[0] == '"');
  };
  JsonLayout layout;
  if (std::string_view text = lines.empty() ? "" : head.substr(lines[0].data() - head.data());
      take_after_spaces(text, "[") && take_after_spaces(text, "\"") && begins_with_board(text)) {
    layout.is_by_line_ = false;
    layout.has_string_records_ = true;
    // Lines such as ["FEN", 30] have labels, which this layout would lose.
    take_until(text, '"');
    const bool has_only_fens =
        !take_after_spaces(text, ",") || (take_after_spaces(text, "\"") && begins_with_board(text));
    return has_only_fens && fits(layout) ? std::optional(layout) : std::nullopt;
  }
  if (std::ranges::none_of(lines, may_open_object)) return std::nullopt;
  if ((is_whole_object(lines[0]) || holds_for_most(lines, is_whole_object)) && fits(layout)) return layout;
  layout.is_by_line_ = false;
  if (fits(layout)) return layout;

  const auto holds_records = [&](std::string_view key, std::string_view rest) {
    const std::optional<std::string_view> list = list_after_key(rest);
    layout.list_key_ = key;
    layout.first_key_ = get_first_key(list.value_or(""));
    return list && trim_front(*list).starts_with('{') && fits(layout);
  };
  return walk(head.substr(head.find('{')), holds_records) == npos ? std::optional(layout) : std::nullopt;
}

std::string_view JsonLayout::take_record(std::string_view& text) const {
  const auto enters_list = [&](std::string_view key, std::string_view rest) {
    const std::optional<std::string_view> list = key == list_key_ ? list_after_key(rest) : std::nullopt;
    if (list) text = *list;
    return list.has_value();
  };
  while (!text.empty()) {
    if (!is_by_line_)
      take_while(text, [](char letter) {
        return is_space(letter) || letter == ',' || letter == '[' || letter == ']' || letter == '}';
      });
    if (!is_by_line_ && text.starts_with('{')) {
      const std::string_view start = text;
      const std::size_t length = walk(start, enters_list);
      if (length == npos) continue;
      text.remove_prefix(length);
      return start.substr(0, length);
    }
    if (has_string_records_ && text.starts_with('"')) {
      const std::string_view record = text.substr(0, string_end(text, 0));
      text.remove_prefix(record.size());
      return record;
    }
    if (!list_key_.empty() && text.starts_with('"')) {
      const std::optional<std::string_view> list = list_after_key(text.substr(string_end(text, 0)));
      const auto is_first_key = [&](std::string_view key, std::string_view /*rest*/) { return key == first_key_; };
      if (list && trim_front(*list).starts_with('{') && walk(trim_front(*list), is_first_key) == npos) text = *list;
      else skip_member(text);
    } else if (const std::string_view line = trim(take_until(text, '\n')); !is_blank_or_comment(line)) {
      return line;
    }
  }
  return {};
}

void JsonLayout::sample(std::string_view head, std::size_t most, const std::function<void(JsonObject)>& visit) const {
  std::string_view text = head;
  for (std::string_view record;
       most > 0 && head.size() - text.size() < sampled_size && !(record = take_record(text)).empty(); --most) {
    try {
      visit(parse_object(record));
    } catch (const BadRecord&) {
      continue;  // It is reported when the source is read.
    }
  }
}

std::optional<std::uint64_t> JsonReader::align(const Readable& source, std::uint64_t offset) const {
  return layout_.is_by_line() ? TextReader::align(source, offset) : std::nullopt;
}

// Where the records do not stand one to a line, this is asked only of text that begins between two of them.
std::size_t JsonReader::sure_start(std::string_view text, std::size_t from) const {
  const std::size_t first = layout_.is_by_line() ? next_line(text, from) : 0;
  if (first == npos || (layout_.is_by_line() && !has_keys())) return first;
  std::optional<std::string> first_key;
  for (std::string_view rest = text.substr(first);;) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view record = layout_.take_record(rest);
    if (rest.empty()) return npos;  // The record may go on beyond the text.
    if (start < from) continue;
    if (!has_keys()) return start;
    const std::optional<std::string> key = key_of(record);
    if (key && first_key && key != first_key) return start;
    if (!first_key) first_key = key;
  }
}

void JsonReader::for_each_object(const Slice& slice, ParsedRows& out,
                                 const std::function<void(JsonObject, std::size_t)>& add) const {
  std::string_view text = slice.bytes;
  for (std::string_view record; !(record = layout_.take_record(text)).empty();) {
    const std::string_view before(slice.bytes.data(), record.data());
    const std::size_t place = layout_.is_by_line() ? before.rfind('\n') + 1 : before.size();
    attempt_line(record, place, out, [&] { add(parse_object(record), place); });
  }
}

}  // namespace forkscan
