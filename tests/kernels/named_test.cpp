// A position for each plane and flag, with the answer worked out from the definitions.
#include "kernels/support.hpp"

namespace forkscan {
namespace {

struct PlaneCase {
  const char *name, *board;
  Plane plane;
  const char* whites;
};

const PlaneCase plane_cases[] = {
    {"PawnAttacks", "7k/8/8/8/8/8/P3P3/7K", Plane::attacks + Piece::pawn, "b3 d3 f3"},
    {"KnightAttacks", "7k/8/8/8/8/8/8/N6K", Plane::attacks + Piece::knight, "b3 c2"},
    {"BishopAttacks", "7k/8/8/8/8/2p5/8/B6K", Plane::attacks + Piece::bishop, "b2 c3"},
    {"RookAttacks", "7k/8/8/8/8/p7/8/R1K5", Plane::attacks + Piece::rook, "a2 a3 b1 c1"},
    {"QueenAttacks", "7k/8/8/8/8/8/PP6/Q1K5", Plane::attacks + Piece::queen, "a2 b2 b1 c1"},
    {"KingAttacks", "7k/8/8/8/8/8/8/K7", Plane::attacks + Piece::king, "a2 b2 b1"},
    {"PawnForkSquares", "7k/8/2n1n3/8/8/8/8/K7", Plane::fork_squares + Piece::pawn, "d5"},
    {"KnightForkSquares", "r3k3/8/8/8/8/8/8/7K", Plane::fork_squares + Piece::knight, "c7"},
    {"BishopForkSquares", "r3k3/8/8/8/8/8/8/7K", Plane::fork_squares + Piece::bishop, "c6"},
    {"RookForkSquares", "7k/8/8/3n4/8/8/8/K7", Plane::fork_squares + Piece::rook, "d8 h5"},
    {"QueenForkSquares", "6nk/8/8/8/8/8/8/K7", Plane::fork_squares + Piece::queen, "g7 h7"},
    {"KingForkSquares", "7k/8/8/2n1n3/8/8/8/K7", Plane::fork_squares + Piece::king, "d4 d5 d6"},
    {"AttackedTwice", "7k/8/8/8/8/8/2P1P3/7K", Plane::attacked_twice, "d3"},
    {"Forkers", "r3r1k1/8/2B5/8/8/8/8/7K", Plane::forkers, "c6"},
    {"ForkersMultiple", "r3r1k1/8/2B5/3p4/8/8/8/7K", Plane::forkers_multiple, "c6"},
    {"ForkersLine", "7k/8/8/n2R2n1/8/8/8/7K", Plane::forkers_line, "d5"},
    {"ForkersVee", "3n3k/8/8/3R2n1/8/8/8/7K", Plane::forkers_vee, "d5"},
    {"Forked", "r3r1k1/8/2B5/8/8/8/8/7K", Plane::forked, "a8 e8"},
    {"Checkers", "4k3/8/5N2/8/8/8/8/4R2K", Plane::checkers, "f6 e1"},
    {"PinnedThoughItCanStillMove", "3k4/3p4/8/8/8/8/8/3R2K1", Plane::pinned, "d7"},
    {"RelativePinIsNotPinned", "3q3k/8/8/3n4/8/8/8/3R2K1", Plane::pinned, ""},
    {"Skewered", "3r3k/8/8/3q4/8/8/8/3R2K1", Plane::skewered, "d5"},
    {"Hanging", "7k/8/8/6n1/8/8/8/2B3K1", Plane::hanging, "g5"},
    {"PinnedDefenderStillDefends", "4k3/4b3/8/6n1/8/8/8/2B1R1K1", Plane::hanging, ""},
    {"Batteries", "7k/8/8/8/8/3R4/8/3Q2K1", Plane::batteries, "d1 d3"},
    {"Discoverers", "3q3k/8/8/8/8/3N4/8/3R2K1", Plane::discoverers, "d3"},
};

class NamedPlane : public testing::TestWithParam<PlaneCase> {};

TEST_P(NamedPlane, HasItsSquares) {
  const Results results = evaluated(std::vector{reference::from_fen(GetParam().board + std::string(" b - -"))});
  EXPECT_EQ(results.planes.at(0, Color::white, GetParam().plane), reference::bits(reference::named(GetParam().whites)));
}

INSTANTIATE_TEST_SUITE_P(Kernels, NamedPlane, testing::ValuesIn(plane_cases),
                         [](const auto& one) { return one.param.name; });

struct MoveCase {
  const char *name, *fen, *origin_and_square;
  unsigned flags;  // 0 where the move must not be listed.
  int gain;
};

constexpr unsigned forking = flag::fork | flag::double_attack, wins = flag::safe | flag::winning;

const MoveCase move_cases[] = {
    {"Fork", "7k/8/2r1r3/8/3P4/8/8/K7 w - -", "d4 d5", forking | wins, 4},
    {"Multiple", "7k/2r1r3/1r6/8/8/2N5/8/K7 w - -", "c3 d5", forking | flag::multiple | wins, 2},
    {"Line", "7k/8/8/n5n1/8/8/8/K2R4 w - -", "d1 d5", forking | flag::line | wins, 3},
    {"Vee", "r3r2k/8/8/1B6/8/8/8/7K w - -", "b5 c6", forking | flag::vee | wins, 2},
    {"Check", "r3k3/8/8/3N4/8/8/8/4K3 w - -", "d5 c7", forking | flag::check | wins, 5},
    {"Royal", "q3k3/8/8/3N4/8/8/8/4K3 w - -", "d5 c7", forking | flag::check | flag::royal | wins, 9},
    {"DiscoveredAloneIsNotListed", "3r3k/8/8/p7/8/3B4/8/3R2K1 w - -", "d3 b5", 0, 0},
    {"DiscoveredDoubleAttack", "3r3k/8/n7/8/8/3B4/8/3R2K1 w - -", "d3 b5",
     flag::discovered | flag::double_attack | wins, 3},
    {"DiscoveredCheck", "3k4/8/8/8/8/3N4/8/3R2K1 w - -", "d3 b4",
     flag::discovered | flag::discovered_check | flag::safe, 0},
    {"DoubleCheck", "3k4/8/8/8/3N4/8/8/3R2K1 w - -", "d4 c6",
     flag::check | flag::discovered | flag::discovered_check | flag::double_check | flag::safe, 0},
    {"Skewer", "3q4/8/8/3k4/8/8/8/R5K1 w - -", "a1 d1", flag::check | flag::skewer | flag::safe, 0},
    {"Pin", "3q3k/8/8/3n4/8/8/8/R5K1 w - -", "a1 d1", flag::pin | flag::safe, 0},
    {"NotSafe", "r3k3/8/3b4/3N4/8/8/8/4K3 w - -", "d5 c7", forking | flag::check, 5},
    {"SafeAsTheGuardIsPinned", "r3k3/4r3/8/3N4/8/8/4R3/4K3 w - -", "d5 c7", forking | flag::check | wins, 5},
    {"SafeButNotWinning", "7k/1p3p2/2p1p3/8/8/5N2/8/K7 w - -", "f3 d4", forking | flag::safe, 0},
    {"KingForks", "7k/8/8/2n1n3/8/2K5/8/8 w - -", "c3 d4", forking | wins, 3},
    {"PinnedKnightCannotFork", "r3k3/3q4/8/3N4/8/8/8/3K4 w - -", "d5 c7", 0, 0},
    {"ThreatOfTheOtherSide", "r3k3/8/8/3N4/8/8/8/4K3 b - -", "d5 c7", forking | flag::check | wins, 5},
    {"NoThreatWhileGivingCheck", "r3k3/8/8/3N4/8/8/8/4RK2 b - -", "d5 c7", 0, 0},
    {"CastlingForks", "3k4/8/8/8/8/8/8/R3K2n w Q -", "e1 d1", forking | flag::vee | flag::check | wins, 3},
    {"EnPassantForks", "7k/2r1r3/8/3pP3/8/8/8/K7 w - d6", "e5 d6", forking | wins, 4},
    {"EnPassantRefutes", "7k/8/8/2r1r3/4p3/8/3P4/K7 w - -", "d2 d4", forking, 4},
    {"KnightPromotionForks", "8/2q1P1k1/8/8/8/8/8/K7 w - -", "e7 e8", forking | flag::check | flag::royal | wins, 9},
};

class NamedMove : public testing::TestWithParam<MoveCase> {};

TEST_P(NamedMove, HasItsFlagsAndGain) {
  const MoveCase& expected = GetParam();
  const reference::Squares squares = reference::named(expected.origin_and_square);
  std::vector<std::pair<unsigned, int>> found, wanted;
  for (const Results results = evaluated(std::vector{reference::from_fen(expected.fen)});
       const Tactic& tactic : results.tactics[0])
    if (tactic.origin == squares[0] && tactic.square == squares[1]) found.emplace_back(tactic.flags, tactic.gain);
  if (expected.flags != 0) wanted.emplace_back(expected.flags, expected.gain);
  EXPECT_EQ(found, wanted);
}

INSTANTIATE_TEST_SUITE_P(Kernels, NamedMove, testing::ValuesIn(move_cases),
                         [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace forkscan
