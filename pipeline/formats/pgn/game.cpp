#include "formats/pgn/game.hpp"

#include <utility>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/pgn/variants.hpp"

namespace forkscan::pgn {
namespace {

constexpr const char* foreign_letter = "only English piece letters (KQRBN) are read";
constexpr const char* missing_marker_note = "game ends without a result marker, and may be cut";

// "+-", "!?", "$14", "N" for a novelty, and the like.
bool is_annotation(std::string_view word) {
  return word[0] == '$' || is_one_of(word, {"N", "D", "TN", "RR", "e.p.", "ep"}) ||
         std::ranges::none_of(word, [](char letter) { return is_letter(letter) || is_digit(letter); });
}

// "Sf3", "Кf3" or "e8=D".
bool has_foreign_letter(std::string_view word) {
  const auto is_foreign = [](char letter) {
    return !is_ascii(letter) || (letter >= 'A' && letter <= 'Z' && !std::string_view("KQRBNPO").contains(letter));
  };
  const std::size_t rank = word.find_last_of("12345678");
  if (rank == npos || rank == 0 || word.size() > 10) return false;
  const std::size_t promotion = word.find('=');
  return (is_foreign(word[0]) && rank > 1) || (promotion < word.size() - 1 && is_foreign(word[promotion + 1]));
}

bool is_legal_text(const Board& board, std::string_view word) {
  try {
    return static_cast<bool>(parse_move(board, word));
  } catch (const BadRecord&) {
    return false;
  }
}

}  // namespace

void GameReader::begin(std::size_t place) {
  game_ = {.place = in_slice(place), .first_row = out_.rows.size()};
  annotations_.clear();
  if (metadata_) metadata_->begin(game_.place);
  if (record_ == nullptr) return out_.begin_records(place);
  if (metadata_) record_->state_metadata(*metadata_);
  annotations_ = record_->annotations;
  if (!record_->variant.empty()) require_standard_rules(record_->variant, place);
  if (!record_->start_fen.empty() && record_->start_fen != "startpos") game_.fen = record_->start_fen;
}

void GameReader::skip_other_variant() {
  if (!std::exchange(game_.is_ignored, true)) ++out_.tally.skipped["game of another variant"];
}

void GameReader::require_standard_rules(std::string_view variant, std::size_t place) {
  const Variant kind = classify_variant(variant);
  if (kind == Variant::other) skip_other_variant();
  if (kind == Variant::unknown) fail("unknown variant", place, variant);
}

void GameReader::tag(Tag tag, std::string_view name, std::optional<std::string_view> value, std::size_t place) {
  game_.has_tags = true;
  if (metadata_ && value) metadata_->read_pgn_tag(name, trim(*value));
  if (tag == Tag::event && value && is_other_variant_event(*value)) skip_other_variant();
  if (tag == Tag::other || tag == Tag::event) return;
  if (!value) return fail("a tag is not closed", place, name);
  const std::string_view text = trim(*value);
  if (tag == Tag::result) read_result_tag(text, place);
  if (tag == Tag::variant) require_standard_rules(text, place);
  if (tag != Tag::fen || text.empty()) return;
  game_.fen = text.substr(0, text.find(';'));  // An opening book's line may have been copied whole.
  game_.fen_place = place;
}

void GameReader::read_result_tag(std::string_view value, std::size_t place) {
  game_.result_tag = parse_game_result(value);
  game_.is_forfeit = value == "0-0";
  if (!game_.result_tag && !game_.is_forfeit && !is_one_of(value, {"", "?"}))
    out_.note(unread_label_note, value, in_slice(place));
}

void GameReader::set_up_start() {
  if (std::exchange(game_.has_start, true) || game_.is_ignored) return;
  if (metadata_) {
    metadata_->settle();
    game_.objection = metadata_->objection();
    game_.is_ignored = game_.objection != nullptr;
    if (game_.is_ignored) return;
  }
  Row& row = out_.add_row(game_.place);
  row.position = start_position();
  try {
    if (game_.fen) row.has_ply = read_fen(*game_.fen, row.position);
  } catch (const BadRecord& bad) {
    give_up(bad, game_.fen_place);
  }
}

// Else the rest of a game that has lost its start would be played from the start position.
void GameReader::first_move_number(std::string_view digits, std::string_view word, std::size_t place) {
  if (!game_.fen && game_.plies == 0 && digits != "1") fail("the moves do not begin at move 1", place, word);
}

void GameReader::word(std::string_view word, std::size_t place) {
  if (!game_.has_start) set_up_start();
  if (game_.is_ignored && game_.objection == nullptr) return;
  const bool ends_in_square = is_rank_digit(word.back()) && word[0] != '$';  // Most do, and need no other test.
  const bool is_null_move = !ends_in_square && is_one_of(word, {"--", "Z0", "0000", "@@@@"});
  if (!ends_in_square && !is_null_move && is_annotation(word)) return;
  if (game_.is_ignored) {
    ++game_.plies;
    return;
  }
  if (game_.illegal_move) return fail(illegal_move, game_.illegal_move->place, game_.illegal_move->word);
  try {
    game_.last_move = word;
    add_move(is_null_move ? "" : word, place);
  } catch (const BadRecord& bad) {
    if (has_foreign_letter(word)) fail(foreign_letter, place, word);
    else if (std::string_view(bad.reason) == illegal_move && !game_.pawn_or_knight) game_.illegal_move = {word, place};
    else if (game_.pawn_or_knight) fail(foreign_letter, game_.pawn_or_knight->place, game_.pawn_or_knight->word);
    else give_up(bad, place);
  }
}

// An empty word is a null move.
void GameReader::add_move(std::string_view word, std::size_t place) {
  if (game_.plies == most_plies) reject(too_many_plies);
  Row& before = out_.rows.back();
  if (word.empty() && in_check(before.position)) reject("null move in check");
  if (word.starts_with('P') || game_.pawn_or_knight) check_named_pawn(word, place);
  const Move move = before.move = word.empty() ? Move() : parse_move(before.position, word);
  Row& row = out_.rows.emplace_back(before);
  row.move = Move();
  if (move) play(row.position, move);
  else pass(row.position);
  ++game_.plies;
}

// P is a pawn if a knight could not make the game's first such move, or if the game calls its knights N.
void GameReader::check_named_pawn(std::string_view word, std::size_t place) {
  if (word.starts_with('N')) game_.pawn_or_knight.reset();
  if (!word.starts_with('P') || std::exchange(game_.has_named_pawn, true)) return;
  const auto moves_knight = [](const Row& row) {
    return row.move && piece_on(row.position, row.move.from()) == Piece::knight;
  };
  if (std::ranges::none_of(std::span(out_.rows).subspan(game_.first_row), moves_knight) &&
      is_legal_text(out_.rows.back().position, 'N' + std::string(word.substr(1))))
    game_.pawn_or_knight = {word, place};
}

void GameReader::comment(std::string_view comment, std::size_t place) {
  if (game_.is_ignored || game_.illegal_move) return;
  find_annotations(comment, in_slice(place), game_.plies, annotations_);
  if (metadata_) metadata_->read_comment(comment, game_.plies, in_slice(place));
}

// A semicolon also strikes out moves, with their comments, so a score or a clock after it may be another position's.
void GameReader::line_comment(std::string_view text, std::size_t place) {
  const std::size_t before = annotations_.size();
  if (!game_.is_ignored && !game_.illegal_move) find_annotations(text, in_slice(place), game_.plies, annotations_);
  for (ScoreAnnotation& annotation : std::span(annotations_).subspan(before))
    annotation = {ScoreSyntax::unknown, {}, annotation.text, annotation.place, game_.plies};
}

// lichess-bot gives its principal variation after its move, and the score of that search at the variation's end.
void GameReader::variation_score(std::string_view first_move, std::string_view comment, std::size_t place) {
  if (game_.is_ignored || game_.illegal_move || game_.plies == 0 || first_move != game_.last_move) return;
  std::vector<ScoreAnnotation> found;
  find_annotations(comment, in_slice(place), game_.plies, found);
  if (found.size() != 1 || !found[0].has_depth) return;
  if (found[0].syntax != ScoreSyntax::eval_pawns && found[0].syntax != ScoreSyntax::eval_mate) return;
  annotations_.emplace_back(found[0]).syntax = ScoreSyntax::eval_variation;
}

void GameReader::remove_last_move() {
  out_.rows.pop_back();
  out_.rows.back().move = Move();
  --game_.plies;
}

void GameReader::end_within_line() {
  if (record_ != nullptr || !game_.has_tags) return;
  out_.statistics.ends_within_record = !out_.tally.notes.contains(missing_marker_note);
  // O-O is the only legal move whose text begins that of another.
  if (game_.is_ignored || game_.illegal_move || !is_one_of(game_.last_move, {"O-O", "0-0"}) || game_.is_forfeit) return;
  const Position& position = out_.rows[out_.rows.size() - 2].position;
  if (const Move queenside = castling_move(position, false); queenside && may_castle(position, queenside)) {
    remove_last_move();
    game_.last_move = {};
    out_.note("the text ends in a move that may be cut, and that is left out", "O-O", game_.place);
  }
}

// A variation that has lost its brackets can be legal after the main line, but its move numbers are too low. Only
// White's are compared, because some programs miscount Black's.
void GameReader::validate_move_numbers() {
  const unsigned parity = std::to_underlying(out_.rows[game_.first_row].position.turn);
  const auto get_start_number = [](MoveNumber number) {
    unsigned value = 0;
    take_digits(number.text, value);
    return std::int64_t{value} - static_cast<std::int64_t>(number.plies / 2);
  };
  MoveNumber last = game_.last_numbers[parity];
  if (get_start_number(last) < get_start_number(game_.first_numbers[parity]))
    fail("the move numbers go back", game_.place, take_word(last.text));
}

void GameReader::fail(const char* reason, std::size_t place, std::string_view culprit) {
  give_up(BadRecord(reason, culprit), place);
}

void GameReader::give_up(const BadRecord& bad, std::size_t place) {
  out_.rows.resize(game_.first_row);
  if (!std::exchange(game_.is_ignored, true)) out_.skip(bad, in_slice(place));
}

void GameReader::settle_suspects() {
  if (const auto& suspect = game_.pawn_or_knight) return fail(foreign_letter, suspect->place, suspect->word);
  // When neither player turns up, the result is 0-0, which is no castling.
  const bool may_be_forfeit = game_.is_forfeit || (game_.plies == 0 && !game_.fen);
  if (may_be_forfeit && game_.last_move == "0-0" && !game_.marker) {
    game_.marker = no_result;
    if (std::exchange(game_.illegal_move, std::nullopt)) return;
    remove_last_move();
  }
  if (!game_.illegal_move) return;
  // Players put the kings in the centre of an electronic board to show the result, and engines lose by such a move.
  const auto& [word, place] = *game_.illegal_move;
  if (game_.plies == 0) fail(illegal_move, place, word);
  else out_.note("the last move of a game is illegal, and is left out", word, in_slice(place));
}

std::int8_t GameReader::settled_result() {
  std::int8_t result = no_result;
  for (const std::int8_t said : {game_.result_tag.value_or(no_result), game_.marker.value_or(no_result),
                                 record_ != nullptr ? record_->result : no_result}) {
    if (said == no_result || said == result) continue;
    if (std::exchange(result, said) == no_result) continue;
    ++out_.tally.notes[record_ != nullptr ? "the game and its result column disagree, so no result is stored"
                                          : "Result tag and result marker disagree, so no result is stored"];
    return no_result;
  }
  const Position& last = out_.rows.back().position;
  if (result != no_result && mover_result(result, last.turn) != -1 && is_checkmate(last)) {
    // A column may hold the results of one player, whichever colour that player had.
    out_.note("the checkmated side has not lost, so no result is stored; results must be White's", game_.last_move,
              game_.place);
    return no_result;
  }
  return result;
}

void GameReader::end() {
  set_up_start();
  if (game_.objection != nullptr && (game_.plies > 0 || game_.fen)) out_.pass_over(game_.objection, game_.plies + 1);
  if (!game_.is_ignored) settle_suspects();
  if (!game_.is_ignored) validate_move_numbers();
  if (game_.is_ignored) return;
  // chess.com's JSON gives a start position even where it has no moves.
  if (game_.plies == 0 && (!game_.fen || (record_ != nullptr && out_.rows.back().position == start_position()))) {
    if (game_.has_tags || record_ != nullptr) ++out_.tally.notes["game without moves"];
    out_.rows.resize(game_.first_row);
    return;
  }
  const std::int8_t result = settled_result();
  if (!game_.marker && game_.plies > 0 && record_ == nullptr) ++out_.tally.notes[missing_marker_note];
  const std::span<Row> rows = std::span(out_.rows).subspan(game_.first_row);
  for (Row& row : rows) row.result = mover_result(result, row.position.turn);
  if (metadata_) metadata_->attach_to_game(rows);
  if (annotations_.empty()) return;
  resolve_syntaxes(annotations_, game_.plies);
  apply_scores_(annotations_, rows, out_);
}

bool begins_like_game(std::string_view text, const Position& start) {
  text = trim_front(text);
  if (text.starts_with('{')) take_until(text, '}');
  text = trim_front(text);
  if (take(text, std::to_string(start.fullmove) + '.')) take_while(text, [](char letter) { return letter == '.'; });
  const std::string_view move = take_word(text);
  return !move.empty() && move.size() < 8 && is_legal_text(start, move);
}

}  // namespace forkscan::pgn
