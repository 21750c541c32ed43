// Payoffs, PROVEN and mate threats: a position for each clause, and every instruction set against the reference.
#include "reference/proof.hpp"

#include <map>
#include <ranges>

#include "kernels/support.hpp"
#include "proof.hpp"

namespace reference {
inline void PrintTo(const Proof& proof, std::ostream* out) { *out << proof.payoff << (proof.proven ? " PROVEN" : ""); }
}  // namespace reference

namespace forkscan {
namespace {

using reference::Proof;

Proof proof_at(const Results& results, std::size_t row, std::size_t at) {
  return {results.payoffs[row][at], results.tactics[row][at].has(flag::proven)};
}

struct ProofCase {
  const char *name, *fen, *origin_and_square;
  Piece piece;
  Proof proof;
};

constexpr bool proven = true, unproven = false;

// Each result would be another without the clause that names it.
const ProofCase proof_cases[] = {
    {"ForkWins", "r3k3/8/8/3N4/8/8/8/4K3 w - -", "d5 c7", Piece::knight, {5, proven}},
    {"ThreatIsMadeOutOfTurn", "r3k3/8/8/3N4/8/8/8/4K3 b - -", "d5 c7", Piece::knight, {5, proven}},
    {"MateIsProvenThoughAnotherMoveMates",
     "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - -",
     "d2 e1",
     Piece::queen,
     {100, proven}},
    {"ReplyMates", "R5rk/7p/3P4/1p3b2/8/5Q1P/5PBK/4q3 b - -", "f5 e4", Piece::bishop, {0, unproven}},
    {"QuietReplyAttacksInReturn",
     "r3r1k1/1p3p1p/p1npb1p1/2pN4/2P1P3/1P3PP1/Pb1R2BP/4R1K1 w - -",
     "d5 c7",
     Piece::knight,
     {0, unproven}},
    {"LossIsLimitedToZero",
     "r1bqkbnr/pp2pppp/2n5/2pP4/5P2/5N2/PPPP2PP/RNBQKB1R b KQkq -",
     "d8 d6",
     Piece::queen,
     {0, unproven}},
    {"OpponentMustReply", "7k/2K5/8/8/3r4/2B5/8/8 w - -", "c3 a1", Piece::bishop, {5, unproven}},
    {"ReplyMayCastle", "2K1k2r/8/8/8/1n6/3Q4/8/8 w k -", "d3 d4", Piece::queen, {0, unproven}},
    {"ReplyMayTakeEnPassant", "7k/8/8/2r1r3/4p3/8/3P4/K7 w - -", "d2 d4", Piece::pawn, {0, unproven}},
    {"StalemateIsWorthNothing", "7k/5K1n/8/3R4/8/8/8/8 w - -", "d5 h5", Piece::rook, {0, unproven}},
    {"InCheckThereIsNoStopping", "5K1k/8/8/8/6Q1/4b3/8/8 w - -", "g4 h3", Piece::queen, {100, proven}},
    {"EnPassantWinsAPawn", "7k/4Kp2/8/4P3/2Q1p3/8/8/8 w - -", "c4 d5", Piece::queen, {1, unproven}},
    {"PromotionWinsEight", "7k/5P2/5K2/4Q3/8/8/8/8 w - -", "f6 f5", Piece::king, {8, unproven}},
    {"LaterPawnsBecomeOnlyQueens", "8/4P2K/4k3/8/8/8/R6p/8 w - -", "a2 e2", Piece::rook, {0, unproven}},
    {"SeventhPlyCounts", "Q7/1P6/6K1/8/3p4/8/6p1/4k3 w - -", "a8 a1", Piece::queen, {1, proven}},
    {"EighthPlyDoesNot", "8/4P3/8/6K1/4Q2r/8/2p4k/8 w - -", "e4 e2", Piece::queen, {1, unproven}},
    {"MateAtTheHorizonCounts", "8/8/8/2B3kq/8/5rq1/K3P3/3Q2q1 w - -", "d1 d5", Piece::queen, {0, unproven}},
    {"ListedMoveCastles", "3k4/8/8/8/8/8/8/R3K2n w Q -", "e1 d1", Piece::rook, {3, proven}},
    {"ListedMoveTakesEnPassant", "7k/2r1r3/8/3pP3/8/8/8/K7 w - d6", "e5 d6", Piece::pawn, {1, unproven}},
    {"ListedMovePromotesToAKnight", "8/2q1P1k1/8/8/8/8/8/K7 w - -", "e7 e8", Piece::knight, {11, proven}},
    {"WinsNoMoreThanTheMoveItself", "8/2pP4/8/3k4/8/8/1K6/8 w - -", "d7 d8", Piece::queen, {8, unproven}},
    {"AnotherCaptureDoesAsWell", "8/7k/8/8/b4Q2/8/8/7K w - -", "f4 e4", Piece::queen, {3, unproven}},
    {"QueenOnTheSameSquareIsAnotherMove", "7K/4r1P1/5k2/8/8/8/8/8 w - -", "g7 g8", Piece::knight, {4, unproven}},
    {"InCheckAQuietMoveIsARivalToo", "7k/8/8/5r1K/8/8/8/7R w - -", "h5 g4", Piece::king, {5, unproven}},
    {"RivalsForceNoReply", "7k/8/K7/8/pn6/8/8/8 w - -", "a6 a5", Piece::king, {1, proven}},
};

class NamedProof : public testing::TestWithParam<ProofCase> {};

TEST_P(NamedProof, HasItsPayoff) {
  const ProofCase& expected = GetParam();
  const reference::Game game = reference::from_fen(expected.fen);
  const reference::Squares squares = reference::named(expected.origin_and_square);
  for (const Isa isa : supported_isas()) {
    const Results results = evaluated(std::vector{game}, {.tactics = Level::all, .isa = isa, .prove = true});
    const std::span<const Tactic> tactics = results.tactics[0];
    const auto tactic = std::ranges::find_if(tactics, [&](const Tactic& one) {
      return one.origin == squares[0] && one.square == squares[1] && one.piece == expected.piece;
    });
    ASSERT_NE(tactic, tactics.end());
    EXPECT_EQ(proof_at(results, 0, tactic - tactics.begin()), expected.proof) << name(isa);
    EXPECT_EQ(reference::prove(game, *tactic), expected.proof);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, NamedProof, testing::ValuesIn(proof_cases),
                         [](const auto& one) { return one.param.name; });

TEST(Proof, AgreesWithTheReference) {
  // The reference takes seconds for a crowded scattered board. Those are left to the next test.
  std::vector<reference::Game> games = test_games();
  std::erase_if(games, [](const reference::Game& game) { return reference::tactics(game).size() > 30; });
  games.resize(games.size() / 8);
  const Results results = evaluated(games, {.tactics = Level::all, .prove = true});
  std::map<std::pair<int, bool>, int> kinds;
  for (std::size_t row = 0; row < games.size(); ++row) {
    for (const auto& [at, tactic] : std::views::enumerate(results.tactics[row])) {
      const Proof right = reference::prove(games[row], tactic);
      ASSERT_EQ(proof_at(results, row, at), right) << games[row].fen() << ' ' << testing::PrintToString(tactic);
      ++kinds[{right.payoff == mate_payoff ? 2 : std::min(right.payoff, 1), right.proven}];
    }
  }
  EXPECT_EQ(kinds.size(), 4U) << "no payoff, one that is not PROVEN, one that is, and a mate";
}

TEST(Proof, LeavesOutWhatTheFilterRejects) {
  const Batch batch = batch_of(std::vector(2, reference::from_fen(proof_cases[0].fen)));
  Results results;
  evaluate(batch, {.tactics = Level::winning}, results);
  internal::prove(batch, best_isa(), results, [](std::size_t row, const Tactic&) { return row == 1; });
  EXPECT_EQ(proof_at(results, 0, 0), (Proof{0, unproven}));
  EXPECT_EQ(proof_at(results, 1, 0), (Proof{5, proven}));
}

TEST(Proof, LeavesNothingBehindInReusedResults) {
  const Batch batch = batch_of(std::vector{reference::from_fen(proof_cases[0].fen)});
  Results results;
  evaluate(batch, {.tactics = Level::winning, .prove = true}, results);
  evaluate(batch, {.tactics = Level::winning}, results);
  EXPECT_TRUE(results.payoffs.values.empty());
  EXPECT_FALSE(results.tactics[0][0].has(flag::proven));
  evaluate(batch, {.forks = true, .prove = true}, results);
  EXPECT_TRUE(results.payoffs.values.empty());
}

class EveryIsaSearch : public testing::TestWithParam<Isa> {};

TEST_P(EveryIsaSearch, ProvesAsTheScalarKernelsAtEachLevel) {
  static const Results scalar = evaluated(test_games(), {.tactics = Level::all, .isa = Isa::scalar, .prove = true});
  for (const auto& [level, required] :
       {std::pair(Level::winning, flag::winning), {Level::safe, flag::safe}, {Level::all, 0}}) {
    std::vector<Tactic> tactics;
    std::vector<std::uint8_t> payoffs;
    for (std::size_t at = 0; at < scalar.tactics.values.size(); ++at) {
      if (!scalar.tactics.values[at].has(required)) continue;
      tactics.push_back(scalar.tactics.values[at]);
      payoffs.push_back(scalar.payoffs.values[at]);
    }
    const Results results =
        evaluated(test_games(), {.tactics = level, .forks = true, .isa = GetParam(), .prove = true});
    EXPECT_EQ(results.tactics.values, tactics);
    EXPECT_EQ(results.payoffs.values, payoffs);
    EXPECT_EQ(results.payoffs.offsets, results.tactics.offsets);
  }
}

// Then the slots are never all filled, and run dry in another order.
TEST_P(EveryIsaSearch, ProvesABoardAloneAsInABatch) {
  const Request request{.tactics = Level::all, .isa = GetParam(), .prove = true};
  const auto games = std::span(test_games()).first(100);
  const Results together = evaluated(games, request);
  for (std::size_t row = 0; row < games.size(); ++row)
    ASSERT_EQ(evaluated(games.subspan(row, 1), request).payoffs.values, as_vector(together.payoffs[row]));
  EXPECT_EQ(evaluated({}, request).payoffs.offsets.size(), 1U);
}

TEST_P(EveryIsaSearch, FindsTheMateThreatsOfTheReference) {
  const auto games = std::span(test_games()).first(test_games().size() / 4);
  static std::vector<std::vector<MateThreat>> right;
  if (right.empty()) right.append_range(games | std::views::transform(reference::mate_threats));
  Ragged<MateThreat> found;
  find_mate_threats(batch_of(games), GetParam(), found);
  ASSERT_EQ(found.offsets.size(), games.size() + 1);
  for (std::size_t row = 0; row < games.size(); ++row)
    ASSERT_TRUE(as_vector(found[row]) == right[row]) << games[row].fen();
  EXPECT_GT(found.values.size(), games.size() / 10);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EveryIsaSearch, testing::ValuesIn(supported_isas().begin(), supported_isas().end()),
                         [](const auto& isa) { return std::string(name(isa.param)); });

TEST(MateThreats, MayMateByAKnightsPromotionOrByCastling) {
  const auto mating_squares = [](const char* fen, const char* origin_and_square) {
    const reference::Game game = reference::from_fen(fen);
    Ragged<MateThreat> found;
    find_mate_threats(batch_of(std::vector{game}), best_isa(), found);
    EXPECT_TRUE(found.values == reference::mate_threats(game)) << fen;
    for (const MateThreat& threat : found.values)
      if (reference::Squares{threat.origin, threat.square} == reference::named(origin_and_square))
        return threat.mating_squares;
    return Bitboard{0};
  };
  EXPECT_EQ(mating_squares("6bb/5Ppk/6pp/8/p7/8/8/K2R4 w - -", "d1 d4"), reference::bits(reference::named("f8")));
  EXPECT_EQ(mating_squares("2rkr3/2p1p3/8/7p/8/8/6N1/R3K3 w Q -", "g2 f4"), reference::bits(reference::named("d1")));
}

}  // namespace
}  // namespace forkscan
