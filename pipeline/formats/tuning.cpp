// Tuning lists: a FEN, and then a result, a score, or both. "FEN [1.0] -154", "FEN; 1-0" and "FEN 35" are all such.
#include "chess/fen.hpp"
#include "formats/labels/label_reader.hpp"
#include "formats/lines.hpp"

namespace forkscan {
namespace {

constexpr bool parts_labels(char letter) { return is_space(letter) || letter == ';' || letter == '|'; }

// Empty at the end of the line. A comma inside a label is a decimal comma.
std::string_view take_label(std::string_view& tail) {
  take_while(tail, [](char letter) { return parts_labels(letter) || letter == ','; });
  if (!tail.starts_with('[')) return take_while(tail, [](char letter) { return !parts_labels(letter); });
  const std::string_view label = tail.substr(0, std::min(tail.find(']'), tail.size() - 1) + 1);
  tail.remove_prefix(label.size());
  return label;
}

// A halfmove clock is not negative, is 0 after a double step, and is rarely high on a full board.
bool is_plausible_clock(int clock, const Position& position) {
  if (position.en_passant != no_square) return clock == 0;
  constexpr int max_clock = 150;  // The game is drawn by then.
  return clock >= 0 && clock <= (count(position.occupied()) > 20 ? 40 : max_clock);
}

// Whether the one number after a FEN's four fields cannot be its halfmove clock. From one ply to the next, a clock
// either rises by one or falls to 0.
bool has_labels_for_clocks(const Head& head) {
  std::size_t valid_clock_count = 0, invalid_clock_count = 0;
  std::size_t signed_numbers = 0, lines = 0, lone_results = 0, zeros = 0;
  std::optional<Row> last;
  for (std::string_view line : first_lines(head.bytes)) {
    Row row;
    try {
      take_fen(line, row.position, FenFields::just_four);
    } catch (const BadRecord&) {
      continue;
    }
    ++lines;
    const std::string_view first = take_word(line);
    const std::optional<int> clock = to_number<int>(first);
    if (!clock) continue;
    signed_numbers += is_digit(first[0]) ? 0 : 1;
    lone_results += line.empty() && *clock <= 2 ? 1 : 0;
    zeros += *clock == 0 ? 1 : 0;
    if (const std::optional<int> move_number = to_number<int>(take_word(line));
        move_number > 1 || (move_number == 1 && *clock == 0)) {
      ++valid_clock_count;
      continue;
    }
    row.position.halfmove = *clock;
    if (!is_plausible_clock(*clock, row.position)) ++invalid_clock_count;
    else if (last && may_follow(*last, row))
      ++(*clock == 0 || *clock == last->position.halfmove + 1 ? valid_clock_count : invalid_clock_count);
    last = row;
  }
  // Among many positions, some clock is above 2.
  const bool are_results =
      lines > 0 && lone_results == lines && (!head.options.result_values.empty() || (lines >= 50 && zeros < lines));
  return are_results || (invalid_clock_count >= 2 && invalid_clock_count > 3 * valid_clock_count + zeros / 2) ||
         10 * signed_numbers > lines;
}

// Which labels the lines of one list have, and in which order.
struct ListLayout {
  enum class Order : std::uint8_t { result_first, score_first, score_alone, unknown };

  FenFields fields;
  std::vector<std::string_view> tails;
  Order order = Order::unknown;

  explicit ListLayout(const Head& head)
      : fields(has_labels_for_clocks(head) ? FenFields::just_four : FenFields::four_or_more),
        tails(fen_tails(head.bytes, fields == FenFields::just_four ? 4 : 6)) {
    const auto is_marked = [](std::string_view label) {
      return label.starts_with('[') || parse_game_result(unwrapped(label));
    };
    const auto is_score = [](std::string_view label) { return parse_evaluation(label).has_value(); };
    const auto is_result = [](std::string_view label) {
      return parse_result(unwrapped(label)) || is_one_of(label, {"-1", "2", "-1.0", "2.0"});
    };
    const auto is_absent = [](std::string_view label) { return label.empty(); };
    const auto first = labels_at(0), second = labels_at(1);
    const auto nearly_all = [](const auto& labels, auto test) {
      return !labels.empty() && 10 * std::ranges::count_if(labels, test) >= 9 * std::ssize(labels);
    };
    const bool result_is_second = !holds_for_most(first, is_marked) && holds_for_most(first, is_score) &&
                                  (holds_for_most(second, is_marked) || nearly_all(second, is_result));
    if (result_is_second) order = Order::score_first;
    else if (holds_for_most(first, is_marked) || nearly_all(first, is_result)) order = Order::result_first;
    else if (nearly_all(first, is_score) && holds_for_most(second, is_absent)) order = Order::score_alone;
  }

  [[nodiscard]] std::vector<std::string_view> labels_at(int place) const {
    std::vector<std::string_view> labels;
    for (std::string_view tail : tails) {
      for (int earlier = 0; earlier < place; ++earlier) take_label(tail);
      labels.push_back(take_label(tail));
    }
    return labels;
  }

  [[nodiscard]] WrittenLabels written() const {
    if (order == Order::score_alone) return {.scores = labels_at(0)};
    const int result_place = order == Order::score_first ? 1 : 0;
    const std::vector<std::string_view> results = labels_at(result_place);
    return {.scores = labels_at(1 - result_place),
            .results = results,
            .results_may_be_any_numbers = !holds_for_most(results, [](auto text) { return text.starts_with('['); })};
  }
};

class TuningReader final : public LineReader {
 public:
  explicit TuningReader(Head& head) : TuningReader(head, ListLayout(head)) {}

 private:
  using Order = ListLayout::Order;

  TuningReader(Head& head, const ListLayout& layout)
      : fields_(layout.fields), order_(layout.order), labels_(head, layout.written()) {}

  void parse_line(std::string_view line, std::size_t place, ParsedRows& out) const override {
    Row& row = out.add_row(place);
    row.has_ply = take_fen(line, row.position, fields_);
    const std::string_view first = take_label(line), second = order_ == Order::score_alone ? "" : take_label(line);
    if (first.empty() || (order_ == Order::score_first && second.empty())) reject("a label is missing after the FEN");
    if (const std::string_view more = take_label(line); !more.empty()) reject("stray text after the labels", more);
    const bool score_first = order_ == Order::score_first || order_ == Order::score_alone;
    if (order_ != Order::score_alone) row.result = labels_.result(score_first ? second : first, row, out);
    row.score = labels_.score(score_first ? first : second, row, out);
  }

  FenFields fields_;
  Order order_;
  LabelReader labels_;
};

bool is_tuning_list(const Head& head) {
  const ListLayout layout(head);
  if (holds_for_most(layout.tails, [](std::string_view tail) { return trim_front(tail).starts_with('['); }))
    return true;
  if (layout.order == ListLayout::Order::unknown) return false;
  // After a separator, bare numbers are the columns of a table, and may be anything.
  const auto has_separator = [](std::string_view tail) { return tail.find_first_of(",;|\t") == 0; };
  if (!holds_for_most(layout.tails, has_separator)) return true;
  const auto is_plainly_a_result = [](std::string_view tail) {
    const std::string_view label = take_label(tail);
    const std::string_view next = take_label(tail);
    if (label.starts_with('[')) return next.empty() || parse_evaluation(next).has_value();
    return next.empty() && (parse_game_result(unwrapped(label)) || is_one_of(label, {"1.0", "0.5", "0.0"}));
  };
  const bool has_header = std::ranges::any_of(first_lines(head.bytes, 10), [](std::string_view line) {
    return !begins_with_board(line) && !line.starts_with("sep=") && line.find_first_of(",;|\t") < line.size() - 1;
  });
  return !head.options.names_label_columns() && !has_header && layout.order == ListLayout::Order::result_first &&
         holds_for_most(layout.tails, is_plainly_a_result);
}

}  // namespace

extern const Format tuning_format{"tuning", "tuning", Format::text, is_tuning_list, make_reader<TuningReader>};

}  // namespace forkscan
