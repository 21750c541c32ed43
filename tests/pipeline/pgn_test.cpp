#include "pipeline/support.hpp"

namespace forkscan {
namespace {

// The moves of each game, with "|" after its last position.
std::string games_in(std::string_view pgn) {
  const ParsedRows parsed = read_text(pgn);
  std::string text;
  for (std::size_t at = 0; const Row& row : parsed.rows) {
    ++at;
    const bool last = at == parsed.rows.size() || parsed.rows[at].offset != row.offset;
    text += last ? "|" : row.move ? to_san(row.position, row.move) + ' ' : "-- ";
  }
  for (const Fault& fault : parsed.faults) text += fmt::format(" <{}>", fault.message);
  return text;
}

TEST(Pgn, GivesEveryPositionWithItsMoveAndResult) {
  const ParsedRows parsed =
      read_text("[Event \"a\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n\n[Event \"b\"]\n\n1. d4 1/2-1/2\n");
  EXPECT_EQ(labels(parsed.rows), (Lines{"e2e4 - 1", "e7e5 - -1", "- - 1", "d2d4 - 0", "- - 0"}));
  EXPECT_EQ(fens(parsed.rows)[1], after_e4);
  EXPECT_EQ(parsed.rows[2].offset, 0U);
  EXPECT_EQ(parsed.rows[3].offset, 42U);
}

TEST(Pgn, FindsGamesHoweverTheyAreSpaced) {
  EXPECT_EQ(games_in("[Event \"a\"]\n1. c4 c5 *\n[Event \"b\"]\n1. g3 g6 *\n"), "c4 c5 |g3 g6 |");
  EXPECT_EQ(games_in("[Event \"a\"]\n\n\n1. d4 d5\n\n*\n"), "d4 d5 |");
  EXPECT_EQ(games_in("[Event \"a\"]\n\n{ forfeit }\n\n0-1\n\n[Event \"b\"]\n\n1. b3 *\n"), "b3 |");
  EXPECT_EQ(games_in("[Event \"a\"]\n\n[Site \"b\"]\n1. e4\n  [White \"c\"] [Black \"]\"] 1.d4 *"), "e4 |d4 |");
  EXPECT_EQ(games_in("1. e4 e5 1-0\n1. d4 d5\n\n1. c4"), "e4 e5 |d4 d5 |c4 |");
  EXPECT_EQ(games_in("[Event \"a\"]\n1. e4 *\n\xEF\xBB\xBF[Event \"b\"]\n1. d4 *"), "e4 |d4 |");
}

TEST(Pgn, ReadsTheSpellingsThatPeopleUse) {
  EXPECT_EQ(games_in("1. d4 Z0 2. c4 -- 3. Nc3 *"), "d4 -- c4 -- Nc3 |");
  EXPECT_EQ(games_in("1.Nf3 Nf6 2.g3 g6 3.Bg2 Bg7 4.0-0 4...O\u2013O 0\u20131"), "Nf3 Nf6 g3 g6 Bg2 Bg7 O-O O-O |");
  EXPECT_EQ(games_in("1. e2-e4!? $1 a6 +- 2. e5 d7d5 3. exd6 e.p. \u265Ef6\u00A04. Ng1f3 N *"),
            "e4 a6 e5 d5 exd6 Nf6 Nf3 |");
  EXPECT_EQ(games_in("[Event \"a \"b\" c\\\"]\n[Annotator \"cut]\n1. e4 *"), "e4 |");
}

TEST(Pgn, LeavesOutCommentsAndVariations) {
  EXPECT_EQ(games_in("% note\n[Event \"a\"]\n1. e4 (1. d4 {)} (1. c4 1-0) d5) {a ( b} e5 ; Nc6 {\n2. Nf3 *"),
            "e4 e5 Nf3 |");
  EXPECT_EQ(games_in("1. e4 {a {nested} d5} e5 {one { brace} 2. d4 {x} *"), "e4 e5 d4 |");
  EXPECT_EQ(games_in("[Event \"a\"]\n1. e4 {as in\n[Event \"old\"]\n1. d4 } e5 *"), "e4 e5 |");
}

TEST(Pgn, SkipsABadGameWholeAndGoesOn) {
  const auto then_good = [](const std::string& bad) {
    return games_in("[Event \"a\"]\n" + bad + "\n\n[Event \"b\"]\n1. a3 {x} *");
  };
  EXPECT_EQ(then_good("1. e4 e5 2. Ke3 Nc6 1-0"), "a3 | <illegal move: 'Ke3'>");
  EXPECT_EQ(then_good("1. e4 { e5 2. Nf3 1-0"), "a3 | <a comment is not closed>");
  EXPECT_EQ(then_good("1. e4 ( 1. d4 e5 2. Nf3 1-0"), "a3 | <a variation is not closed>");
  EXPECT_EQ(then_good("12. e4 e5 *"), "a3 | <the moves do not begin at move 1: '12.'>");
  EXPECT_EQ(then_good("1. e4 f6 2. Qh5+ -- *"), "a3 | <null move in check>");
  EXPECT_EQ(then_good("[FEN \"8/8/8/8/8/8/8/8 w - -\"]\n1. e4 *"), "a3 | <not one king a side>");
  EXPECT_EQ(then_good("[FEN \"8/8/8/8/8/8/8/8 w - -\n1. e4 *"), "a3 | <a tag is not closed: 'FEN'>");
}

TEST(Pgn, KeepsAGameWhoseLastMoveAloneIsIllegal) {
  EXPECT_EQ(labels(read_text("1. e4 {+0.20/9} e5 {-0.30/9} 2. Ke3?? $4 {+0.40/9} 0-1").rows),
            (Lines{"e2e4 20 -1", "e7e5 -30 1", "- - -1"}));
  EXPECT_EQ(games_in("1. e4 e5 2. Ke3 Ke6 0-1"), " <illegal move: 'Ke3'>");
  EXPECT_EQ(games_in("[Event \"a\"] 1. e5 0-1"), " <illegal move: 'e5'>");
}

TEST(Pgn, TellsADoubleForfeitFromCastling) {
  const std::string moves = " 1. Nf3 Nf6 2. g3 g6 3. Bg2 Bg7 0-0";
  EXPECT_EQ(games_in("[Result \"0-0\"]" + moves), "Nf3 Nf6 g3 g6 Bg2 Bg7 |");
  EXPECT_EQ(games_in("[Result \"*\"]" + moves), "Nf3 Nf6 g3 g6 Bg2 Bg7 O-O |");
}

TEST(Pgn, ReadsOnlyEnglishLetters) {
  for (const char* game :
       {"1. e4 e5 2. Cf3 *", "1. e4 e5 2. Кf3 *", "1. e4 e5 2. Pf3 Pc6 3. d4 exd4 4. Pxd4 *", "1. e4 e5 2. Pe2 d6 *"})
    EXPECT_TRUE(mentions(games_in(game), " <only English piece letters")) << game;
  EXPECT_EQ(games_in("1. Pe4 Pe5 2. Pf3 *"), "e4 e5 f3 |");
  EXPECT_EQ(games_in("1. Pf3 Nf6 *"), "f3 Nf6 |");
}

TEST(Pgn, PartsUnnumberedGamesByTheBreaksThatMakeThemLegal) {
  EXPECT_EQ(games_in("e4 e5\nNf3 Nc6\n"), "e4 e5 Nf3 Nc6 |");
  EXPECT_EQ(games_in("e2e4 e7e5\ne2e4 c7c5\n"), "e4 e5 |e4 c5 |");
  EXPECT_EQ(games_in("e4 e5\nNf3 Nc6\n\ne4 c5\nNf3 d6\n"), "e4 e5 Nf3 Nc6 |e4 c5 Nf3 d6 |");
}

TEST(Pgn, FindsTheSameGamesInManySlicesWithoutASureStart) {
  std::string text;
  for (int game = 0; game < 5000; ++game) text += "1. e4 {as\n1. d4 would} e5 (\n1. c4) 2. Nf3\n";
  const ParsedRows parsed = read_all(memory_source("text", text), 3);
  EXPECT_EQ(parsed.rows.size(), 4 * 5000U);
  EXPECT_EQ(parsed.tally.skipped, Counts{});
}

TEST(Pgn, CountsWhatLooksLikeAScoreAndIsNotRead) {
  const auto unread = [](const std::string& comment) {
    return total(read_text("1. e4 e5 2. d4 {" + comment + "} d5 *").tally.notes);
  };
  for (const char* comment :
       {"+0.35", "Stockfish: -1.2", "[%eval what]", "[%wdl 1,2,3]", "[%evp 0,9,1]", "3/4", "21:+0.35"})
    EXPECT_EQ(unread(comment), 1U) << comment;
  for (const char* comment : {"book", "1.9s", "better than 1.e4", "[%clk 0:01:00.55]", "won 3-1"})
    EXPECT_EQ(unread(comment), 0U) << comment;
  EXPECT_EQ(reading_of("1. e4 {+0.35} *", {.score_side = "white", .score_position = "after"}),
            "pgn: e2e4 - -, - -35 -");
}

TEST(Pgn, TakesNoProseForAScore) {
  for (const char* prose : {"(see Informant) 45/312", "(Kasparov) 12/05 1999", "3/4 of all players", "1.5/2 so far"})
    EXPECT_EQ(reading_of(fmt::format("1. e4 {{{0}}} e5 {{{0}}} *", prose)), "pgn: e2e4 - -, e7e5 - -, - - -") << prose;
}

TEST(Pgn, ReadsDecimalCommasAndFritzsAnalysis) {
  EXPECT_EQ(reading_of("1. e4 {+0,20/9 1s} *"), "pgn: e2e4 20 -, - - -");
  EXPECT_EQ(reading_of("[Annotator \"Fritz 13 (30s)\"] 1. e4 {0.30/18} *"), "pgn: e2e4 - -, - -30 -");
  EXPECT_EQ(reading_of("1. e4 {+35} *", {.score_side = "white", .score_position = "after"}), "pgn: e2e4 - -, - -35 -");
}

TEST(Pgn, ReadsEachSpellingOfASourceByItsOwnConvention) {
  EXPECT_EQ(reading_of("1. e4 {[%eval 0.2]} e5 {[%eval 1]} *\n1. e4 {+0.30/9} e5 {-1000.02/9} *\n{[%evp "
                       "0,2,29997,29998,32767]} 1. e4 e5 *"),
            "pgn: e2e4 - -, e7e5 -20 -, - 100 -, e2e4 30 -, e7e5 -31996 -, - - -, e2e4 31997 -, e7e5 -31998 -, - - -");
  EXPECT_EQ(reading_of("1. e4 {+0.30/9} *", {.score_position = "after"}), "pgn: e2e4 - -, - -30 -");
  EXPECT_EQ(reading_of("1. e4 {[%eval 30,22]} e5 {[%eval -35,22]} *"), "pgn: e2e4 - -, e7e5 - -, - - -");
}

TEST(Pgn, CountsOtherVariantsAsNoFault) {
  const ParsedRows parsed =
      read_text("[Variant \"Atomic\"]\n1. e4 Qxe4 *\n[Variant \"From Position\"]\n[FEN \"" + after_e4 + "\"]\n*");
  EXPECT_EQ(fens(parsed.rows), Lines{after_e4});
  EXPECT_EQ(parsed.tally.skipped, (Counts{{"game of another variant", 1}}));
  EXPECT_TRUE(parsed.faults.empty());
}

TEST(Pgn, CastlesInChess960) {
  const ParsedRows legal = read_text("[FEN \"r5kr/8/8/8/8/8/8/RK5R w KQkq - 0 1\"]\n1. O-O-O O-O *");
  EXPECT_EQ(labels(legal.rows), (Lines{"b1a1 - -", "g8h8 - -", "- - -"}));
  EXPECT_EQ(fens(legal.rows)[2], "r4rk1/8/8/8/8/8/8/2KR3R w - - 2 2");
}

TEST(Pgn, StoresNoResultWhereTagAndMarkerDisagree) {
  EXPECT_EQ(labels(read_text("[Result \"1-0\"] e4 0-1 [Result \"1-0\"] e4 *").rows),
            (Lines{"e2e4 - -", "- - -", "e2e4 - 1", "- - -1"}));
}

TEST(Pgn, PutsEachScoreOnThePositionThatItDescribes) {
  const auto scores = [](const std::string& first, const std::string& second, const ReadOptions& options = {}) {
    std::vector<int> found;
    for (const Row& row : read_text("1. e4 {" + first + "} e5 {" + second + "} *", options).rows)
      found.push_back(row.score);
    return found;
  };
  constexpr int none = no_score;
  EXPECT_EQ(scores("[%eval 0.2]", "(0.2 \u2192 1.5) Bad. } { [%clk 0:01:00] [%eval\n1.5]"),
            (std::vector{none, -20, 150}));
  EXPECT_EQ(scores("[%eval #3]", "[%eval #-2]"), (std::vector{none, -31994, -31996}));
  EXPECT_EQ(scores("[%eval 0.25,18]", "[%eval #1,20]"), (std::vector{none, -25, 31999}));
  EXPECT_EQ(scores("ChessGUI [%eval 8,20]", "(c5) [%eval -77,23]"), (std::vector{8, -77, none}));
  EXPECT_EQ(scores("[%eval 8,20] [%emt 0:00:01]", "[%eval -77,23]", {.score_side = "white"}),
            (std::vector{8, 77, none}));
  EXPECT_EQ(scores("[%eval 8,20]", "[%eval -77,23]", {.score_side = "white"}), (std::vector{none, -8, -77}));
  EXPECT_EQ(scores("ChessGUI [%eval 0,1]", "[%eval -#6,11]"), (std::vector{none, -31988, none}));
  EXPECT_EQ(scores("+0.40/9 0.02s", "-M6/20 1s, White mates"), (std::vector{40, -31994, none}));
  EXPECT_EQ(scores("(e2-e4) +M2/4 0", "1.9s"), (std::vector{31997, none, none}));
  EXPECT_EQ(scores("d=39, pv=e4 e5, wv=0.80, R50=50,", "wv=M6, R50=50"), (std::vector{80, -31994, none}));
  EXPECT_EQ(scores("wv=318.20,", "book, 1/2 and 3.5/4 points"), (std::vector{31000, none, none}));
}

}  // namespace
}  // namespace forkscan
