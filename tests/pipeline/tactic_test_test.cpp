#include "select/tactic_test.hpp"

#include "pipeline/support.hpp"
#include "select/curation.hpp"

namespace forkscan {
namespace {

// Whether `test` keeps the position, in which `move` was played.
bool passes(const std::string& test, std::string_view fen, std::string_view move = "") {
  const Position position = parse_fen(fen);
  std::vector<Row> rows{{.position = position, .move = move.empty() ? Move() : parse_move(position, move)}};
  Tally tally;
  Selector({.keep_tactics = {test}}, {}, best_isa()).filter(rows, tally);
  return !rows.empty();
}

std::string complaint_about(const std::string& test) {
  return message_of<UsageError>([&] { std::ignore = TacticTest(test); });
}

constexpr std::string_view knight_fork = "r3k3/8/8/3N4/8/8/8/4K3 w - -",
                           guarded_fork = "r3k3/8/3b4/3N4/8/8/8/4K3 w - -",
                           answered_fork = "r3r1k1/1p3p1p/p1npb1p1/2pN4/2P1P3/1P3PP1/Pb1R2BP/4R1K1 w - -";

TEST(TacticTests, NegateATerm) {
  EXPECT_FALSE(passes("mover:fork+!safe", knight_fork));
  EXPECT_TRUE(passes("mover:fork+!safe", guarded_fork));
  EXPECT_TRUE(passes("mover:gain5+!gain6", knight_fork));
  EXPECT_FALSE(passes("mover:fork+!gain5", knight_fork));
}

TEST(TacticTests, AskForThePieceThatLands) {
  EXPECT_TRUE(passes("mover:knight+fork", knight_fork));
  EXPECT_FALSE(passes("mover:bishop+fork", knight_fork));
  EXPECT_FALSE(passes("mover:!knight+fork", knight_fork));
  EXPECT_TRUE(passes("mover:knight+royal", "8/2q1P1k1/8/8/8/8/8/K7 w - -"));
}

TEST(TacticTests, AskForProofs) {
  EXPECT_TRUE(passes("mover:proven+payoff5", knight_fork));
  EXPECT_FALSE(passes("mover:payoff6", knight_fork));
  EXPECT_FALSE(passes("mover:!proven", knight_fork));
  EXPECT_FALSE(passes("opponent:proven", knight_fork));
  EXPECT_TRUE(passes("mover:winning+!payoff1", answered_fork));
  EXPECT_FALSE(passes("mover:winning+proven", answered_fork));
  EXPECT_TRUE(passes("mover:!safe+payoff100", "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - -"));
}

TEST(TacticTests, KnowTheMovePlayed) {
  const std::string missed = "mover:knight+fork+proven+!played";
  EXPECT_TRUE(passes(missed, knight_fork, "Nf6+"));
  EXPECT_FALSE(passes(missed, knight_fork, "Nc7+"));
  EXPECT_FALSE(passes("either:played", knight_fork));

  const std::string_view castles = "3k4/8/8/8/8/8/8/R3K2n w Q -", promotes = "8/2q1P1k1/8/8/8/8/8/K7 w - -";
  EXPECT_TRUE(passes("mover:rook+fork+played", castles, "O-O-O"));
  EXPECT_FALSE(passes("mover:fork+played", castles, "Kd1"));
  EXPECT_TRUE(passes("mover:royal+played", promotes, "e8=N"));
  EXPECT_FALSE(passes("mover:royal+played", promotes, "e8=Q"));

  const std::vector<Origin> without_moves{{.path = "list.fen", .format = "fen"}};
  EXPECT_TRUE(mentions(message_of<UsageError>([&] { Selector({.drop_tactics = {missed}}, without_moves, best_isa()); }),
                       "list.fen: has no moves"));
}

TEST(TacticTests, MissOnlyIfNoSuchMoveWasPlayed) {
  const std::string_view two_forks = "r3k3/8/8/3N3r/8/8/8/3K1Q2 w - -";
  EXPECT_TRUE(passes("mover:knight+fork+!played", two_forks, "Nc7+"));
  EXPECT_FALSE(passes("mover:knight+fork+missed", two_forks, "Nc7+"));
  EXPECT_TRUE(passes("mover:knight+fork+!missed", two_forks, "Nf6+"));
  EXPECT_TRUE(passes("mover:knight+fork+missed", two_forks, "Kd2"));
  EXPECT_FALSE(passes("mover:knight+fork+missed", two_forks));
  EXPECT_FALSE(passes("mover:bishop+fork+missed", two_forks, "Kd2"));
  EXPECT_TRUE(mentions(complaint_about("either:fork+missed"), "only the mover"));
}

TEST(TacticTests, NarrowAPlaneByPiece) {
  const std::string_view pinned_knight = "3k4/3n4/8/8/8/8/8/3R2K1 w - -";
  EXPECT_TRUE(passes("mover:pinned+knight", pinned_knight));
  EXPECT_FALSE(passes("mover:pinned+pawn", pinned_knight));
  EXPECT_FALSE(passes("mover:!knight+pinned", pinned_knight));
  EXPECT_FALSE(passes("mover:!pinned", pinned_knight));
  EXPECT_TRUE(passes("mover:!pinned+pawn", pinned_knight));
  EXPECT_TRUE(passes("mover:fork_squares+knight", knight_fork));
  EXPECT_FALSE(passes("mover:fork_squares+pawn", knight_fork));
  EXPECT_TRUE(passes("mover:attacked_twice", "7k/8/8/8/8/8/2P1P3/7K w - -"));  // An empty square.
}

TEST(TacticTests, TakeEachSpellingOfAName) {
  for (const char* test : {"Mover: FORK + double attack", "mover:double-attack", "mover:DoubleAttack", "mover:gain>=5",
                           "mover:gain 5", "mover:gain_5", "mover:! royal"})
    EXPECT_TRUE(passes(test, knight_fork)) << test;
}

TEST(TacticTests, RefuseWhatTheyWouldHaveToGuess) {
  for (const char* term : {"gain<3", "gain>3", "gain=3", "gain2.5", "gain-3", "gain", "gain3x", "payoff1e2", "-safe",
                           "~safe", "!!safe", "safe!", "fork|pin", "fork,safe", "fork2"})
    EXPECT_TRUE(mentions(complaint_about(std::string("mover:") + term), "unknown flag or plane")) << term;
  for (const char* test : {"fork", "!mover:fork", "mover:", "white:fork"})
    EXPECT_TRUE(mentions(complaint_about(test), "must be mover:")) << test;
  EXPECT_TRUE(mentions(complaint_about("mover:fork+"), "empty term"));
  EXPECT_TRUE(mentions(complaint_about("mover:payoff300"), "above 100"));
  EXPECT_TRUE(mentions(complaint_about("mover:pinned+safe"), "joins a plane"));
  EXPECT_TRUE(mentions(complaint_about("mover:knight+bishop"), "two pieces"));
  for (const char* listed : {"PROVEN", "knight", "played", "payoff3", "discoverers"})
    EXPECT_TRUE(mentions(complaint_about("mover:frok"), listed));
}

}  // namespace
}  // namespace forkscan
