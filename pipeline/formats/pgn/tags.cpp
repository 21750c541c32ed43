#include "formats/pgn/tags.hpp"

namespace forkscan::pgn {

Tag tag_named(std::string_view name) {
  static constexpr std::array<std::string_view, 4> names{"event", "result", "fen", "variant"};
  const auto same = [](char letter, char lower) { return (letter | ' ') == lower; };
  const auto fits = [&](std::string_view known) { return std::ranges::equal(name, known, same); };
  return Tag(std::ranges::find_if(names, fits) - names.begin());
}

std::optional<std::string_view> take_tag_name(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, "[")) return std::nullopt;
  rest = trim_front(rest);
  const std::string_view name = take_while(
      rest, [](char letter) { return is_letter(letter) || is_digit(letter) || letter == '_' || letter == '-'; });
  rest = trim_front(rest);
  if (name.empty() || rest.empty() || (rest[0] != '"' && rest[0] != '\'' && is_ascii(rest[0]))) return std::nullopt;
  text = rest;
  return name;
}

// A value ends at a quote before `]`. Real files leave quotes and backslashes in it unescaped, so a backslash
// protects that quote only if more follows on the line.
std::optional<std::string_view> take_tag_value(std::string_view& line) {
  for (std::size_t close = line.find(']'); close != npos; close = line.find(']', close + 1)) {
    std::string_view value = trim_back(line.substr(0, close));
    if (line[0] == '"') {
      if (value.size() < 2 || value.back() != '"') continue;
      value = value.substr(1, value.size() - 2);
      const std::size_t backslashes = value.size() - (value.find_last_not_of('\\') + 1);
      if (backslashes % 2 == 1 && !trim(line.substr(close + 1)).empty()) continue;
    } else {  // A word processor's quotes.
      const auto is_quote = [](char letter) { return letter == '\'' || !is_ascii(letter); };
      take_while(value, is_quote);
      while (!value.empty() && is_quote(value.back())) value.remove_suffix(1);
    }
    line.remove_prefix(close + 1);
    return value;
  }
  line = {};
  return std::nullopt;
}

bool take_other_tag(std::string_view& text) {
  if (!take(text, "[")) return false;
  const std::string_view name = take_while(text, is_letter);
  if (name.empty() || tag_named(name) != Tag::other || !take(text, " \"")) return false;
  const std::size_t close = find_any<']', '\\', '\n'>(text);
  if (close == npos || close == 0 || text.substr(close - 1, 2) != "\"]") return false;
  text.remove_prefix(close + 1);
  return true;
}

bool is_tag_line(std::string_view line) { return take_tag_name(line = without_indent(line)).has_value(); }

bool is_first_move_number(std::string_view text) {
  return take(text, "1.") && !trim_front(text).empty() && trim_front(text)[0] != '.';
}

bool SureStarts::at(std::string_view text, std::size_t line_start) const {
  std::string_view line = without_indent(text.substr(line_start));
  if (line.empty() || (line[0] != '[' && (tagged_ || line[0] != '1'))) return false;
  const std::string_view above = trim_back(text.substr(0, line_start));
  const bool after_result =
      above.ends_with('*') || above.ends_with("1-0") || above.ends_with("0-1") || above.ends_with("/2");
  if (line[0] == '1') return after_result && is_first_move_number(line);
  const bool after_blank_line = std::ranges::count(text.substr(above.size(), line_start - above.size()), '\n') > 1;
  if (!after_result && !after_blank_line) return false;
  const std::optional<std::string_view> name = take_tag_name(line);
  return name && (after_result || name == "Event");
}

std::size_t SureStarts::first(std::string_view text, std::size_t from, std::size_t until) const {
  const std::string_view searched = text.substr(0, until);
  for (std::size_t end = searched.find('\n', from); end != npos; end = searched.find('\n', end + 1))
    if (at(text, end + 1)) return end + 1;
  return npos;
}

}  // namespace forkscan::pgn
