// Reads the scores and results of lists and tables, whose formats leave their meaning open.
#pragma once

#include "formats/format.hpp"
#include "formats/labels/values.hpp"

namespace forkscan {

// The labels of a source's first records, as they are written.
struct WrittenLabels {
  std::vector<std::string_view> scores, results;
  std::string_view score_heading, result_heading;
  bool results_may_be_any_numbers = false;  // Else a file of just 0 and 1 holds points, as its format says.
};

class LabelReader {
 public:
  // Settles the head's convention: from the options, else from the headings and the values, else as it is.
  // Throws Failure where those leave the unit of the scores or the values of the results open.
  LabelReader(Head& head, const WrittenLabels& written);

  // Each returns the mover's label for `row`, which has its position and its offset. Unreadable text gives no label,
  // and is counted in `out`. They throw Failure for a number whose meaning is unknown.
  std::int16_t score(std::string_view text, const Row& row, ParsedRows& out) const;
  std::int8_t result(std::string_view text, const Row& row, ParsedRows& out) const;

  std::int16_t score(const Evaluation& evaluation, const Row& row, Tally& tally) const {
    return mover_score(evaluation, convention_, scale_, row.position, tally);
  }
  [[nodiscard]] bool knows_unit() const { return knows_unit_; }
  [[nodiscard]] bool knows_result_values() const { return knows_result_values_; }
  // Nothing for text that is no result.
  [[nodiscard]] std::optional<std::int8_t> try_result(std::string_view text, Color mover) const;

 private:
  void read_headings(const WrittenLabels& written);
  void settle_result_values(const WrittenLabels& written, const ReadOptions& options);
  [[noreturn]] void ask_for_unit(std::string_view score) const;
  [[noreturn]] void ask_for_result_values() const;

  std::string name_;
  Convention convention_;
  double scale_ = 1;
  bool knows_unit_ = false;
  bool has_integer_scores_ = false;  // The first scores are centipawns, although they may be written as 17.0.
  bool knows_result_values_ = true;
};

// Returns the words of a heading, folded: "cp_score", "evalCp" and "Eval (CP)" all contain "cp".
std::vector<std::string> split_heading(std::string_view heading);

// Without the quotes or square brackets round it, if it has any.
std::string_view unwrapped(std::string_view label);

}  // namespace forkscan
