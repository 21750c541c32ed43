// Plays the games that the scanner finds, and gives their rows.
#pragma once

#include "chess/usual_san.hpp"
#include "formats/metadata/record_metadata.hpp"
#include "formats/pgn/comment_scores.hpp"
#include "formats/pgn/scanner.hpp"

namespace forkscan::pgn {

// What the other cells of a table's row say of the game in one of them.
struct Record {
  std::size_t place = 0;  // Stands for every place in the game's text.
  std::string_view start_fen, variant;
  std::int8_t result = no_result;  // White's.
  std::vector<ScoreAnnotation> annotations;
  std::function<void(RecordMetadata&)> state_metadata;
};

// A bad game is counted once, where it first goes wrong; the rest of it is then ignored.
class GameReader {
 public:
  GameReader(const ScoreApplier& apply_scores, ParsedRows& out, const Record* record = nullptr)
      : apply_scores_(apply_scores), out_(out), record_(record) {
    if (out.request != nullptr) metadata_.emplace(out);
  }

  // What the Scanner calls. All between begin() and end() belongs to one game.
  static constexpr bool wants_more() { return true; }
  [[nodiscard]] bool wants_other_tags() const { return metadata_.has_value(); }
  void begin(std::size_t place);
  // No value: the tag is not closed.
  void tag(Tag tag, std::string_view name, std::optional<std::string_view> value, std::size_t place);
  void first_move_number(std::string_view digits, std::string_view word, std::size_t place);
  // Any move number of the main line. `text` begins with it.
  void move_number(std::string_view text) {
    const std::size_t parity = game_.plies % 2;
    game_.last_numbers[parity] = {text, game_.plies};
    if (game_.first_numbers[parity].text.empty()) game_.first_numbers[parity] = {text, game_.plies};
  }
  // A move or a glyph of the main line.
  void word(std::string_view word, std::size_t place);
  // Whether the game is under way, with nothing in doubt.
  [[nodiscard]] bool expects_usual_moves() const {
    return game_.has_start && !game_.is_ignored && !game_.illegal_move && !game_.pawn_or_knight;
  }
  // In such a game this plays a usual move as word() would. For any other word it returns false, and changes nothing.
  bool play_usual_move(std::string_view word) {
    const std::optional<PlainMove> move = usual_move(out_.rows.back().position, word);
    if (!move || game_.plies == most_plies) return false;
    Row& row = out_.add_row(game_.place);
    Row& before = (&row)[-1];
    play_plain(before.position, *move, row.position);
    if (may_take_king(row.position)) {
      out_.rows.pop_back();
      return false;
    }
    before.move = Move(move->from, move->to);
    row.has_ply = before.has_ply;
    game_.last_move = word;
    ++game_.plies;
    return true;
  }
  void comment(std::string_view comment, std::size_t place);
  void line_comment(std::string_view comment, std::size_t place);
  // The comment that ends a variation, whose first move is `first_move`.
  void variation_score(std::string_view first_move, std::string_view comment, std::size_t place);
  // The text ends within a line of the game, which has no result marker.
  void end_within_line();
  void result_marker(std::int8_t result) { game_.marker = result; }
  void stray_brace() { ++out_.tally.notes["stray }, ignored"]; }
  void fail(const char* reason, std::size_t place, std::string_view culprit = {});
  void end();

 private:
  // A move, with its place, on which the rest of the game has yet to decide.
  struct Suspect {
    std::string_view word;
    std::size_t place;
  };

  struct MoveNumber {
    std::string_view text;
    std::size_t plies = 0;  // Those played before it.
  };

  struct Game {
    std::size_t place = 0, first_row = 0, plies = 0;
    std::optional<std::string_view> fen;
    std::size_t fen_place = 0;
    std::optional<std::int8_t> result_tag, marker;
    std::optional<Suspect> illegal_move;    // Forgiven if it is the last.
    std::optional<Suspect> pawn_or_knight;  // "Pf3", which is a knight's move in Dutch.
    std::string_view last_move;
    std::array<MoveNumber, 2> first_numbers, last_numbers;  // By the parity of their plies.
    const char* objection = nullptr;  // A filter's. The game is then ignored, but its plies are counted.
    bool has_tags = false, has_start = false, is_forfeit = false, has_named_pawn = false, is_ignored = false;
  };

  void set_up_start();
  void read_result_tag(std::string_view value, std::size_t place);
  void require_standard_rules(std::string_view variant, std::size_t place);
  void add_move(std::string_view word, std::size_t place);
  void check_named_pawn(std::string_view word, std::size_t place);
  void give_up(const BadRecord& bad, std::size_t place);
  void settle_suspects();
  void validate_move_numbers();
  void skip_other_variant();
  void remove_last_move();
  [[nodiscard]] std::int8_t settled_result();
  [[nodiscard]] std::size_t in_slice(std::size_t place) const { return record_ != nullptr ? record_->place : place; }

  const ScoreApplier& apply_scores_;
  ParsedRows& out_;
  const Record* record_;
  Game game_;
  std::vector<ScoreAnnotation> annotations_;
  std::optional<RecordMetadata> metadata_;
};

// Whether the text begins with a legal first move, after any comment and move number.
bool begins_like_game(std::string_view text, const Position& start = start_position());

}  // namespace forkscan::pgn
