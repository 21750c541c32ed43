#include "formats/lines.hpp"

#include "chess/fen.hpp"

namespace forkscan {

std::vector<std::string_view> first_lines(std::string_view head, std::size_t most) {
  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < most)
    if (const std::string_view line = trim(take_until(head, '\n')); !is_blank_or_comment(line)) lines.push_back(line);
  return lines;
}

std::string_view without_outer_quotes(std::string_view line) {
  if (line.empty() || (line[0] > '\'' && is_ascii(line[0]))) return line;
  using Quotes = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Quotes("\"", "\""), Quotes("'", "'"), Quotes("“", "”"), Quotes("‘", "’")})
    if (std::string_view inner = trim_back(line);
        take(inner, open) && inner.ends_with(close) && inner.find(close) == inner.size() - close.size())
      return trim(inner.substr(0, inner.size() - close.size()));
  return line;
}

std::vector<std::string_view> fen_tails(std::string_view head, int most_fields) {
  const auto in_field = [](char letter) { return !is_space(letter) && !std::string_view(";|[,").contains(letter); };
  std::vector<std::string_view> tails;
  for (const std::string_view line : first_lines(head)) {
    std::string_view tail = without_outer_quotes(line);
    if (!begins_with_board(tail)) continue;
    for (int fields = 0; fields < most_fields; ++fields) {
      std::string_view rest = trim_front(tail);
      const std::string_view field = take_while(rest, in_field);
      if (field.empty() || (fields >= 4 && !std::ranges::all_of(field, is_digit))) break;
      tail = rest;
    }
    take_while(tail, [](char letter) { return is_space(letter) && letter != '\t'; });
    tails.push_back(tail);
  }
  return tails;
}

std::size_t next_line(std::string_view text, std::size_t from) {
  const std::size_t line_end = text.find('\n', from - 1);
  return line_end == npos ? npos : line_end + 1;
}

void LineReader::parse(const Slice& slice, ParsedRows& out) const {
  std::size_t lines = 0;
  for (std::string_view text = slice.bytes; !text.empty(); ++lines) {
    const std::size_t offset = slice.bytes.size() - text.size(), line_count = take_usual_lines(text, offset, out);
    if (line_count > 0) out.begin_records(offset, line_count);
    lines += line_count;
    if (text.empty()) break;
    const std::size_t place = slice.bytes.size() - text.size();
    const std::string_view line = without_outer_quotes(trim(take_until(text, '\n')));
    if (!is_blank_or_comment(line)) attempt_line(line, place, out, [&] { parse_line(line, place, out); });
  }
  out.lines = lines;
}

}  // namespace forkscan
