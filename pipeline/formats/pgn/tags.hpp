// PGN's tags, and the places where they show that a game begins.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace forkscan::pgn {

constexpr bool is_blank(char letter) { return is_space(letter) && letter != '\n'; }

constexpr std::string_view without_indent(std::string_view text) {
  take_while(text, is_blank);
  return text;
}

// The tags that matter. A game has each at most once.
enum class Tag : unsigned { event, result, fen, variant, other };
Tag tag_named(std::string_view name);

// Takes `[Name` and the blanks after it, if a value follows.
std::optional<std::string_view> take_tag_name(std::string_view& text);
// Takes the value and the `]`. Nothing if the line ends first.
std::optional<std::string_view> take_tag_value(std::string_view& line);
// Takes a whole Tag::other if it has the plainest form. Else it gives false, and may have taken a part of `text`.
bool take_other_tag(std::string_view& text);

bool is_tag_line(std::string_view line);
bool is_first_move_number(std::string_view text);

// Where a game surely begins, judged from the text nearby alone, so that a file can be entered anywhere. The
// scanner starts afresh at each such line, whatever came before, and so finds the same games however it is sliced.
class SureStarts {
 public:
  explicit SureStarts(bool tagged) : tagged_(tagged) {}

  [[nodiscard]] bool expects_tags() const { return tagged_; }
  [[nodiscard]] bool at(std::string_view text, std::size_t line_start) const;
  // The first whose line begins after `from` and not after `until`.
  [[nodiscard]] std::size_t first(std::string_view text, std::size_t from, std::size_t until) const;

 private:
  bool tagged_;
};

}  // namespace forkscan::pgn
