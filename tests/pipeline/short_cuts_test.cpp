// Each short cut of the readers gives what the general way gives, or steps aside.
#include <utility>

#include "chess/usual_san.hpp"
#include "formats/pgn/comments.hpp"
#include "pipeline/support.hpp"
#include "reference/rules.hpp"

namespace forkscan {
namespace {

std::vector<Position> random_positions(std::size_t how_many) {
  std::vector<Position> positions;
  for (const reference::Game& game : reference::random_games(how_many, 5)) positions.push_back(parse_fen(game.fen()));
  return positions;
}

// Each text that differs from `text` by one byte more, less or other.
Lines one_change_from(const std::string& text) {
  Lines changed;
  for (std::size_t at = 0; at < text.size(); ++at) {
    changed.push_back(std::string(text).erase(at, 1));
    for (int byte = 0; byte < 256; ++byte)
      for (const std::size_t replaced : {0, 1})
        changed.push_back(std::string(text).replace(at, replaced, 1, static_cast<char>(byte)));
  }
  return changed;
}

void expect_plain_moves_to_agree(const Position& position, Square from) {
  const Bitboard squares = destinations(position, piece_on(position, from), from);
  if (position.en_passant == no_square) {
    EXPECT_EQ(plain_destinations(position, from), squares);
  }
  for (const Square to : SquaresOf(squares)) {
    const Move move(from, to);
    if (!is_plain(position, move)) continue;
    Position next;
    play_plain(position, {from, to}, next);
    EXPECT_EQ(next, after(position, move));
    EXPECT_EQ(may_take_king(next), !leaves_king_safe(position, move));
  }
}

TEST(ShortCuts, PlainMovesFollowTheRules) {
  std::vector<Position> positions = random_positions(1500);
  positions.push_back(parse_fen("r3k2r/8/8/8/p6p/8/PP4PP/R3K2R b KQkq - 65535 65535"));
  positions.push_back(parse_fen("4k3/8/8/p7/7p/8/P6P/4K3 w - - 65534 65535"));    // Neighbours round the edge.
  positions.push_back(parse_fen("k3r3/q7/7b/8/3NP3/4KP1r/3P4/2b1q3 w - - 0 1"));  // Many lines to one king.
  for (const Position& position : positions) {
    SCOPED_TRACE(to_fen(position));
    for (const Square from : SquaresOf(position[position.turn])) expect_plain_moves_to_agree(position, from);
  }
}

// Whether the short cut has read it.
bool expect_move_to_agree(const Position& position, const std::string& word) {
  const std::optional<PlainMove> usual = usual_move(position, word);
  if (!usual || !leaves_king_safe(position, Move(usual->from, usual->to))) return false;
  EXPECT_EQ(parse_move(position, word), Move(usual->from, usual->to)) << word << " in " << to_fen(position);
  EXPECT_TRUE(is_plain(position, Move(usual->from, usual->to))) << word << " in " << to_fen(position);
  return true;
}

TEST(ShortCuts, UsualMovesAreReadAsAllMovesAre) {
  std::size_t legal = 0, usual = 0;
  for (const Position& position : random_positions(150)) {
    for (const char* const piece : {"", "P", "N", "B", "R", "Q", "K", "a", "e", "x"})
      for (const char* const origin : {"", "x", "b", "ex", "1", "5x", "e2", "N", "xx"})
        for (Square to = 0; to < 64; ++to)
          expect_move_to_agree(position, std::string(piece) + origin + square_name(to));
    for (const Move move : legal_moves(position)) {
      ++legal;
      usual += expect_move_to_agree(position, to_san(position, move) + "!?") ? 1 : 0;
    }
  }
  EXPECT_GT(usual, legal * 9 / 10);
  for (const char* const word : {"e4", "Nf3", "Ngxf3+"})
    for (const std::string& changed : one_change_from(word)) expect_move_to_agree(start_position(), changed);
}

void expect_fen_line_to_agree(const std::string& text) {
  std::string_view rest = text;
  std::vector<Row> rows;
  if (take_usual_fen_lines(rest, 7, rows) == 0) {
    EXPECT_TRUE(rows.empty() && rest == text);
    return;
  }
  std::string_view whole = text;
  Position position;
  EXPECT_EQ(rows[0].has_ply, read_fen(take_until(whole, '\n'), position)) << text;
  EXPECT_EQ(rows[0].position, position) << text;
  EXPECT_EQ(rows[0].offset, 7U);
  EXPECT_EQ(rest, whole);
}

TEST(ShortCuts, UsualFenLinesAreReadAsAllFensAre) {
  for (const char* const line : {"r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 12\n",
                                 "1r2k2r/8/8/8/8/8/8/R2K3R w k - 1234 6553\r\n", "4k3/8/8/8/8/8/8/RR2K2R w KQ e6 0 0\n",
                                 "1k6/1p6/8/8/8/5n2/6P1/6K1 w - -\n"})
    for (const std::string& changed : one_change_from(line)) {
      expect_fen_line_to_agree(changed);
      expect_fen_line_to_agree(changed + std::string(40, '8'));
    }
}

TEST(ShortCuts, BareFensKeepTheirLinesAmongOthers) {
  const std::string text = with_fens("<W>\n<B>\r\n\n# A comment.\n<W> \n<B>\n<W> stray!\n<B>");
  const ParsedRows parsed = read_text(text);
  EXPECT_EQ(fens(parsed.rows), (Lines{start_fen, after_e4, start_fen, after_e4, after_e4}));
  for (const Row& row : parsed.rows) EXPECT_TRUE(text.substr(row.offset).starts_with(to_fen(row.position)));
  ASSERT_EQ(parsed.faults.size(), 1U);
  EXPECT_EQ(parsed.faults[0].line, 6U);
}

std::string remarks_in(const std::string& comment) {
  std::vector<pgn::ScoreAnnotation> annotations;
  pgn::find_annotations(comment, 3, 4, annotations);
  std::string words;
  for (const auto& [syntax, score, text, place, plies, has_depth, doubt, depth] : annotations)
    words +=
        fmt::format("{} {} {} {} {} {} {} {} {} {};", depth, std::to_underlying(syntax), std::to_underlying(score.kind),
                    score.negative, score.size, text, place, plies, has_depth, std::to_underlying(doubt));
  return words;
}

TEST(ShortCuts, UsualEvalsAreReadAsAllCommentsAre) {
  // The short cut steps aside for a comment that begins with another command.
  for (const char* const ending : {"-0.0]", "12.34] [%clk 0:03:00]", "1.5] [%clk 1] [%wdl 1,2,3]"})
    for (const std::string& changed : one_change_from(ending))
      EXPECT_EQ(remarks_in("[%eval " + changed), remarks_in("[%x][%eval " + changed));
}

TEST(ShortCuts, GamesEndWhereTheyAlwaysDo) {
  const auto rows_in = [](const std::string& text) { return read_text(text + std::string(16, '\n')).rows.size(); };
  EXPECT_EQ(rows_in("1. e4 e5 2. Nf3 Nc6\r\n3. Bb5 a6\n1. d4 d5 2. c4 e6"), 7U + 5U);
  EXPECT_EQ(rows_in("1. e4 e5 2. Nf3 {one\n} Nc6 {{two}} 3. Bb5 {three} (3. d4 exd4) 3... a6 1-0 1. d4"), 7U + 2U);
  // The knight is pinned: its move is forgiven only as the last, and leaves no row.
  EXPECT_EQ(rows_in("1. e4 e5 2. Nf3 Nc6 3. Bb5 d6 4. a3 Nd4 *"), 8U);
  EXPECT_EQ(rows_in("1. a3 *\n1. e4 e5 2. Nf3 Nc6 3. Bb5 d6 4. a3 Nd4 5. h3 *"), 2U);
}

TEST(ShortCuts, TagsThatMatterAreFoundAmongOthers) {
  for (const char* const other : {R"([Site "a"])", R"([Site ""])", R"([Site "a]b"])", R"([Site "a\"])", R"([Site "])",
                                  R"([Site "a"] [Date "b"])", R"([Site_2 'a'])"}) {
    const ParsedRows parsed = read_text(fmt::format("[Event \"e\"]\r\n{0}\n[rESULT \"0-1\"]\n{0}\n\n1. e4", other));
    ASSERT_EQ(parsed.rows.size(), 2U) << other;
    EXPECT_EQ(parsed.rows[0].result, -1) << other;
  }
}

TEST(ShortCuts, FindAnyFindsTheFirstAtEveryPlace) {
  for (std::size_t size = 0; size < 20; ++size) {
    EXPECT_EQ((find_any<'{', '}'>(std::string(size, '\xFB'))), npos);
    for (std::size_t at = 0; at < size; ++at)
      EXPECT_EQ((find_any<'{', '}'>(std::string(size, '|').replace(at, 1, "}{").substr(0, size))), at);
  }
}

TEST(ShortCuts, DecodingFindsItsWorkAnywhereInLongText) {
  for (std::size_t length = 0; length < 1100; ++length) {
    const std::string plain(length, 'a'), tail(600, 'b');
    EXPECT_EQ(decoded(plain + '\r' + tail, {"UTF-8"}, true), plain + '\n' + tail);
    EXPECT_EQ(decoded(plain + "×" + tail, {"UTF-8"}, true), plain + 'x' + tail);
  }
}

}  // namespace
}  // namespace forkscan
