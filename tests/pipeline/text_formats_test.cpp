#include "formats/labels/values.hpp"
#include "pipeline/support.hpp"

namespace forkscan {
namespace {

TEST(Epd, ReadsItsOperations) {
  EXPECT_EQ(reading_of("<B> id \"a; bm d5\"; bm e5 c5; ce -12; c9 \"1-0\";"), "epd: e7e5 -12 -1");
  EXPECT_EQ(reading_of("<W> ;D1 20 ;D2 400\n<W>; D1 20\n<W> ce 32764;\n<W> c9 \"e2e4 d2d4\"; dm 2"),
            "epd: - - -, - - -, - 31997 -, - 31997 -");
  EXPECT_EQ(fens(read_text("4k3/8/8/8/8/8/8/4K3 b - - hmvc 7; fmvn 30;").rows),
            Lines{"4k3/8/8/8/8/8/8/4K3 b - - 7 30"});
  EXPECT_EQ(reading_of("<W>\n<W>\n<W> # note\n<W> moves e2e4\n<W> 0.5\n<W>"),
            "fen: - - -, - - -, - - -, - - - <stray text after the FEN>");
}

TEST(Epd, ReadsEscapedQuotesEmptyOperandsAndOtherProgramsScores) {
  EXPECT_EQ(reading_of(R"(<W> id "5\" disk"; bm e4;)"
                       "\n"
                       R"(<W> id "C:\"; bm d4;)"
                       "\n<W> bm; ce 5;\n<B> bm #-2;\n<W> c9 “1-0”;"),
            "epd: e2e4 - -, d2d4 - -, - 5 -, - -31996 -, - - 1");
  EXPECT_EQ(reading_of("<B> ; cdb eval: -M4, ply: 3;\n<W> ; cdb eval: invalid;"), "epd: - -31996 -, - - -");
  EXPECT_EQ(read_text(with_fens("<W> c1 \"1-0\"; eval 30; c0 \"7\"; id \"0.5\";")).tally.notes,
            (Counts{{unread_label_note, 1}}));
}

TEST(TuningLists, NeedNoBrackets) {
  for (const char* result :
       {" 1-0", " 1.0", "; 1-0", ";1.0", ", 1-0", "\t1-0", " | 1-0", " \"1-0\";", ",[1.0]", " [1,0];"})
    EXPECT_EQ(reading_of(fmt::format("<W>{0}\n<B>{0}", result)), "tuning: - - 1, - - -1") << result;
  EXPECT_EQ(reading_of("<W> 1-0 35\n<B> 1/2-1/2 -7"), "tuning: - 35 1, - 7 0");
  EXPECT_EQ(reading_of("<W> 35 1.0\n<B> -7 0.5"), "tuning: - 35 1, - 7 0");
  EXPECT_EQ(reading_of("<W> 35\n<B> -7"), "tuning: - 35 -, - 7 -");
  EXPECT_TRUE(mentions(refusal_of("<W> 1\n<B> 0"), "--result-values"));
  EXPECT_EQ(reading_of("<W> 1\n<B> 0", {.result_side = "white", .result_values = "-1,0,1"}), "tuning: - - 1, - - 0");
}

TEST(TuningLists, TellAClockFromAScoreAfterFourFields) {
  const auto list = [](const Lines& numbers) {
    return fmt::format("4k3/8/8/8/8/8/8/4K3 w - - {}\n4k3/8/8/8/8/8/8/3K4 b - - {}\n3k4/8/8/8/8/8/8/3K4 w - - {}\n",
                       numbers[0], numbers[1], numbers[2]);
  };
  EXPECT_EQ(reading_of(list({"20", "21", "22"})), "fen: - - -, - - -, - - -");
  EXPECT_EQ(reading_of(list({"20", "30", "25"})), "tuning: - 20 -, - -30 -, - 25 -");
  EXPECT_EQ(reading_of(list({"2", "2", "1"}), {.result_side = "white", .result_values = "0,1,2"}),
            "tuning: - - 1, - - -1, - - 0");
  EXPECT_EQ(reading_of(list({"20 1.0", "30 1.0", "25 1.0"})), "tuning: - 20 1, - -30 -1, - 25 1");
  EXPECT_EQ(reading_of(list({"20 [1.0]", "21 [1.0]", "22 [1.0]"})), "tuning: - - 1, - - -1, - - 1");
}

TEST(Fen, DropsRightsThatAreLeftOverAfterCastling) {
  EXPECT_EQ(fens(read_text("2kr3r/8/8/8/8/8/8/R4RK1 w KQkq -").rows), Lines{"2kr3r/8/8/8/8/8/8/R4RK1 w - - 0 1"});
  const ParsedRows moved = read_text("r3k2r/8/8/8/8/8/8/R4K1R w KQkq -");
  EXPECT_TRUE(mentions(moved.tally.notes.begin()->first, "only Chess960 allows"));
}

TEST(TuningLists, HaveWhitesLabels) {
  EXPECT_EQ(reading_of("<B> [1.0] -154\n<W> [0.5]\n<B> [0-1] 3\n<W> [0.7]"), "tuning: - 154 -1, - - 0, - -3 1, - - -");
}

TEST(BulletText, HasWhitesLabels) {
  EXPECT_EQ(reading_of("<B> | 44 | 0.0\n<W>|-3|[1.0]\n<W> | 32002 | 1/2\n<W> | 12.5 | 1"),
            "bullet-text: - -44 1, - -3 1, - - 0, - - 1");
}

TEST(Plain, NeverKeepsAnEarlierRecordsValue) {
  EXPECT_EQ(reading_of("fen <B>\nmove e7e5\nscore 5\nply 1\nresult -1\ne\n\nresult 1\nfen <W>\ne\nfen <W>\nscore "
                       "32002\ne\nfen <W>\n"),
            "plain: e7e5 5 -1, - - 1, - - - <the record lacks its closing e>");
  EXPECT_EQ(total(read_text(with_fens("fen <W>\nply 7\ne\n")).tally.notes), 1U);
}

TEST(LichessEvals, GiveTheFirstLineOfTheDeepestSearch) {
  EXPECT_EQ(reading_of(R"({"fen":"<B>","evals":[{"pvs":[{"cp":1,"line":"a7a6"}],"depth":9},)"
                       R"({"depth":30,"pvs":[{"cp":25,"line":"c7c5 g1f3"},{"cp":40,"line":"e7e5"}]}]})"
                       "\n"
                       R"({"fen":"4k3/8/8/8/8/8/8/4K2R w K -","evals":[{"pvs":[{"mate":9,"line":"e1h1"}],"depth":5}]})"
                       "\n"
                       R"({"fen":"<W>","evals":[{"pvs":[{"cp":)"),
            "lichess-evals: c7c5 -25 -, e1g1 31983 - <the record is not one JSON object>");
}

TEST(Tables, GiveAPuzzlesSolverPositionsInEveryLayout) {
  for (const char* layout :
       {"PuzzleId,FEN,Moves,Rating\n002e5,<W>,e2e4 e7e5 g1f3 b8c6,1500\n", "002e5,<W>,e2e4 e7e5 g1f3 b8c6,1500\n",
        ",PuzzleId,FEN,Moves\n0,002e5,<W>,e2e4 e7e5 g1f3 b8c6\n", "<W>;e2e4 e7e5 g1f3 b8c6\n",
        "\"Moves\"\t\"FEN\"\n\"e2e4 e7e5 g1f3 b8c6\"\t\"<W>\"\n"})
    EXPECT_EQ(reading_of(layout), "csv: e7e5 - -, b8c6 - -") << layout;
}

TEST(Tables, HoldWhitesScoresUnlessTheUserSaysOtherwise) {
  EXPECT_EQ(reading_of("FEN,Evaluation\n<B>,+56\n<W>,#-0\n<B>,#+0\n<B>,#-2\n<W>,\n<W>,x"),
            "csv: - -56 -, - - -, - - -, - 31997 -, - - -, - - -");
  EXPECT_EQ(reading_of("FEN,Evaluation\nR3k3/8/4K3/8/8/8/8/8 b - -,#+0"), "csv: - -32000 -");
  EXPECT_EQ(reading_of("<B>,+56\n<W>,-3"), "csv: - -56 -, - -3 -");
  EXPECT_EQ(reading_of("fen,line,cp,mate\n<B>,e7e5 g1f3,,1\n<B>,c7c5,7,"), "csv: e7e5 -31998 -, c7c5 -7 -");
  EXPECT_EQ(reading_of("a;b;c;d\n0,56;<B>;e5;1-0", {.score_column = "a",
                                                    .result_column = "4",
                                                    .move_column = "C",
                                                    .score_side = "mover",
                                                    .score_unit = "pawns"}),
            "csv: e7e5 56 -1");
}

TEST(Tables, SurviveWhatSpreadsheetsDo) {
  EXPECT_EQ(reading_of("sep=;\nMy positions;;\n\nFEN;Eval;Note\n<B>;5;\"two\n\"\"lines\"\";\"\n;;\n# "
                       "note\nFEN;Eval;Note\n \"<W>\" ; \u22127 ;"),
            "csv: - -5 -, - -7 -");
  EXPECT_EQ(reading_of("FEN,Eval\n<W>,1\n<W>,1,23\n<W>\n\"<W>,2\n<W>,3"),
            "csv: - 1 -, - 3 - <a quote is not closed> <more cells than the header has> <too few cells>");
}

TEST(Tables, AreRefusedWhereTheyAreAmbiguous) {
  EXPECT_TRUE(mentions(refusal_of("FEN,Eval\n<W>,0.56"), "--score-unit"));
  EXPECT_TRUE(mentions(refusal_of("FEN,Eval,Score\n<W>,1,2"), "--score-column"));
  EXPECT_TRUE(mentions(refusal_of("FEN,Result\n<W>,1\n<W>,0"), "--result-column"));
  std::string movers = "FEN,Eval\n";
  for (int row = 0; row < 12; ++row) movers += "4k3/8/8/8/8/8/8/Q3K3 w - -,900\n4k3/8/8/8/8/8/8/Q3K3 b - -,-900\n";
  EXPECT_TRUE(mentions(refusal_of(movers), "--score-side"));
}

TEST(Tables, WarnOfLabelsThatAreNotRead) {
  EXPECT_TRUE(mentions(warnings_of("<W>;44;0.0\n<B>;-3;1.0"), "column 2 may hold labels"));
  EXPECT_TRUE(mentions(warnings_of("Bewertung,FEN\n44,<W>"), "column 1 may hold labels"));
  EXPECT_EQ(warnings_of("Id,FEN,Eval\n1,<W>,44"), "");
  EXPECT_EQ(reading_of("FEN,Eval,Winner\n<W>,44,white"), "csv: - 44 1");
  EXPECT_TRUE(mentions(warnings_of("FEN,Moves,Eval\n<W>,e2e4 e7e5,44"), "column 2 may hold labels"));
}

TEST(Tables, WithScoresOrResultsAreNoPuzzles) {
  EXPECT_EQ(reading_of("fen,moves,eval,result\n<W>,e2e4 e7e5,30,1-0"), "csv: - 30 1");
  EXPECT_EQ(reading_of("fen,moves,x\n<W>,e2e4 e7e5,30", {.score_column = "x"}), "csv: - 30 -");
  EXPECT_THROW(reading_of("fen,moves,x\n<W>,e2e4 e7e5,30", {.score_column = "x", .puzzle_column = "moves"}),
               UsageError);
}

TEST(Tables, CountMatesInAColumnBesideTheScores) {
  EXPECT_EQ(reading_of("fen,eval,mate\n<W>,0,3\n<B>,0,-2\n<W>,30,"), "csv: - 31995 -, - 31997 -, - 30 -");
  EXPECT_EQ(reading_of("fen,cp,mate\n<W>,30,0\n<B>,25,False\nR3k3/8/4K3/8/8/8/8/8 b - -,,0"),
            "csv: - 30 -, - -25 -, - -32000 -");
  const std::string flags = "fen,cp,mate\n<W>,30,0\n<W>,5,1";
  EXPECT_TRUE(mentions(refusal_of(flags), "seems to flag mates"));
  EXPECT_EQ(reading_of(flags, {.score_column = "cp"}), "csv: - 30 -, - 5 -");
}

TEST(Tables, RefuseASecondHeaderThatMovesTheLabels) {
  EXPECT_TRUE(mentions(refusal_of("fen,score,depth\n<W>,10,22\nfen,depth,score\n<W>,22,300"), "a second header"));
  EXPECT_EQ(reading_of("fen,score,depth\n<W>,10,22\nFEN,Score,nodes\n<W>,300,9"), "csv: - 10 -, - 300 -");
}

TEST(Tables, TakeUcisNullMoveAsNone) { EXPECT_EQ(reading_of("fen,best_move,cp\n<W>,0000,5"), "csv: - 5 -"); }

TEST(Results, InAnotherCodeThanPointsAreRefused) {
  EXPECT_TRUE(mentions(refusal_of("<W> | 30 | 1\n<B> | 25 | 0\n<B> | 25 | 2"), "cannot tell what its results mean"));
  EXPECT_TRUE(mentions(refusal_of("<W> [1]\n<B> [-1]\n<B> [0]"), "cannot tell what its results mean"));
  EXPECT_EQ(reading_of("<W> [0.5]\n<B> [2]"), "tuning: - - 0, - - -");
}

TEST(Scores, FollowTheUsersSideOrWarnThatTheyCannot) {
  EXPECT_EQ(reading_of("<B> | 25 | 1.0", {.score_side = "mover"}), "bullet-text: - 25 -1");
  EXPECT_EQ(reading_of("<B> ce 25;", {.score_side = "white"}), "epd: - -25 -");
  const std::string plain = with_fens("fen <B>\nscore 25\ne\n");
  const Lines warnings =
      memory_source("text", plain, {.score_side = "white", .score_unit = "pawns"}).sources[0].warnings;
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_TRUE(mentions(warnings[0], "--score-side does not apply to plain"));
  EXPECT_TRUE(mentions(warnings[1], "--score-unit does not apply to plain"));
}

TEST(Scores, FollowTheirHeading) {
  EXPECT_EQ(reading_of("fen,Eval (pawns)\n<B>,0.5\n<W>,2", {.score_column = "2"}), "csv: - -50 -, - 200 -");
  EXPECT_EQ(reading_of("fen,cp_stm\n<B>,50.0", {.score_column = "2"}), "csv: - 50 -");
  EXPECT_EQ(reading_of("fen,mate\n<W>,2\n<W>,", {.score_column = "mate"}), "csv: - 31997 -, - - -");
  EXPECT_TRUE(mentions(refusal_of("fen,cp\n<W>,0.35"), "--score-unit"));
}

TEST(Scores, AreRefusedIfTheirSizeDoesNotFitTheMaterial) {
  std::string pawns = "fen,eval\n";
  for (int row = 0; row < 12; ++row) pawns += "4k3/8/8/8/8/8/8/Q3K3 w - -,9\n";
  EXPECT_TRUE(mentions(refusal_of(pawns), "--score-unit pawns"));
  EXPECT_EQ(warnings_of(pawns, {.score_unit = "pawns"}), "");
  EXPECT_TRUE(mentions(refusal_of("fen,eval\n<W>,20\n<B>,35\n<W>,20\n<B>,35", {.score_unit = "pawns"}),
                       "--score-unit centipawns"));
}

TEST(Scores, MayCountMatesInPlies) {
  std::string plies = "fen,eval\n";
  for (int row = 0; row < 4; ++row) plies += "<W>,#5\n<W>,#-4\n";
  EXPECT_TRUE(mentions(refusal_of(plies), "--mate-unit plies"));
  EXPECT_TRUE(mentions(reading_of(plies, {.mate_unit = "plies"}), "csv: - 31995 -, - -31996 -"));
}

TEST(Scores, AreScaledBeforeTheyAreRounded) {
  const ReadOptions tenfold{.score_scales = {{"", 10}}};
  EXPECT_EQ(reading_of("1. e4 {[%eval 0.304]} *", tenfold), "pgn: e2e4 - -, - -304 -");
  EXPECT_EQ(reading_of("fen,cp\n<W>,40000", {.score_scales = {{"", 0.5}}}), "csv: - 20000 -");
}

TEST(Scores, AreScaledButForMates) {
  EXPECT_EQ(reading_of("FEN,Eval\n<W>,101\n<W>,#1\n<W>,", {.score_scales = {{"", 2}}}),
            "csv: - 202 -, - 31999 -, - - -");
  EXPECT_EQ(reading_of("FEN,Eval\n<W>,101", {.score_scales = {{"stockfish", 2}}}), "csv: - 101 -");
}

std::string replaced(std::string_view text, std::string_view line_end) {
  std::string out;
  while (!text.empty()) (out += take_until(text, '\n')) += line_end;
  return out;
}

std::string widened(std::string_view text, bool big_endian) {
  std::string out;
  for (const char letter : text) out += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return out;
}

class EveryTextFormat : public testing::TestWithParam<const char*> {};

TEST_P(EveryTextFormat, GivesTheSameRowsHoweverItIsSaved) {
  const std::string clean = with_fens(GetParam());
  const Lines expected = spelled(read_text(clean).rows);
  ASSERT_GE(expected.size(), 2U);
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, "\xFF\xFE" + widened(replaced(clean, "\r\n"), false), "\xFE\xFF" + widened(clean, true),
        widened(clean, false), replaced(clean, "\r\n"), replaced(clean, "\r"), replaced(clean, "\r\r\n"),
        replaced(clean, "\n\n"), replaced(clean, "  \t\n "), replaced(clean, std::string("\0\n", 2)),
        "# Caf\xE9\n\n" + clean + "\x1A", clean.substr(0, clean.size() - 1)}) {
    const ParsedRows parsed = read_text(saved);
    EXPECT_EQ(spelled(parsed.rows), expected) << printable(saved);
    EXPECT_TRUE(parsed.faults.empty()) << printable(saved);
  }
  EXPECT_EQ(spelled(read_text("Positions from my club\n\n" + clean).rows), expected);
}

TEST_P(EveryTextFormat, GivesTheSameRowsInAnyNumberOfParts) {
  std::string text;
  for (int copy = 0; copy < 7; ++copy) text += with_fens(GetParam());
  const SourceList inputs = memory_source("text", text);
  const ParsedRows whole = read_all(inputs);
  for (const std::size_t parts : {std::size_t{2}, std::size_t{5}, text.size()}) {
    const ParsedRows divided = read_all(inputs, parts);
    EXPECT_EQ(spelled(divided.rows, true), spelled(whole.rows, true)) << parts;
    EXPECT_EQ(divided.tally.skipped, whole.tally.skipped);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Readers, EveryTextFormat,
    testing::Values("<W>\n<B>\n", "<W> bm e4; id \"a\";\n<B> bm e5;\n", "<W> [1.0] 5\n<B> [1.0] 6\n",
                    "<W> | 5 | 1.0\n<B> | 6 | 0.5\n", "FEN,Eval,Note\n<W>,+5,\"a\nb\"\n<B>,-6,\n",
                    "fen <W>\nscore 5\ne\nfen <B>\nscore 6\ne\n", "1. e4 e5 1-0\n1. d4 d5 *\n",
                    "{\"fen\":\"<W>\",\"cp\":5}\n{\"fen\":\"<B>\",\"cp\":6}\n", "id,moves\n1,e4 e5\n2,\"d4\nd5\"\n",
                    "fen,cp,depth,knodes\n<W>,1,9,9\n<W>,2,20,9\n<B>,3,9,9\n", "<W> 1-0\n<B> 1-0\n",
                    "{\"fen\":\"<W>\",\"evals\":[]}\n{\"fen\":\"<B>\",\"evals\":[]}\n",
                    "[Event \"Caf\xE9\"]\n[FEN \"<B>\"]\n\n1... e5 {a\n[%eval 1.0]} 2. Nf3 1-0\n\n"));

TEST(Offsets, CountTheBytesOfWideText) {
  EXPECT_EQ(read_text("\xFF\xFE" + widened(with_fens("<W>\n<B>\n"), false)).rows[1].offset,
            2 + 2 * (start_fen.size() + 1));
}

TEST(Messages, KeepUsersTextFromSteeringATerminal) {
  EXPECT_EQ(printable("a\x1B[2J\n\xC2\x9B\xFF caf\u00E9"), "a\\x1b[2J\\x0a\\xc2\\x9b\\xff caf\u00E9");
}

}  // namespace
}  // namespace forkscan
