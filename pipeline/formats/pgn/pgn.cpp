// PGN files: recognising them, and slicing them between games.
#include "formats/lines.hpp"
#include "formats/pgn/game.hpp"

namespace forkscan {
namespace {

// Stands in for a GameReader, to find the first game that begins at `from` or later.
class GameFinder {
 public:
  explicit GameFinder(std::size_t from) : from_(from) {}

  [[nodiscard]] std::size_t found() const { return found_; }
  [[nodiscard]] bool wants_more() const { return found_ == npos; }
  void begin(std::size_t place) {
    if (place >= from_ && wants_more()) found_ = place;
  }
  static bool wants_other_tags() { return false; }
  static void tag(auto... /*unused*/) {}
  static void first_move_number(auto... /*unused*/) {}
  static void move_number(auto... /*unused*/) {}
  static void variation_score(auto... /*unused*/) {}
  static void end_within_line() {}
  static void word(auto... /*unused*/) {}
  static bool expects_usual_moves() { return false; }
  static bool play_usual_move(auto... /*unused*/) { return false; }
  static void comment(auto... /*unused*/) {}
  static void line_comment(auto... /*unused*/) {}
  static void result_marker(auto... /*unused*/) {}
  static void stray_brace() {}
  static void fail(auto... /*unused*/) {}
  static void end() {}

 private:
  std::size_t from_, found_ = npos;
};

void read_games(const std::string& text, pgn::Layout layout, const pgn::ScoreApplier& apply_scores, ParsedRows& out) {
  pgn::GameReader games(apply_scores, out);
  pgn::Scanner(text, layout, games).scan();
}

bool has_tag_lines(std::string_view head) { return std::ranges::any_of(first_lines(head), pgn::is_tag_line); }

// Where moves have no numbers, it takes the breaks between games that make most of them legal.
pgn::Layout layout_of(std::string_view head) {
  using Break = pgn::Layout::Break;
  const bool tagged = has_tag_lines(head);
  pgn::Layout best{pgn::SureStarts(tagged)};
  if (tagged || std::ranges::any_of(first_lines(head), pgn::is_first_move_number)) return best;
  const std::string start(head.substr(0, 1 << 14));
  std::size_t most_rows = 0;
  for (const Break ends_game : {Break::none, Break::blank_line, Break::line}) {
    ParsedRows tried;
    read_games(start, {best.starts, ends_game}, [](auto&&...) {}, tried);
    const bool is_clean = tried.faults.empty();
    if (tried.rows.size() > most_rows) best.ends_game = ends_game;
    most_rows = std::max(most_rows, tried.rows.size());
    if (is_clean && best.ends_game == ends_game) break;
  }
  return best;
}

class PgnReader final : public TextReader {
 public:
  explicit PgnReader(Head& head) : layout_(layout_of(head.bytes)) {
    head.origin.may_have = metadata_of_pgn;
    apply_scores_ = pgn::make_score_applier(head, [&](const pgn::ScoreApplier& survey) {
      ParsedRows unused;
      const std::string start(head.bytes.substr(0, sampled_size));
      if (start.contains('{')) read_games(start, layout_, survey, unused);
    });
  }

 private:
  [[nodiscard]] std::size_t sure_start(std::string_view text, std::size_t from) const override {
    return layout_.starts.first(text, from - 1, npos);
  }

  // Games without tags or results have no sure start. Then the slice is scanned from its own start, without chess.
  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override {
    constexpr std::size_t unseen_margin = 256;
    const std::size_t longest_usual_game = layout_.starts.expects_tags() ? 250 << 10 : 3 << 10;
    const std::size_t sure = layout_.starts.first(bytes, from - 1, from + longest_usual_game);
    if (sure != npos || bytes.size() < from + longest_usual_game) return sure;
    GameFinder finder(from);
    const std::string text(bytes);
    pgn::Scanner(text, layout_, finder).scan();
    return finder.found() < bytes.size() - unseen_margin ? finder.found() : npos;
  }

  [[nodiscard]] std::size_t slice_size() const override { return 1 << 15; }
  void parse(const Slice& slice, ParsedRows& out) const override {
    read_games(slice.bytes, layout_, apply_scores_, out);
  }

  pgn::Layout layout_;
  pgn::ScoreApplier apply_scores_;
};

bool is_pgn(const Head& head) {
  const std::vector<std::string_view> lines = first_lines(head.bytes);
  if (lines.empty() || (!fen_tails(head.bytes).empty() && !pgn::is_tag_line(lines[0]))) return false;
  const auto opens_numbered_game = [](std::string_view line) {
    return line.contains("1.") && pgn::begins_like_game(line);
  };
  return has_tag_lines(head.bytes) || pgn::begins_like_game(lines[0]) ||
         std::ranges::any_of(lines, opens_numbered_game);
}

}  // namespace

extern const Format pgn_format{"pgn", "pgn", Format::text | Format::moves | Format::games, is_pgn,
                               make_reader<PgnReader>};

}  // namespace forkscan
