// Cuts PGN into games, and each game into its tags, comments and the words of its main line. It knows no chess, so
// where a game ends never depends on whether its moves are legal.
#pragma once

#include <cstring>
#include <utility>

#include "base/bytes.hpp"
#include "base/cpu.hpp"
#include "base/limits.hpp"
#include "formats/labels/values.hpp"
#include "formats/pgn/tags.hpp"

namespace forkscan::pgn {

// How a source sets its games apart.
struct Layout {
  // Moves without numbers, tags or results have only their line breaks for that.
  enum class Break : std::uint8_t { none, blank_line, line };

  SureStarts starts{true};
  Break ends_game = Break::none;
};

// Drops a move number from the start: "12.", or "12... " with its space.
constexpr std::string_view without_move_number(std::string_view text) {
  if (text.empty() || !is_digit(text[0]) || text[0] == '0') return text;
  std::string_view rest = text;
  take_while(rest, is_digit);
  if (take_while(rest, [](char letter) { return letter == '.'; }).empty()) return text;
  take(rest, " ");
  return rest;
}

// All before the first space, found without a loop. Empty unless that space is among the first eight letters.
inline std::string_view short_word(std::string_view text) {
  if (text.size() < 8) return {};
  const std::size_t length = std::countr_zero(first_below(load_little<std::uint64_t>(text, 0), ' ' + 1)) / 8;
  return {text.data(), length % 8};
}

// `Games` is told what is found: see GameReader. All places are within `text`.
template <class Games>
class Scanner {
 public:
  // A string, because the NUL after it ends its last word.
  Scanner(const std::string& text, Layout layout, Games& games) : text_(text), layout_(layout), games_(games) {}

  void scan() {
    begin_line(0);
    while (at_ < text_.size() && games_.wants_more()) {
      const char letter = text_[at_];
      if (!ends_word[static_cast<unsigned char>(letter)] || letter == '$' || letter == '*') scan_word();
      else if (letter == '\n') begin_line(at_ + 1);
      else if (is_space(letter)) ++at_;
      else scan_mark(letter);
    }
    if (game_ && !text_.ends_with('\n')) games_.end_within_line();
    end_game();
  }

 private:
  static constexpr auto ends_word = byte_set("{}()[;$*");

  // What has been seen of the game that is open.
  struct Seen {
    unsigned tags = 0;  // A bit for each Tag.
    bool movetext = false;
    std::size_t moves = 0;
  };

  Seen& game() {
    if (!game_) {
      game_.emplace();
      games_.begin(at_);
    }
    return *game_;
  }

  void fail(const char* reason, std::size_t place, std::string_view culprit = {}) {
    game();
    games_.fail(reason, place, culprit);
  }

  void end_game() {
    if (open_variations_ > 0) fail("a variation is not closed", variation_start_);
    if (game_) games_.end();
    game_.reset();
    open_variations_ = 0;
  }

  // Remembered, as one line may hold any number of tags.
  std::size_t line_end() {
    if (line_end_ <= at_) line_end_ = std::min(text_.find('\n', at_), text_.size());
    return line_end_;
  }

  void skip_line() { at_ = line_end(); }

  void begin_line(std::size_t start) {
    at_ = start;
    if (layout_.starts.at(text_, at_)) end_game();
    const std::string_view line = without_indent(text_.substr(at_));
    at_ = text_.size() - line.size();
    const std::size_t moves = game_ ? game_->moves : 0;
    const bool is_break = layout_.ends_game == Layout::Break::line ||
                          (layout_.ends_game == Layout::Break::blank_line && line.starts_with('\n'));
    if (open_variations_ == 0 && ((moves > 0 && is_break) || (moves > 1 && is_first_move_number(line)))) end_game();
    if (line.starts_with('%') || line.starts_with("//") || (line.starts_with('#') && (!game_ || moves == 0)))
      skip_line();
  }

  void scan_word() {
    if (open_variations_ == 0 && game_ && game_->moves > 0 && games_.expects_usual_moves() &&
        tuned_to_cpu([this] { return scan_usual_moves(); }))
      return;
    std::size_t end = at_ + 1;
    while (!ends_word[static_cast<unsigned char>(text_.data()[end])]) ++end;
    const std::string_view word(text_.data() + at_, end - at_);
    if (open_variations_ == 0) add_word(word);
    else if (open_variations_ == 1 && variation_move_.empty()) variation_move_ = without_move_number(word);
    at_ = end + (text_.data()[end] == ' ' ? 1 : 0);
  }

  // A short cut through moves such as "12. Nf3 {Good.} Nc6 13.d4 ", for as long as `games_` plays them. False if it has
  // played none.
  bool scan_usual_moves() {
    std::string_view rest = text_.substr(at_);
    std::size_t moves = 0;
    for (;; ++moves) {
      const std::string_view unnumbered = without_move_number(rest), word = short_word(unnumbered);
      if (unnumbered.size() != rest.size()) games_.move_number(rest);
      if (!games_.play_usual_move(word)) break;
      rest = unnumbered;
      rest.remove_prefix(word.size());
      if (!take(rest, " ")) rest = past_plain_line_end(rest);
      if (rest.starts_with('{')) rest = past_plain_comment(rest);
    }
    at_ = text_.size() - rest.size();
    game_->moves += moves;
    return moves > 0;
  }

  // Hands on the comment that `text` begins with and skips it, if it closes on its line and holds no other.
  [[nodiscard]] std::string_view past_plain_comment(std::string_view text) {
    const std::string_view inside = text.substr(1);
    const std::size_t close = find_any<'{', '}', '\n'>(inside);
    if (close == npos || inside[close] != '}') return text;
    games_.comment(inside.substr(0, close), text_.size() - text.size());
    text.remove_prefix(close + 2);
    take(text, " ");
    return text;
  }

  // Skips a line's end if begin_line() would find nothing to do there: the game goes on with a move or its number.
  [[nodiscard]] std::string_view past_plain_line_end(std::string_view text) const {
    std::string_view below = text;
    if (!take_line_end(below) || below.size() < 2 || layout_.ends_game == Layout::Break::line) return text;
    const bool goes_on = is_letter(below[0]) || (is_digit(below[0]) && !below.starts_with("1."));
    return goes_on ? below : text;
  }

  void add_word(std::string_view word) {
    game().movetext = true;
    if (!is_letter(word[0])) {
      std::string_view rest = word;
      const std::string_view digits = take_while(rest, is_digit);
      if ((rest.empty() || rest[0] == '.') && !digits.starts_with('0')) {
        if (game_->moves == 0 && !digits.empty()) games_.first_move_number(digits, word, at_);
        if (!digits.empty() && !rest.empty()) games_.move_number(word);
        take_while(rest, [](char letter) { return letter == '.'; });
        if (rest.empty()) return;
        word = rest;
      } else if (const std::optional<std::int8_t> marker = parse_game_result(word)) {
        games_.result_marker(*marker);
        return end_game();
      }
    }
    game_->moves += is_letter(word[0]) || is_one_of(word, {"--", "0-0", "0-0-0", "0000"}) ? 1 : 0;
    games_.word(word, at_);
  }

  void scan_mark(char mark) {
    if (mark == '[') return scan_tag();
    if (mark == '{') return scan_comment();
    if (mark == ';') return scan_line_comment();
    if (mark == '(' && open_variations_++ == 0) {
      variation_start_ = at_;
      variation_move_ = {};
    }
    if (mark == '(' && open_variations_ == deepest_nesting + 1) fail("variations nest more than 1,000 deep", at_);
    if (mark == ')' && open_variations_ == 0) fail("a variation ends that has not begun", at_);
    if (mark == ')' && open_variations_ > 0) --open_variations_;
    if (mark == '}') games_.stray_brace();
    ++at_;
  }

  void scan_tag() {
    std::string_view rest = text_.substr(at_, line_end() - at_);
    std::optional<std::string_view> name = take_tag_name(rest);
    // The standard allows line breaks between a tag's tokens.
    if (!name) {
      std::string_view below = text_.substr(at_);
      name = take_tag_name(below);
      if (name) {
        rest = below.substr(0, below.find('\n'));
        line_end_ = rest.data() + rest.size() - text_.data();
      }
    }
    if (!name) {
      fail("unreadable tag", at_, trim(rest));
      return skip_line();
    }
    const Tag tag = tag_named(*name);
    const unsigned tag_bit = 1U << std::to_underlying(tag);
    // What came before the first tag, such as a title, is no part of the game.
    if (game_ && (game_->movetext || game_->tags == 0 || (tag != Tag::other && (game_->tags & tag_bit) != 0)))
      end_game();
    game().tags |= tag_bit;

    const std::string_view opened = rest;
    std::optional<std::string_view> value = take_tag_value(rest);
    std::size_t end = line_end() - rest.size();
    // A program that has copied a line of an opening book into the tag has copied that line's end too.
    if (std::string_view below = text_.substr(end); !value && take_after_spaces(below, "\"]")) {
      value = opened.substr(1);
      end = text_.size() - below.size();
    } else if (!value && trim_back(opened).size() > 1 && trim_back(opened).ends_with('"') && take(below, "]")) {
      value = trim_back(opened).substr(1, trim_back(opened).size() - 2);
      end = text_.size() - below.size();
    }
    games_.tag(tag, *name, value, at_);
    at_ = end;
    if (value && !games_.wants_other_tags()) skip_other_tags();
  }

  // A short cut past the lines below, while each is a plain [Name "value"] that does not matter.
  void skip_other_tags() {
    for (std::string_view rest = text_.substr(at_); take_line_end(rest) && take_other_tag(rest);)
      at_ = text_.size() - rest.size();
  }

  // Comments do not nest in the standard. They do here only where a `}` would otherwise be left over.
  [[nodiscard]] std::size_t comment_end() const {
    std::size_t close = text_.find('}', at_);
    if (close == npos || text_.substr(0, close).find('{', at_ + 1) == npos) return close;
    for (auto inner = std::count(&text_[at_ + 1], &text_[close], '{'); inner > 0;) {
      const std::size_t next = text_.find_first_of("{}", close + 1);
      if (next == npos || text_[next] == '{' || layout_.starts.first(text_, close, next) != npos) break;
      close = next;
      --inner;
    }
    return close;
  }

  void scan_line_comment() {
    if (game_ && open_variations_ == 0) games_.line_comment(text_.substr(at_ + 1, line_end() - at_ - 1), at_);
    skip_line();
  }

  void scan_comment() {
    // Most comments close on their own line, and hold no other.
    std::size_t close = at_ + 1 + std::strcspn(text_.data() + at_ + 1, "{}\n");
    if (text_.data()[close] != '}') {
      close = comment_end();
      if (const std::size_t next_game = layout_.starts.first(text_, at_, close); close == npos || next_game != npos) {
        fail("a comment is not closed", at_);
        at_ = next_game == npos ? text_.size() : next_game - 1;
        return;
      }
    }
    const std::string_view comment = text_.substr(at_ + 1, close - at_ - 1);
    // At the start of a line, a score belongs to the game that follows.
    if (!game_ && comment.contains("[%ev") && (comment.contains("[%evp") || at_ == 0 || text_[at_ - 1] == '\n')) game();
    if (game_ && open_variations_ == 1 && trim_front(text_.substr(close + 1)).starts_with(')'))
      games_.variation_score(variation_move_, comment, at_);
    if (game_ && open_variations_ == 0) games_.comment(comment, at_);
    at_ = close + 1;
  }

  std::string_view text_;
  std::string_view variation_move_;  // The first move of the open variation.
  Layout layout_;
  Games& games_;
  std::optional<Seen> game_;
  std::size_t at_ = 0, line_end_ = 0, open_variations_ = 0, variation_start_ = 0;
};

}  // namespace forkscan::pgn
