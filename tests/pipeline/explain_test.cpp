#include "base/json.hpp"
#include "chess/setup.hpp"
#include "explain/pictures.hpp"
#include "explain/verdict.hpp"
#include "explain/words.hpp"
#include "pipeline/support.hpp"
#include "reference/rules.hpp"

namespace forkscan {
namespace {

std::string words_for(std::string_view fen) { return in_words(examine_position(parse_fen(fen)), false); }
Json json_for(std::string_view fen) { return Json::parse(findings_json(examine_position(parse_fen(fen)))); }

TEST(Explain, NamesCompetingForks) {
  const std::string fen = "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - - 0 1", words = words_for(fen);
  EXPECT_TRUE(mentions(words, "The bishop on c6 forks the rooks on a8 and e8: a single fork, V-shaped."));
  EXPECT_TRUE(mentions(words, "The queen on d2 forks the rooks on c1 and e1 and the pawn on f2: a multiple fork"));
  EXPECT_TRUE(mentions(words, "competing forks"));
  EXPECT_TRUE(mentions(words, "The rook on c1 and the rook on e1 form a battery."));
  EXPECT_EQ(json_for(fen)["forks"][0]["targets"], Json({"a8", "e8"}));
}

TEST(Explain, AMateThreatIsDoubleOnlyWithATargetOfWorth) {
  const std::string defended = "r1bqkbnr/pppp1ppp/2n5/4p3/2B1P3/8/PPPP1PPP/RNBQK1NR w KQkq - 0 1";
  EXPECT_TRUE(json_for(defended)["mate_threats"].empty());
  EXPECT_TRUE(mentions(words_for(defended), "threatens Qxf7#, but that is a single threat"));
  const Json loose = json_for("rnbqkbnr/pppp1ppp/8/4p3/2B1P3/8/PPPP1PPP/RNBQK1NR w KQkq - 0 1")["mate_threats"];
  ASSERT_EQ(loose.size(), 1U);
  EXPECT_EQ(loose[0]["uci"], "d1h5");
  EXPECT_EQ(loose[0]["mating_squares"], Json({"f7"}));
}

TEST(Explain, SaysWhyAForkFails) {
  EXPECT_TRUE(mentions(words_for("r3k3/8/3b4/3N4/8/8/8/4K3 w - -"), "c7 is guarded by the bishop on d6."));
  EXPECT_TRUE(mentions(words_for("7k/1p3p2/2p1p3/8/8/5N2/8/K7 w - -"), "The pawns on c6 and e6 are defended."));
  EXPECT_TRUE(
      mentions(words_for("r3k3/3q4/8/3N4/8/8/8/3K4 w - -"),
               "would fork the king on e8 and the queen on d7, but the knight on d5 is pinned by the queen on d7."));
}

TEST(Explain, ItsWordsFollowThePayoff) {
  const std::pair<const char*, const char*> cases[] = {
      {"r3k3/8/8/3N4/8/8/8/4K3 w - -", "It wins 5: Nc7+ Kd7 Nxa8.\n"},
      {"r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - -", "It mates: Rxe1+ Rxe1 Qxe1#."},
      {"r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - -", "It mates: Qxe1+ Rxe1 Rxe1#."},
      {"r3r1k1/1p3p1p/p1npb1p1/2pN4/2P1P3/1P3PP1/Pb1R2BP/4R1K1 w - -", "It looks like a fork, but Bc3 answers it."},
      {"R5rk/7p/3P4/1p3b2/8/5Q1P/5PBK/4q3 b - -", "but Qf6# answers it and mates."},
      {"r3k3/8/3b4/3N4/8/8/8/4K3 w - -", "but Bxc7 answers it and wins 3."},
      {"7k/5K1n/8/3R4/8/8/8/8 w - -", "It looks like a strong pin, but it stalemates."},
      {"8/7k/8/8/b4Q2/8/8/7K w - -", "But Qxa4 does at least as well."},
      {"8/2pP4/8/3k4/8/8/1K6/8 w - -", "The tactic adds nothing to what the move itself gains."},
      {"r2q3r/pQ2b1pp/2pkb3/4p3/3n4/1PN5/P1PP1PPP/1RBK3R w - -", "Its payoff is 0 after c5, but then Ne4# follows"},
      {"K7/2N5/PN1k4/1q6/8/8/8/8 b - -", "Kxc7 a7 Qxb6, which is stalemate."},
      {"4rk2/r4ppp/5n2/2P5/1Q6/1B5P/1P2bPP1/6K1 b - -", "Nxf2, where the search ends."}};
  for (const auto& [fen, words] : cases) EXPECT_TRUE(mentions(in_words(examine_position(parse_fen(fen)), true), words));
}

// The line is found question by question, apart from the batch's proof, so each checks the other.
TEST(Explain, EachLineEarnsThePayoffAndTheBestComesFirst) {
  for (const reference::Game& game : reference::random_games(reference::test_positions() / 20, 6)) {
    const Findings findings = examine_position(parse_fen(game.fen()));
    int highest = mate_payoff;
    for (const GradedMove& move : findings.moves) {
      SCOPED_TRACE(game.fen() + ' ' + move.san);
      const Verdict verdict = judge(move.before, move.move);
      ASSERT_EQ(verdict.payoff(), move.payoff);
      ASSERT_LE(verdict.payoff(), std::exchange(highest, verdict.payoff()));
      ASSERT_EQ(move.tactic.has(flag::proven), verdict.worth > verdict.won && verdict.rival.empty());

      if (move.payoff == 0 && verdict.line.size() > 1) {
        const Position answered = after_moves(move.before, verdict.line[0] + ' ' + verdict.line[1]);
        ASSERT_EQ(mates_in_one(answered).empty(), verdict.unseen_mate.empty());
      }
      const Position end = after_moves(move.before, fmt::to_string(fmt::join(verdict.line, " ")));
      const int sign = end.turn == move.before.turn ? 1 : -1;
      ASSERT_EQ(verdict.worth,
                is_checkmate(end) ? -sign * mate_payoff : sign * material_lead(end) - material_lead(move.before));
    }
  }
}

TEST(Explain, AnAnswerAvoidsAQuietMateIfItCan) {
  const Position position = parse_fen("8/8/4p3/7k/p5R1/P1pp1P2/2r5/3K4 b - -");
  const Verdict verdict = judge(position, parse_move(position, "Rf2"));
  EXPECT_EQ(verdict.worth, 0);
  EXPECT_EQ(verdict.line, (Lines{"Rf2", "Ke1"}));  // Rxa4 holds as well, but allows Rf1#.
}

TEST(Explain, ThePictureTellsWhatWorksFromWhatFails) {
  const auto picture = [](std::string_view fen) { return board_svg(examine_position(parse_fen(fen))); };
  const std::string works = picture("r3k3/8/8/3N4/8/8/8/4K3 w - -"), fails = picture("r3k3/8/3b4/3N4/8/8/8/4K3 w - -");
  EXPECT_TRUE(mentions(works, "which wins 5") && !mentions(works, "#555"));
  EXPECT_TRUE(mentions(fails, "Nc7+ fails to Bxc7") && mentions(fails, "#555"));
  EXPECT_FALSE(mentions(picture("7K/5k1P/4rP1P/5p2/8/8/8/7q b - -"), "can play Qxh6"));
  const std::string line_ups = picture("1r1k4/3n4/8/1q6/8/8/8/1R1R2K1 w - -");
  EXPECT_TRUE(mentions(line_ups, "pin on d7, skewer on b5"));
  EXPECT_TRUE(mentions(line_ups, R"(<circle cx="197" cy="97")") && mentions(line_ups, R"(<circle cx="97" cy="197")"));
}

TEST(Explain, KnowsAllFourKindsOfReply) {
  const Json replies = json_for("k3r3/8/8/1B6/8/8/3n4/4K1N1 w - -")["replies"];
  EXPECT_EQ(replies["king_moves"], Json({"Kd1", "Kf2"}));
  EXPECT_EQ(replies["interpositions"], Json({"Ne2", "Be2"}));
  EXPECT_EQ(replies["king_captures"], Json({"Kxd2"}));
  EXPECT_EQ(replies["other_captures"], Json({"Bxe8"}));
  const std::string words = words_for("r3k3/2N5/8/8/8/8/8/4RK2 b - -");
  EXPECT_TRUE(mentions(words, "In double check only the king can move."));
  EXPECT_TRUE(mentions(words, "fork check with double check"));
}

TEST(Explain, ItsReasonsAgreeWithTheKernelsFlags) {
  for (const reference::Game& game : reference::random_games(reference::test_positions() / 10, 5)) {
    const Findings findings = examine_position(parse_fen(game.fen()));
    const std::string words = in_words(findings, true);
    for (const GradedMove& move : findings.moves) {
      const Tactic& tactic = move.tactic;
      ASSERT_EQ(move.guards == 0, tactic.has(flag::safe)) << game.fen() << ' ' << move.san;
      ASSERT_EQ(tactic.has(flag::double_attack) && several(tactic.targets & ~move.defended), tactic.gain > 0)
          << game.fen();
      ASSERT_EQ(move.behind != 0, (tactic.flags & (flag::pin | flag::skewer)) != 0) << game.fen();
      ASSERT_TRUE(mentions(words, move.san));
    }
    ASSERT_TRUE(std::ranges::all_of(board_svg(findings), is_ascii));  // No figurines, which would need a font.
  }
}

}  // namespace
}  // namespace forkscan
