#include "formats/pgn/comments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace forkscan::pgn {
namespace {

bool is_mate(const Evaluation& evaluation) { return evaluation.kind != Evaluation::Kind::points; }

ScoreAnnotation unknown_annotation(std::string_view text) { return {ScoreSyntax::unknown, {}, trim(text)}; }

// "0,05" and "-0,30" cannot be a score and a depth, as "0,30" can.
bool has_decimal_comma(std::string_view score, std::string_view depth) {
  if (depth.empty() || !is_digit(depth[0]) || depth.find_first_not_of('0') == npos) return false;
  return score == "-0" || depth[0] == '0';
}

// What follows "[%eval": "0.30", "0.30,16", "0.30/16", "-77,23" or "#3".
ScoreAnnotation eval_command(std::string_view command, std::string_view value) {
  const std::string_view score = trim(take_while(value, [](char letter) { return letter != ',' && letter != '/'; }));
  const std::optional<Evaluation> evaluation = parse_evaluation(score);
  if (!evaluation) return unknown_annotation(command);
  const bool has_depth = take(value, ",");
  ScoreAnnotation annotation{ScoreSyntax::eval_pawns, *evaluation, command, 0, 0, has_depth};
  if (is_mate(*evaluation)) {
    if (has_depth) annotation.syntax = ScoreSyntax::eval_mate;
  } else if (!std::ranges::contains(score, '.')) {
    if (has_depth && has_decimal_comma(score, value))
      return {.syntax = ScoreSyntax::unknown, .text = command, .doubt = ScoreAnnotation::Doubt::decimal_comma};
    annotation.syntax = has_depth ? ScoreSyntax::eval_depth : ScoreSyntax::eval_whole;
  }
  value = trim_front(value);
  if (has_depth) take_digits(value, annotation.depth);
  return annotation;
}

// What follows "[%evp": the first and the last ply, and White's score for each. A mate in n plies is 30000 - n.
void add_eval_list(std::string_view command, std::string_view list, std::vector<ScoreAnnotation>& annotations) {
  std::vector<std::optional<int>> numbers;
  while (!list.empty()) numbers.push_back(to_number<int>(trim(take_until(list, ','))));
  const auto is_sound = [](std::optional<int> value) { return value && *value >= -32768 && *value <= 32767; };
  if (numbers.size() < 2 || !std::ranges::all_of(numbers, is_sound) || *numbers[0] < 0 ||
      *numbers[1] - *numbers[0] != std::ssize(numbers) - 3)
    return annotations.push_back(unknown_annotation(command));
  constexpr int mate = 30000, longest_mate = 500;
  for (std::size_t plies = *numbers[0]; const std::optional<int> value : std::span(numbers).subspan(2)) {
    const int size = std::abs(*value);
    const Evaluation evaluation = size < mate - longest_mate
                                      ? Evaluation{Evaluation::Kind::points, *value < 0, 1.0 * size}
                                      : Evaluation{Evaluation::Kind::mate, *value < 0, 1.0 * mate - size};
    if (size <= mate)
      annotations.push_back({ScoreSyntax::eval_list, evaluation, command, 0, plies});  // 32767 is no score.
    ++plies;
  }
}

bool has_two_decimals(std::string_view score) {
  return score.size() > 3 && has_point(score.substr(score.size() - 3, 1));
}

// Whether it begins as an engine's line does: "e2-e4", "Nb1-c3", "O-O".
bool begins_with_move(std::string_view line) {
  const std::string_view move = take_word(line);
  return move.starts_with("O-O") || move.starts_with("0-0") ||
         (move.size() < 12 && move.find_first_of("12345678") != npos);
}

// An engine's report on its own move: "+0.40/9 0.02s" or, from OpenBench, "+0.40 9/14 20 9000". Arena puts the
// engine's line first, in brackets.
std::optional<ScoreAnnotation> search_report(std::string_view comment) {
  std::string_view rest = comment;
  const bool has_line = take(rest, "(");
  if (has_line && !begins_with_move(take_until(rest, ')'))) return std::nullopt;
  std::string_view depth = take_word(rest);
  const bool depth_is_apart = !std::ranges::contains(depth, '/');
  const std::string_view score = take_until(depth, '/');
  std::optional<Evaluation> evaluation = parse_evaluation(score);
  if (!evaluation) return std::nullopt;
  if (depth_is_apart) depth = take_word(rest);
  const bool is_plainly_a_score = is_mate(*evaluation) || has_two_decimals(score);
  if (depth.empty() || !is_digit(depth[0]) || (depth_is_apart && !(is_plainly_a_score && depth.contains('/'))))
    return std::nullopt;

  const bool in_pawns = has_point(score);
  if (has_line && !in_pawns && !is_mate(*evaluation)) return std::nullopt;
  constexpr double xboard_mate = 1000;  // XBoard writes a mate in n moves as 1000 pawns and n hundredths.
  if (in_pawns && evaluation->size > xboard_mate && evaluation->size < xboard_mate + 5)
    evaluation = {Evaluation::Kind::mate_in_moves, evaluation->negative,
                  std::round(100 * (evaluation->size - xboard_mate))};
  constexpr double cutechess_mate =
      10000;  // cutechess writes a long mate as 10000 pawns, less a hundredth for each ply.
  if (in_pawns && evaluation->size > cutechess_mate - 10 && evaluation->size < cutechess_mate)
    evaluation = {Evaluation::Kind::mate, evaluation->negative, std::round(100 * (cutechess_mate - evaluation->size))};
  const std::string_view time = take_word(rest);
  const bool may_be_in_pawns = is_mate(*evaluation) && !time.ends_with("ms");  // Only c-chess-cli writes milliseconds.
  const ScoreSyntax syntax = has_line          ? ScoreSyntax::arena
                             : in_pawns        ? ScoreSyntax::report_pawns
                             : may_be_in_pawns ? ScoreSyntax::report_mate
                                               : ScoreSyntax::report_whole;
  const bool has_time = !time.empty() && is_digit(time[0]) && (in_pawns || time.ends_with('s'));
  if (!is_plainly_a_score && !time.empty() && is_letter(time[0])) return unknown_annotation(comment);  // "1.5/2 so far"
  const bool is_sure = is_plainly_a_score || has_time || has_line || (in_pawns && !is_digit(score[0]) && time.empty());
  ScoreAnnotation annotation{.syntax = syntax, .evaluation = *evaluation, .text = comment, .has_depth = true};
  if (!is_sure) annotation.doubt = ScoreAnnotation::Doubt::may_be_prose;
  take_digits(depth, annotation.depth);
  return annotation;
}

// Whether it is "+35", or has a word such as "+0.3", "0.35", "#-3" or "20cp".
bool mentions_score(std::string_view comment) {
  if (comment.find_first_of("+-") == 0 && parse_evaluation(comment)) return true;
  const auto in_word = [](char letter) {
    return is_digit(letter) || is_letter(letter) || letter == '.' || letter == '+' || letter == '-' || letter == '#';
  };
  while (!comment.empty()) {
    const std::string_view word = take_while(comment, in_word);
    take_while(comment, [&](char letter) { return !in_word(letter); });
    if (word.ends_with("cp") && (word.size() == 2 || parse_evaluation(word.substr(0, word.size() - 2)))) return true;
    if (word.size() < 2 || !is_digit(word.back()) || word.contains('e')) continue;  // 1.e4 is no 10000.
    const bool has_sign = word.find_first_of("+-") != npos;
    if (const std::optional<Evaluation> score = parse_evaluation(word))
      if (has_two_decimals(word) || (has_sign && (is_mate(*score) || word.contains('.')))) return true;
  }
  return false;
}

// All but the commands in square brackets.
std::optional<ScoreAnnotation> free_text_annotation(std::string_view comment) {
  if (const std::size_t at = comment.find("wv="); at != npos) {
    std::string_view value = comment.substr(at + 3);
    value = take_while(value, [](char letter) { return letter != ',' && !is_space(letter); });
    const std::optional<Evaluation> score = parse_evaluation(value);
    return score ? ScoreAnnotation{ScoreSyntax::tcec, *score, comment} : unknown_annotation(value);
  }
  if (std::optional<ScoreAnnotation> report = search_report(comment)) return report;
  if (!mentions_score(comment)) return std::nullopt;
  const bool in_brackets = comment.starts_with('(') && comment.ends_with(')');
  const auto score = parse_evaluation(in_brackets ? comment.substr(1, comment.size() - 2) : comment);
  return score ? ScoreAnnotation{ScoreSyntax::bare, *score, comment} : unknown_annotation(comment);
}

// Returns whether one of them is an [%eval].
bool add_commands(std::string_view comment, std::vector<ScoreAnnotation>& annotations) {
  bool has_eval = false;
  for (std::size_t at = comment.find('%'); at != npos; at = comment.find('%', at + 1)) {
    std::string_view value = comment.substr(at + 1);
    const bool is_eval = value.size() > 1 && (value[0] | ' ') == 'e' && (value[1] | ' ') == 'v';
    if (at == 0 || comment[at - 1] != '[' || !(is_eval || take(value, "wdl"))) continue;
    value = value.substr(0, value.find(']'));
    const std::string_view command = comment.substr(at - 1, value.data() + value.size() + 2 - &comment[at]);
    if (take(value, "evp")) add_eval_list(command, value, annotations);
    else if (!take(value, "eval")) annotations.push_back(unknown_annotation(command));
    else if (!std::exchange(has_eval, true)) annotations.push_back(eval_command(command, value));
  }
  return has_eval;
}

// Takes "1.5" or "12.34".
std::optional<double> take_short_fraction(std::string_view& text) {
  unsigned digits = 0;
  const std::size_t whole = take_digits(text, digits);
  const std::size_t decimals = take(text, ".") ? take_digits(text, digits) : 0;
  if (whole == 0 || whole > 4 || decimals == 0 || decimals > 2) return std::nullopt;
  return digits / (decimals == 1 ? 10.0 : 100.0);
}

// A short cut for the comments that Lichess writes: "[%eval -1.5]", perhaps with " [%clk 0:03:00]".
std::optional<ScoreAnnotation> usual_eval(std::string_view comment) {
  std::string_view rest = comment;
  if (!take(rest, "[%eval ")) return std::nullopt;
  const bool negative = take(rest, "-");
  const std::optional<double> pawns = take_short_fraction(rest);
  if (!pawns || !take(rest, "]")) return std::nullopt;
  const std::string_view command(comment.data(), rest.data());
  if (!rest.empty() && (!take(rest, " [%clk ") || find_any<'%'>(rest) != npos)) return std::nullopt;
  return ScoreAnnotation{ScoreSyntax::eval_pawns, {Evaluation::Kind::points, negative, *pawns}, command};
}

// The syntaxes that one game uses, not counting those of its mates.
class GameSyntaxes {
 public:
  using enum ScoreSyntax;

  GameSyntaxes(const std::vector<ScoreAnnotation>& annotations, std::size_t plies) {
    std::array<std::size_t, std::to_underlying(unknown) + 1> times{};
    for (const ScoreAnnotation& annotation : annotations) {
      // Only ChessGUI puts the sign before the #.
      used_[std::to_underlying(eval_depth)] |= annotation.syntax == eval_mate && annotation.text.contains("-#");
      if (is_mate(annotation.evaluation)) continue;
      // An engine reports on most of its moves; an annotator gives a match's standing once.
      const std::size_t seen = ++times[std::to_underlying(annotation.syntax)];
      used_[std::to_underlying(annotation.syntax)] |=
          annotation.doubt != ScoreAnnotation::Doubt::may_be_prose || (seen >= 2 && 3 * seen >= plies);
      has_pawns_with_depth_ |= annotation.syntax == eval_pawns && annotation.has_depth;
    }
  }

  [[nodiscard]] ScoreSyntax settled(const ScoreAnnotation& annotation) const {
    switch (annotation.syntax) {
      case eval_whole:
      case eval_pawns: return first_used({eval_pawns, eval_whole}, eval_pawns);
      case eval_depth: return has_pawns_with_depth_ ? eval_pawns : eval_depth;
      case eval_mate:
        return has_pawns_with_depth_ ? eval_pawns : first_used({report_pawns, eval_depth, eval_pawns}, eval_mate);
      case report_mate: return first_used({report_pawns, report_whole}, report_mate);
      default:
        return annotation.doubt == ScoreAnnotation::Doubt::may_be_prose ? first_used({annotation.syntax}, unknown)
                                                                        : annotation.syntax;
    }
  }

 private:
  [[nodiscard]] ScoreSyntax first_used(std::initializer_list<ScoreSyntax> choices, ScoreSyntax otherwise) const {
    for (const ScoreSyntax choice : choices)
      if (used_[std::to_underlying(choice)]) return choice;
    return otherwise;
  }

  std::array<bool, std::to_underlying(unknown) + 1> used_{};
  bool has_pawns_with_depth_ = false;
};

}  // namespace

// Not inlined, to keep it out of the scanner's loop over moves.
[[gnu::noinline]] void find_annotations(std::string_view comment, std::size_t place, std::size_t plies,
                                        std::vector<ScoreAnnotation>& annotations) {
  comment = trim(comment);
  // Most comments hold a clock and nothing else.
  if (comment.starts_with("[%clk") && find_any<']'>(comment) == comment.size() - 1) return;
  if (const std::optional<ScoreAnnotation> eval = usual_eval(comment))
    return annotations.push_back({eval->syntax, eval->evaluation, eval->text, place, plies});
  const std::size_t before = annotations.size();
  const bool has_eval = add_commands(comment, annotations);
  while (!has_eval && comment.starts_with("[%")) {
    take_until(comment, ']');
    comment = trim_front(comment);
  }
  if (!has_eval && !comment.empty())
    if (const std::optional<ScoreAnnotation> annotation = free_text_annotation(comment))
      annotations.push_back(*annotation);
  for (ScoreAnnotation& annotation : std::span(annotations).subspan(before)) {
    annotation.place = place;
    if (annotation.syntax != ScoreSyntax::eval_list) annotation.plies = plies;
  }
}

void resolve_syntaxes(std::vector<ScoreAnnotation>& annotations, std::size_t plies) {
  const GameSyntaxes syntaxes(annotations, plies);
  for (ScoreAnnotation& annotation : annotations) {
    const ScoreSyntax syntax = syntaxes.settled(annotation);
    // Among an engine's reports, CCRL writes that engine's mates as [%eval #3,40], in moves.
    if (annotation.syntax == ScoreSyntax::eval_mate && syntax == ScoreSyntax::report_pawns)
      annotation.evaluation.kind = Evaluation::Kind::mate_in_moves;
    annotation.syntax = syntax;
  }
}

}  // namespace forkscan::pgn
