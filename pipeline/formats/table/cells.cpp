#include "formats/table/cells.hpp"

#include "base/text.hpp"

namespace forkscan {
namespace {

// `text` follows an opening quote.
std::size_t closing_quote(std::string_view text) {
  std::size_t close = text.find('"');
  while (close != npos && text.substr(close + 1).starts_with('"')) close = text.find('"', close + 2);
  return close;
}

}  // namespace

bool split_cells(std::string_view record, char separator, Cells& cells) {
  cells.clear();
  for (bool more = true; more;) {
    take_while(record, [&](char letter) { return letter == ' '; });
    std::optional<std::string_view> quoted;
    if (take(record, "\"")) {
      const std::size_t close = closing_quote(record);
      if (close == npos) {
        cells.push_back(trim(record));
        return false;
      }
      quoted = record.substr(0, close);
      record.remove_prefix(close + 1);
    } else if (std::string_view inner = record; take(inner, "“") && inner.contains("”")) {  // A word processor's.
      quoted = inner.substr(0, inner.find("”"));
      record = inner.substr(quoted->size() + std::string_view("”").size());
    }
    const std::size_t end = record.find(separator);
    const std::string_view rest = trim(record.substr(0, end));
    more = end != npos;
    record.remove_prefix(more ? end + 1 : record.size());
    // Text after the closing quote stays in the cell, to be refused there.
    if (quoted && !rest.empty()) quoted = {quoted->data(), rest.data() + rest.size()};
    cells.push_back(quoted ? trim(*quoted) : rest);
  }
  return true;
}

std::size_t record_length(std::string_view text, char separator) {
  for (std::size_t at = 0;; ++at) {
    at = text.find_first_not_of(' ', at);
    if (at != npos && text[at] == '"') {
      const std::size_t close = closing_quote(text.substr(at + 1));
      at = close == npos ? npos : at + close + 2;
    }
    while (at < text.size() && text[at] != separator && text[at] != '\n') ++at;
    if (at >= text.size()) return npos;
    if (text[at] == '\n') return at;
  }
}

std::string with_single_quotes(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; (at = cell.find("\"\"")) != npos; cell.remove_prefix(at + 2)) text += cell.substr(0, at + 1);
  return text += cell;
}

}  // namespace forkscan
