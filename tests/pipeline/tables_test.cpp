// Games in tables, JSON in its shapes, and tables with several search lines for a position.
#include "formats/labels/values.hpp"
#include "pipeline/support.hpp"

namespace forkscan {
namespace {

TEST(GameTables, HoldMovesInEverySpelling) {
  for (const char* moves : {"e4 e5", "1. e4 e5", "1.e4 e5 0-1", "e2e4 e7e5", "\"e4,e5\"", "\"['e4', 'e5']\"",
                            R"("[""e4"", ""e5""]")", "\"1. e4 {a, b}\ne5\""})
    for (const char* heading : {"moves", "PGN", "movetext", "AN"})
      EXPECT_EQ(reading_of(fmt::format("Result,{}\n0-1,{}\n", heading, moves)),
                "csv-games: e2e4 - -1, e7e5 - 1, - - -1")
          << moves;
  EXPECT_EQ(reading_of("7;e4;1-0\n", {.result_column = "3", .game_column = "2"}), "csv-games: e2e4 - 1, - - -1");
  EXPECT_EQ(reading_of("movetext\ne4\nd4\n", {.format = "csv"}), "csv: e2e4 - -, - - -, d2d4 - -, - - -");
}

TEST(GameTables, ReadCommentsStartsAndVariants) {
  EXPECT_EQ(reading_of("Result\tmovetext\n1-0\t1. e4 { [%eval 0.3] } 1... e5 { [%eval #2] } 1-0\n"),
            "csv-games: e2e4 - 1, e7e5 -30 -1, - 31997 1");
  EXPECT_EQ(
      reading_of("variant,initial_fen,moves,winner\natomic,,e4,white\nfromPosition,<B>,e5,draw\nstandard,,e5,black\n"),
      "csv-games: e7e5 - 0, - - 0 <game of another variant> <illegal move>");
  EXPECT_EQ(reading_of("fen,pgn\n<B>,\"[Event \"\"a\"\"]\n\n1. e4 1-0\"\n"), "csv-games: e2e4 - 1, - - -1");
}

TEST(GameTables, NeverGuessAResult) {
  EXPECT_EQ(reading_of("moves,result\ne4 1-0,0-1\n"), "csv-games: e2e4 - -, - - -");
  EXPECT_EQ(read_text("moves,winner\ne4,Ann\nd4,1\n").tally.notes, (Counts{{unread_label_note, 2}}));
  EXPECT_TRUE(mentions(refusal_of("moves,result\ne4,-1\nd4,1\n"), "--result-side"));
  EXPECT_TRUE(mentions(warnings_of("moves,res\ne4,1-0\n"), "column 2 may hold labels"));
}

TEST(GameTables, BesidePositionsNeedTheUsersWord) {
  const char* const table = "fen,moves\n<B>,e5 Nf3\n";
  EXPECT_EQ(reading_of(table), "csv: - - -");
  EXPECT_TRUE(mentions(warnings_of(table), "--game-column"));
  EXPECT_EQ(reading_of(table, {.game_column = "moves"}), "csv-games: e7e5 - -, g1f3 - -, - - -");
  EXPECT_THROW(reading_of(table, {.game_column = "partie"}), UsageError);
}

TEST(GameTables, TakeAFenForTheStartOnlyIfItIs) {
  EXPECT_EQ(reading_of("fen,pgn\n<B>,1. e4\n", {.game_column = "pgn"}), "csv-games: e2e4 - -, - - -");
  EXPECT_EQ(reading_of(R"({"lastFen": "<B>", "moves": "e4", "winner": "white"})"), "json: e2e4 - 1, - - -1");
}

TEST(GameTables, StoreNoWinForTheMatedSide) {
  EXPECT_EQ(labels(read_text("result,moves\n1.0,f3 e5 g4 Qh4#\n").rows).back(), "- - -");
}

TEST(Tables, FindMatesThatAnotherColumnMarks) {
  EXPECT_EQ(reading_of("fen,type,score\n<W>,cp,1\n<W>,mate,1"), "csv: - 1 -, - 31999 -");
  EXPECT_EQ(reading_of("fen,cp,mate_in\n<W>,5,\n<W>,0,2"), "csv: - 5 -, - 31997 -");
  EXPECT_EQ(reading_of(R"({"fen": "<W>", "score": {"cp": null, "mate": 1}})", {.score_column = "score.cp"}),
            "json: - 31999 -");
  for (const char* heading : {"is_mate", "label", "white_won"})
    EXPECT_TRUE(mentions(warnings_of(fmt::format("fen,cp,{}\n<W>,5,1", heading)), "column 3 may hold labels"))
        << heading;
  EXPECT_TRUE(mentions(refusal_of("fen,cp,game_result\n<W>,5,1"), "pass --result-column 3"));
  EXPECT_TRUE(mentions(warnings_of("fen,cp,next_move\n<W>,5,Nf3"), "column 3 may hold labels"));
  EXPECT_EQ(warnings_of("fen,cp,side_to_move,fullmove,estimate\n<W>,5,white,1,3"), "");
}

TEST(Tables, WithBarsAreNoBulletTextIfTheirColumnsDiffer) {
  EXPECT_EQ(reading_of("<B> | 1.0 | 20", {.score_column = "3", .result_column = "2"}), "csv: - -20 -1");
  EXPECT_EQ(reading_of("<B> | 20 | 1.0 | e7e5", {.score_column = "2", .move_column = "4"}), "csv: e7e5 -20 -");
}

TEST(Json, ReadsLichessCloudEvaluationsAndRefusesColumns) {
  EXPECT_EQ(reading_of(R"({"fen": "<B>", "depth": 9, "pvs": [{"moves": "e7e5 g1f3", "cp": 20}]})"),
            "lichess-evals: e7e5 -20 -");
  EXPECT_TRUE(mentions(refusal_of(R"({"fen": {"0": "<W>", "1": "<B>"}})"), "orient='records'"));
}

TEST(Json, GivesTheSameRowsInEveryShape) {
  const std::string one = R"({"fen": "<W>", "note": "}\"{[", "cp": 20})",
                    two = R"({"cp": null, "mate": -1, "fen": "<B>"})";
  for (const char* shape : {"{0}\n{1}", "{0}{1}", "[{0},{1}]", "[\n  {0},\n  {1}\n]\n",
                            R"({{"n": 2, "a": [1], "rows": [{0}, {1}], "more": {{"a": [{{}}]}}}})",
                            "{{\"rows\": [{0}]}}\n{{\"rows\": [{1}]}}\n"})
    EXPECT_EQ(reading_of(fmt::format(fmt::runtime(shape), one, two)), "json: - 20 -, - 31999 -") << shape;
}

TEST(Json, TakesInnerKeysAndListsAsColumns) {
  EXPECT_EQ(reading_of(R"({"position": "<B>", "engine": {"cp": 20}, "line": ["e7e5", "g1f3"], "result": 0.5})",
                       {.score_column = "engine.cp"}),
            "json: e7e5 -20 0");
  EXPECT_TRUE(mentions(refusal_of(R"({"fen": "<B>", "engine": {"cp": 20}})"), "'engine.cp'"));
  EXPECT_TRUE(mentions(refusal_of(R"({"fen": "<B>", "eval": 1.0})"), "--score-unit"));
}

TEST(Json, ReadsNanAsNull) { EXPECT_EQ(reading_of(R"({"fen": "<W>", "cp": 1, "mate": NaN})"), "json: - 1 -"); }

TEST(Json, ReadsLichessGames) {
  EXPECT_EQ(reading_of(R"({"moves": "e4", "status": "draw"})"
                       "\n"
                       R"({"moves": "", "status": "aborted"})"
                       "\n"
                       R"({"moves": "e4", "status": "started"})"),
            "json: e2e4 - 0, - - 0, e2e4 - -, - - -");
  EXPECT_EQ(reading_of(R"({"moves": "d4", "pgn": "1. d4 \u00bd-\u00bd"})"), "json: d2d4 - 0, - - 0");
}

TEST(Json, FindsKeysThatTheFirstRecordsLack) {
  std::string games, positions;
  for (int record = 0; record < 20'000; ++record) {
    games += "{\"moves\": \"e4\"}\n";
    positions += with_fens("{\"fen\": \"<W>\", \"cp\": 1}\n");
  }
  games += with_fens(R"({"initialFen": "<B>", "moves": "e5", "winner": "black", "analysis": [{"eval": 7}]})");
  EXPECT_EQ(labels(read_text(games).rows).back(), "- 7 -1");
  const ParsedRows parsed = read_text(positions + with_fens(R"({"fen": "<W>", "mate": 1, "result": "1-0"})"));
  EXPECT_EQ(labels(parsed.rows).back(), "- 31999 1");
  EXPECT_EQ(parsed.tally.notes, Counts{});
}

TEST(Json, OnOneLineIsCutIntoSlices) {
  std::string archive = R"({"games":[)";
  for (int game = 0; game < 60'000; ++game) archive += R"({"pgn":"1. e4 {[%clk 0:01]} 1-0"},)";
  archive.back() = ']';
  const ParsedRows parsed = read_all(memory_source("text", archive + "}"), 3);
  EXPECT_EQ(parsed.rows.size(), 120'000U);
  EXPECT_EQ(archive.substr(parsed.rows.back().offset, 7), R"({"pgn":)");
  EXPECT_EQ(total(read_text(archive.substr(0, archive.size() - 5)).tally.skipped), 1U);
}

TEST(SearchLines, GiveTheFirstLineOfTheDeepestAndLargestSearch) {
  EXPECT_EQ(
      reading_of(
          "fen,line,depth,knodes,cp,mate\n<W>,a2a3,20,900,1,\n<W>,b2b3,30,5,2,\n<W>,e2e4,30,7,3,\n<W>,d2d4,30,7,4,\n"
          "<B>,e7e5,9,9,,2\n<W>,c2c4,1,1,5,\n"),
      "csv: e2e4 3 -, e7e5 -31996 -, c2c4 5 -");
  EXPECT_EQ(reading_of("fen,depth,multipv,cp\n<W>,9,2,1\n<W>,9,1,2\n"), "csv: - 2 -");
  EXPECT_EQ(reading_of("fen,move,depth,cp\n<W>,e4,9,1\n<W>,d4,9,2\n"), "csv: e2e4 1 -, d2d4 2 -");
}

TEST(SearchLines, StayTogetherOverSlicesAndParts) {
  for (const auto& [header, line] : {std::pair("fen,depth,knodes,cp\n", "{0},{1},1,{1}\n"),
                                     std::pair("", R"({{"fen": "{0}", "depth": {1}, "knodes": 1, "cp": {1}}})"
                                                   "\n")}) {
    std::string table = header;
    for (int position = 0; position < 2000; ++position)
      for (const int depth : {3, 5, 9, 4, 1})
        table += fmt::format(fmt::runtime(line), position % 2 == 0 ? start_fen : after_e4, depth);
    for (const std::size_t parts : {1, 7}) {
      const std::vector<Row> rows = read_all(memory_source("text", table), parts).rows;
      EXPECT_EQ(rows.size(), 2000U);
      EXPECT_TRUE(std::ranges::all_of(rows, [](const Row& row) { return std::abs(row.score) == 9; }));
    }
  }
}

}  // namespace
}  // namespace forkscan
