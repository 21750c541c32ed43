// bullet's text: "FEN | score | result".
#include "chess/fen.hpp"
#include "formats/labels/label_reader.hpp"
#include "formats/lines.hpp"

namespace forkscan {
namespace {

WrittenLabels labels_between_bars(std::string_view head) {
  WrittenLabels written;
  for (std::string_view line : first_lines(head, npos)) {
    take_until(line, '|');
    written.scores.push_back(trim(take_until(line, '|')));
    written.results.push_back(trim(take_until(line, '|')));
  }
  return written;
}

class BulletTextReader final : public LineReader {
 public:
  explicit BulletTextReader(Head& head) : BulletTextReader(head, labels_between_bars(head.bytes)) {}

 private:
  BulletTextReader(Head& head, const WrittenLabels& written)
      : labels_(head, written),
        has_whole_scores_(head.options.score_unit.empty() && holds_for_most(written.scores, [](std::string_view text) {
                            return to_number<int>(text).has_value();
                          })) {}

  void parse_line(std::string_view line, std::size_t place, ParsedRows& out) const override {
    Row& row = out.add_row(place);
    row.has_ply = read_fen(take_until(line, '|'), row.position, FenFields::two_or_more);
    const std::string_view score = trim(take_until(line, '|')), result = trim(take_until(line, '|'));
    if (score.empty() || result.empty()) reject("a label is missing after the FEN");
    // Among integers, a fraction is one bad label, and no reason to ask for the file's unit.
    if (has_whole_scores_ && score.contains('.'))
      out.note_unreadable_label("score that is no integer, stored as no score", score, place);
    else row.score = labels_.score(score, row, out);
    row.result = labels_.result(result, row, out);
    if (!line.empty()) out.note(unread_label_note, trim(line), place);
  }

  LabelReader labels_;
  bool has_whole_scores_;
};

class BulletTextExporter final : public Exporter {
  void add(const Row& row, const Origin& /*origin*/, std::string& out) override {
    append_fen(out, row.position);
    out += fmt::format(" | {} | {}\n", for_side(row.position.turn, row.score),
                       std::array{"0.0", "0.5", "1.0"}[for_side(row.position.turn, row.result) + 1]);
  }
};

bool is_bullet_text(const Head& head) {
  const std::vector<std::string_view> lines = first_lines(head.bytes, 1);
  // With a header it is a table, whose columns may mean something else.
  if (!lines.empty() && lines[0].contains('|') && folded(lines[0]).starts_with("fen") &&
      folded(lines[0]) != "fenscoreresult")
    return false;
  const bool has_more_columns = !lines.empty() && std::ranges::count(lines[0], '|') > 2;
  if (has_more_columns && head.options.numbers_columns()) return false;
  return holds_for_most(fen_tails(head.bytes), [](std::string_view tail) {
    if (!take_after_spaces(tail, "|") || !parse_evaluation(trim(take_until(tail, '|')))) return false;
    const std::optional<Evaluation> third = parse_evaluation(trim(tail.substr(0, tail.find('|'))));
    return !tail.empty() && (!third || third->size <= 2);  // A larger number is no result.
  });
}

}  // namespace

extern const Format bullet_text_format{
    "bullet-text",
    "bullet-text",
    Format::text,
    is_bullet_text,
    make_reader<BulletTextReader>,
    {make_exporter<BulletTextExporter>, "centipawns", ExportFormat::needs_score | ExportFormat::needs_result}};

}  // namespace forkscan
