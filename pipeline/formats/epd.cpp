// FEN lists and EPD: a FEN of four to six fields, then any operations.
#include <functional>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/labels/label_reader.hpp"
#include "formats/lines.hpp"

namespace forkscan {
namespace {

// A backslash protects a quote, unless that quote ends the operation, as in `id "C:\";`.
bool is_escaped_quote(std::string_view text, std::size_t at) {
  const std::string_view after = trim_front(text.substr(at + 1));
  return at > 0 && text[at - 1] == '\\' && !after.empty() && after[0] != ';';
}

struct Operation {
  std::string_view whole, opcode, operand;
};

// Up to the next semicolon that is not in quotes.
Operation take_operation(std::string_view& text) {
  bool quoted = false;
  std::size_t end = 0;
  for (; end < text.size() && (quoted || text[end] != ';'); ++end)
    if (text[end] == '"' && !(quoted && is_escaped_quote(text, end))) quoted = !quoted;
    else if (!quoted && !is_ascii(text[end]) && text.substr(end).starts_with("“"))
      end = std::min(text.find("”", end), text.size() - 1);
  const std::string_view whole = trim(text.substr(0, end));
  if (quoted) reject("a quote is not closed", whole);
  text = trim_front(text.substr(std::min(end + 1, text.size())));
  std::string_view operand = whole;
  const std::string_view opcode = take_word(operand);
  return {whole, opcode, unwrapped(trim(operand))};
}

// Returns the comment that follows them.
template <class Visit>
std::string_view for_each_operation(std::string_view text, Visit visit) {
  while (!text.empty() && text[0] != '#' && !text.starts_with("//"))
    if (const Operation operation = take_operation(text); !operation.whole.empty()) visit(operation);
  return text;
}

template <class Number>
Number operand_number(const Operation& operation) {
  const std::optional<Number> value = to_number<Number>(operation.operand);
  if (!value) reject("bad number in an EPD operation", operation.whole);
  return *value;
}

// EPD counts the plies to a mate down from 32767.
Evaluation centipawn_evaluation(int stored) {
  const bool is_mate = std::abs(stored) > mate_score && stored != no_score && stored != stockfish_no_score;
  const int size = is_mate ? mate_score - (32767 - std::abs(stored)) : std::abs(stored);
  return {Evaluation::Kind::points, stored < 0, static_cast<double>(size)};
}

// Comments hold anything, so a bare whole number there is not taken for a label.
bool reads_like_label(std::string_view comment) {
  return comment.starts_with("score") || comment.starts_with("result") || parse_game_result(comment) ||
         (parse_evaluation(comment) && !std::ranges::all_of(comment, is_digit));
}

// For a comment at a line's end, with its # or //.
bool mentions_label(std::string_view comment) {
  constexpr std::string_view punctuation = " \t,;=[]()\"";
  const auto in_word = [&](char letter) { return !punctuation.contains(letter); };
  take_while(comment, [](char letter) { return letter == '#' || letter == '/'; });
  while (!comment.empty()) {
    take_while(comment, std::not_fn(in_word));
    if (const std::string_view word = take_while(comment, in_word); reads_like_label(word) || word.starts_with("eval"))
      return true;
  }
  return false;
}

bool is_comment_opcode(std::string_view opcode) {
  return opcode.size() == 2 && opcode[0] == 'c' && is_digit(opcode[1]);
}

bool looks_like_label(const Operation& operation) {
  const auto& [whole, opcode, operand] = operation;
  if (is_comment_opcode(opcode)) return reads_like_label(operand);
  if (operand.empty())
    return looks_like_uci(opcode) ||
           is_one_of(folded(opcode), {"white", "black", "draw", "win", "loss", "w", "b", "d", "l"});
  if (opcode.size() < 3 && opcode != "cp") return opcode == "pm" || opcode == "pv";
  return is_one_of(folded(opcode), {"eval", "score", "cp", "mate", "result", "res", "wdl", "outcome", "bestmove"});
}

bool has_bare_fens(const Head& head) {
  return holds_for_most(fen_tails(head.bytes), [](std::string_view tail) { return tail.empty(); });
}

class EpdReader final : public LineReader {
 public:
  explicit EpdReader(Head& head) : labels_(head, labels_in(head)), has_bare_fens_(has_bare_fens(head)) {}

 private:
  static WrittenLabels labels_in(Head& head) {
    if (head.bytes.contains("cdb eval:")) head.convention = convention_named("cdb eval");
    WrittenLabels written;
    for (const std::string_view tail : fen_tails(head.bytes)) {
      try {
        for_each_operation(trim_front(tail), [&](const Operation& operation) {
          if (operation.opcode == "ce") written.scores.push_back(operation.operand);
          if (operation.opcode == "c9") written.results.push_back(operation.operand);
        });
      } catch (const BadRecord&) {
        continue;  // It is reported when the line is read.
      }
    }
    return written;
  }

  std::size_t take_usual_lines(std::string_view& text, std::size_t place, ParsedRows& out) const override {
    return has_bare_fens_ ? take_usual_fen_lines(text, place, out.rows) : 0;
  }

  void parse_line(std::string_view line, std::size_t place, ParsedRows& out) const override {
    Row& row = out.add_row(place);
    row.has_ply = take_fen(line, row.position);
    if (line.empty()) return;
    const auto comment = for_each_operation(line, [&](const Operation& operation) { apply(operation, row, out); });
    if (mentions_label(comment)) out.note(unread_label_note, comment, place);
  }

  void apply(const Operation& operation, Row& row, ParsedRows& out) const {
    const auto& [whole, opcode, operand] = operation;
    const auto in_opcode = [](char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; };
    // With "moves" the line would mean another position.
    if (!is_letter(opcode[0]) || !std::ranges::all_of(opcode, in_opcode) || opcode == "moves")
      reject("stray text after the FEN", whole);
    if (opcode == "hmvc") {
      row.position.halfmove = operand_number<std::uint16_t>(operation);
    } else if (opcode == "fmvn") {
      const auto fullmove = operand_number<std::uint16_t>(operation);
      row.has_ply = fullmove > 0;
      row.position.fullmove = std::max<std::uint16_t>(fullmove, 1);
    } else if (!apply_label(operation, row, out) && looks_like_label(operation)) {
      out.note(unread_label_note, whole, row.offset);
    }
  }

  // False if it is no label that can be read.
  bool apply_label(const Operation& operation, Row& row, ParsedRows& out) const {
    Tally& tally = out.tally;
    const Color mover = row.position.turn;
    const std::string_view opcode = operation.opcode;
    std::string_view operand = operation.operand;
    if (opcode == "dm" || (opcode == "bm" && take(operand, "#"))) {  // Both are the mover's, and count moves.
      const int moves = operand_number<std::int16_t>({operation.whole, opcode, operand});
      row.score = mover_score({Evaluation::Kind::mate_in_moves, moves < 0, std::abs(1.0 * moves)},
                              {.score_side = Side::mover}, 1, row.position, tally);
    } else if (opcode == "bm" || (opcode == "sm" && !row.move)) {
      const std::string_view first = take_while(operand, [](char next) { return !is_space(next) && next != ','; });
      if (!first.empty()) row.move = parse_move(row.position, first);
    } else if (opcode == "ce") {
      const std::optional<std::int16_t> centipawns = to_number<std::int16_t>(operand);
      row.score =
          centipawns ? labels_.score(centipawn_evaluation(*centipawns), row, tally) : labels_.score(operand, row, out);
    } else if (opcode == "cdb" && take(operand, "eval:")) {  // "cdb eval: 20, ply: 12", or a word for no score.
      if (const auto score = parse_evaluation(trim(take_until(operand, ','))))
        row.score = labels_.score(*score, row, tally);
    } else if (opcode == "c9") {  // A comment, which tuning sets use for the result.
      const std::optional<std::int8_t> result = labels_.try_result(operand, mover);
      row.result = result.value_or(row.result);
      return result.has_value();
    } else if (is_comment_opcode(opcode) && parse_game_result(operand)) {
      row.result = labels_.result(operand, row, out);
    } else {
      return false;
    }
    return true;
  }

  LabelReader labels_;
  bool has_bare_fens_;
};

class FenExporter final : public Exporter {
  void add(const Row& row, const Origin& /*origin*/, std::string& out) override {
    append_fen(out, row.position);
    out += '\n';
  }
};

bool is_epd(const Head& head) {
  return holds_for_most(fen_tails(head.bytes),
                        [](std::string_view tail) { return !is_one_of(trim(tail).substr(0, 1), {"", "#"}); });
}

bool is_fen_list(const Head& head) { return !fen_tails(head.bytes).empty(); }

}  // namespace

extern const Format epd_format{"epd", "epd", Format::text | Format::moves, is_epd, make_reader<EpdReader>};
extern const Format fen_format{"fen",
                               "epd",
                               Format::text | Format::moves,
                               is_fen_list,
                               make_reader<EpdReader>,
                               {make_exporter<FenExporter>, "none"}};

}  // namespace forkscan
