// What the formats with one record to a line share.
#pragma once

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/reader.hpp"

namespace forkscan {

// `line` is trimmed.
constexpr bool is_blank_or_comment(std::string_view line) {
  return line.empty() || line[0] == '#' || line[0] == '%' || line[0] == ';' || take(line, "//");
}

// The first lines that are neither, trimmed.
std::vector<std::string_view> first_lines(std::string_view head, std::size_t most = 200);

// A spreadsheet or a script may put quotes round a whole line.
std::string_view without_outer_quotes(std::string_view line);

// What follows the FEN, on each of the first lines that begins with one. The FEN takes at most `most_fields` fields.
// A tail loses the spaces before it, but not a tab.
std::vector<std::string_view> fen_tails(std::string_view head, int most_fields = 6);

// Whether `test` holds for at least half of the items, and there are any.
template <class Items, class Test>
bool holds_for_most(const Items& items, Test test) {
  return !items.empty() && 2 * std::ranges::count_if(items, test) >= std::ssize(items);
}

// The start of the first line from `from` on, which is above 0; or npos.
std::size_t next_line(std::string_view text, std::size_t from);

// Calls `parse()`, which adds the line's rows or throws BadRecord.
template <class Parse>
void attempt_line(std::string_view line, std::size_t place, ParsedRows& out, Parse parse) {
  out.attempt(place, [&] {
    if (line.size() > longest_line) reject("the line is longer than 1 MB", line);
    parse();
  });
}

class LineReader : public TextReader {
 public:
  [[nodiscard]] std::size_t sure_start(std::string_view text, std::size_t from) const final {
    return next_line(text, from);
  }
  void parse(const Slice& slice, ParsedRows& out) const final;

 protected:
  // Adds the rows of a trimmed line, or throws BadRecord.
  virtual void parse_line(std::string_view line, std::size_t place, ParsedRows& out) const = 0;
  // A short cut: takes any number of whole lines from `text`, which is at `place`, adds their rows, and says how many.
  virtual std::size_t take_usual_lines(std::string_view& /*text*/, std::size_t /*place*/, ParsedRows& /*out*/) const {
    return 0;
  }
};

}  // namespace forkscan
