#include "formats/labels/label_reader.hpp"

#include <algorithm>
#include <cmath>

namespace forkscan {
namespace {

bool has_word(std::string_view heading, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(split_heading(heading), [&](std::string_view word) { return is_one_of(word, words); });
}

// Returns whether `score` may be an integer with a thousands separator, such as "1,232" or "-1.232".
bool may_have_thousands(std::string_view score, double size) {
  return score.size() > 4 && has_point(score.substr(score.size() - 4, 1)) && size >= 1;
}

std::optional<Side> side_in(std::string_view heading) {
  if (has_word(heading, {"stm", "mover", "relative"}) || folded(heading).contains("sidetomove")) return Side::mover;
  return has_word(heading, {"white"}) ? std::optional(Side::white) : std::nullopt;
}

// What a source's first scores are like.
struct ScoreSizes {
  std::string_view fraction;  // One that is no whole number, if there is any.
  bool has_points = false;
  double largest = 0;

  explicit ScoreSizes(const std::vector<std::string_view>& scores) {
    for (const std::string_view text : scores) {
      const std::optional<Evaluation> score = parse_evaluation(text);
      if (!score || score->kind != Evaluation::Kind::points) continue;
      if (may_have_thousands(text, score->size) && text.contains(',')) continue;
      if (score->size != std::floor(score->size)) fraction = text;
      has_points |= has_point(text);
      largest = std::max(largest, score->size);
    }
  }
};

// "white", "black" or "draw".
std::optional<std::int8_t> parse_winner(std::string_view text) {
  constexpr std::array<std::string_view, 3> winners{"black", "draw", "white"};
  const auto* const found = std::ranges::find(winners, folded(text));
  if (found == winners.end()) return std::nullopt;
  return static_cast<std::int8_t>(found - winners.begin() - 1);
}

}  // namespace

std::vector<std::string> split_heading(std::string_view heading) {
  const auto is_capital = [](char character) { return character >= 'A' && character <= 'Z'; };
  const auto is_separator = [](char character) { return !is_letter(character); };
  std::vector<std::string> words;
  for (take_while(heading, is_separator); !heading.empty(); take_while(heading, is_separator)) {
    const char* const start = heading.data();
    take_while(heading, is_capital);
    take_while(heading, [&](char character) { return is_letter(character) && !is_capital(character); });
    words.push_back(folded({start, heading.data()}));
  }
  return words;
}

std::string_view unwrapped(std::string_view label) {
  if (label.size() < 2 || is_digit(label[0])) return label;
  for (const auto& [open, close] : {std::pair("[", "]"), std::pair("\"", "\""), std::pair("“", "”")})
    if (std::string_view inner = label; take(inner, open) && inner.ends_with(close))
      return trim(inner.substr(0, inner.size() - std::string_view(close).size()));
  return label;
}

LabelReader::LabelReader(Head& head, const WrittenLabels& written) : name_(head.name), convention_(head.convention) {
  const ReadOptions& options = head.options;
  read_headings(written);
  const ScoreSizes sizes(written.scores);
  // Small fractions under "cp" are pawns, or have been scaled for a net.
  if (convention_.unit == Unit::centipawns && !sizes.fraction.empty() && sizes.largest < 30) knows_unit_ = false;
  head.names_centipawns = knows_unit_ && convention_.unit == Unit::centipawns;
  convention_ = with_options(convention_, options);
  knows_unit_ |= !options.score_unit.empty();
  // pandas writes 17.0 in a column with gaps. Scores in pawns would have fractions, or at least be small.
  has_integer_scores_ = sizes.fraction.empty() && (sizes.largest >= 30 || (!sizes.has_points && sizes.largest > 0));

  // These formats define whole centipawns, so the option must be meant for another input, unless the scores say so.
  const bool defines_unit = is_one_of(convention_.name, {"bullet-text", "epd", "cdb eval"});
  if (defines_unit && convention_.unit == Unit::pawns && !sizes.has_points) {
    convention_.unit = Unit::centipawns;
    if (!written.scores.empty())
      head.warnings.emplace_back("--score-unit does not apply to its whole centipawns; --score-scale converts them");
  }
  settle_result_values(written, options);

  head.origin.score_unit = convention_.stored_unit();
  // Scores that have been scaled are no longer in their unit.
  scale_ = options.find_scale(head.stored_scale == 1 ? head.origin.score_unit : "").value_or(1);
  head.origin.score_scale = head.stored_scale * scale_;
  head.scales_scores = true;
  head.convention = convention_;
}

void LabelReader::read_headings(const WrittenLabels& written) {
  const std::string_view heading = written.score_heading;
  if (has_word(heading, {"pawn", "pawns"})) convention_.unit = Unit::pawns;
  knows_unit_ = has_word(heading, {"pawn", "pawns", "cp", "centipawn", "centipawns"});
  convention_.score_side = side_in(heading).value_or(convention_.score_side);
  convention_.result_side = side_in(written.result_heading).value_or(convention_.result_side);
}

// 0 is a loss among points and a draw among signs, and 1 is a draw among half points, so the others must tell.
void LabelReader::settle_result_values(const WrittenLabels& written, const ReadOptions& options) {
  if (!options.result_values.empty() || convention_.result_values != ResultValues::points) return;
  knows_result_values_ = !written.results.empty() || !written.results_may_be_any_numbers;
  const auto has = [&](std::initializer_list<std::string_view> values) {
    return std::ranges::any_of(written.results,
                               [&](std::string_view text) { return std::ranges::contains(values, unwrapped(text)); });
  };
  const bool has_draws =
      std::ranges::any_of(written.results, [](std::string_view text) { return parse_result(unwrapped(text)) == 0; });
  const bool has_signs = has({"-1", "-1.0"}), has_twos = has({"2", "2.0"});
  const bool is_open = written.results_may_be_any_numbers
                           ? (has_draws ? has_signs || has_twos : has_signs == has_twos && has({"0", "1", "2"}))
                           : !has_draws && has_signs && has_twos;
  if (is_open) ask_for_result_values();
  if (!has_draws && has_signs) convention_.result_values = ResultValues::signs;
  if (!has_draws && has_twos) convention_.result_values = ResultValues::half_points;
}

void LabelReader::ask_for_unit(std::string_view score) const {
  throw Failure(fmt::format("{}: the score {} may be in pawns or in centipawns; say which with --score-unit", name_,
                            excerpt(score)));
}

void LabelReader::ask_for_result_values() const {
  throw Failure(
      fmt::format("{}: cannot tell what its results mean; name the numbers for a loss, a draw and a win with "
                  "--result-values{}",
                  name_, convention_.name == "table" ? ", or leave them out with --result-column none" : ""));
}

std::int16_t LabelReader::score(std::string_view text, const Row& row, ParsedRows& out) const {
  if (means_missing(text)) return no_score;
  const std::optional<Evaluation> evaluation = parse_evaluation(text);
  if (!evaluation) {
    out.note_unreadable_label("unreadable score, stored as no score", text, row.offset);
    return no_score;
  }
  const double size = evaluation->size;
  if (evaluation->kind == Evaluation::Kind::points && (has_point(text) || (size > 0 && size < 1))) {
    const bool has_thousands = convention_.unit != Unit::pawns && may_have_thousands(text, size) && scale_ < 10;
    if (has_thousands && (knows_unit_ || text.contains(','))) {
      out.note("score that may have a thousands separator, stored as no score", text, row.offset);
      return no_score;
    }
    if (!knows_unit_ && (!has_integer_scores_ || has_thousands || size != std::floor(size))) ask_for_unit(text);
  }
  return score(*evaluation, row, out.tally);
}

std::optional<std::int8_t> LabelReader::try_result(std::string_view text, Color mover) const {
  text = unwrapped(text);
  if (const std::optional<std::int8_t> result = parse_result(text, convention_.result_values))
    return convention_.result_side == Side::white ? mover_result(*result, mover) : *result;
  const std::optional<std::int8_t> winner = parse_winner(text);
  return winner ? std::optional(mover_result(*winner, mover)) : std::nullopt;
}

std::int8_t LabelReader::result(std::string_view text, const Row& row, ParsedRows& out) const {
  if (!knows_result_values_ && parse_evaluation(text)) ask_for_result_values();
  const std::optional<std::int8_t> found = try_result(text, row.position.turn);
  if (!found) out.note_unreadable_label("unreadable result, stored as no result", text, row.offset);
  return found.value_or(no_result);
}

}  // namespace forkscan
