// Stockfish's .plain: lines of a key and a value, with "e" after each record.
#include <utility>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/format.hpp"
#include "formats/labels/placeholders.hpp"
#include "formats/labels/values.hpp"
#include "formats/lines.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

constexpr std::array<std::string_view, 5> plain_keys{"fen", "move", "score", "ply", "result"};

// A missing key gives no label: it never keeps the value of the record before.
struct PlainRecord {
  std::array<std::optional<std::string_view>, plain_keys.size()> values;
  std::optional<std::size_t> place;

  // Returns the record's ply, if it has one.
  std::optional<unsigned> add_row(ParsedRows& out) const {
    const auto& [fen, move, score, ply, result] = values;
    if (!fen) reject("the record has no fen line");
    Row& row = out.add_row(*place);
    row.has_ply = read_fen(*fen, row.position);
    if (move && !is_one_of(*move, {"a1a1", "b1b1", "0000", "none", "(none)"}))
      row.move = parse_move(row.position, *move);
    if (score) row.score = mover_score(whole<std::int16_t>(*score, "bad score"), Side::mover, row.position.turn);
    if (result) row.result = whole<std::int8_t>(*result, "bad result");
    if (result && std::abs(row.result) > 1) reject("bad result", *result);
    if (!ply) return std::nullopt;
    const auto stored_ply = whole<std::uint16_t>(*ply, "bad ply");
    if (!std::exchange(row.has_ply, true)) row.position.fullmove = stored_ply / 2 + 1;
    keep_stored_ply(row, stored_ply, out.tally);
    return stored_ply;
  }

  template <class Number>
  static Number whole(std::string_view text, const char* reason) {
    const std::optional<Number> value = to_number<Number>(text);
    if (!value) reject(reason, text);
    return *value;
  }
};

class PlainReader final : public TextReader {
  // Placeholders are told by the records before them, so a slice begins only where the ply stops rising.
  [[nodiscard]] std::size_t sure_start(std::string_view text, std::size_t from) const override {
    std::size_t record_start = npos;
    constexpr int no_ply = -1;
    int ply = no_ply, last_ply = no_ply;
    for (std::size_t start = next_line(text, from), end = 0; start != npos; start = end) {
      if (end = next_line(text, start + 1); end == npos) break;
      std::string_view line = trim(text.substr(start, end - start));
      if (line == "e") {
        if (record_start != npos && ply <= last_ply) return record_start;
        record_start = end;
        last_ply = std::exchange(ply, no_ply);
      } else if (take_word(line) == "ply") {
        const std::optional<std::uint16_t> written = to_number<std::uint16_t>(trim(line));
        ply = written ? *written : no_ply;
      }
    }
    return npos;
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    PlainRecord record;
    PlaceholderFinder placeholders;
    const auto close = [&](bool properly) {
      std::optional<unsigned> ply;
      if (record.place)
        out.attempt(*record.place, [&] {
          if (!properly) reject("the record lacks its closing e");
          ply = record.add_row(out);
        });
      if (ply) placeholders.mark(out.rows.back(), *ply);
      else placeholders = {};
      record = {};
    };
    for (std::string_view text = slice.bytes; !text.empty();) {
      const std::size_t place = slice.bytes.size() - text.size();
      const std::string_view line = trim(take_until(text, '\n'));
      if (line == "e") close(true);
      if (line == "e" || is_blank_or_comment(line)) continue;
      std::string_view value = line;
      const std::size_t key = std::ranges::find(plain_keys, take_word(value)) - plain_keys.begin();
      if (key == plain_keys.size()) {
        out.note("line with an unknown key, ignored", line, place);
        continue;
      }
      if (record.values[key]) close(false);
      record.values[key] = trim(value);
      record.place = record.place.value_or(place);
    }
    close(false);
  }
};

class PlainExporter final : public Exporter {
  void add(const Row& row, const Origin& /*origin*/, std::string& out) override {
    append_fen(out += "fen ", row.position);
    // No move is written "a1a1", as Stockfish writes it.
    out += fmt::format("\nmove {}\nscore {}\nply {}\nresult {}\ne\n", to_uci(row.position, row.move),
                       stockfish_score(row), get_stockfish_ply(row), int{get_stockfish_result(row)});
  }
};

bool is_plain(const Head& head) {
  return std::ranges::any_of(first_lines(head.bytes), [](std::string_view line) {
    return take_word(line) == "fen" && begins_with_board(trim_front(line));
  });
}

}  // namespace

extern const Format plain_format{
    "plain",
    "stockfish",
    Format::text | Format::moves,
    is_plain,
    make_reader<PlainReader>,
    {make_exporter<PlainExporter>, "stockfish",
     ExportFormat::needs_result | ExportFormat::needs_standard_castling | ExportFormat::keeps_tree_samples, 0xFFFF}};

}  // namespace forkscan
