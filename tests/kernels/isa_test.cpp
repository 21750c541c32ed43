// Every instruction set against the reference.
#include <ranges>

#include "kernels/support.hpp"

namespace forkscan {
namespace {

struct Truth {
  std::array<reference::Planes, 2> planes;
  std::vector<Tactic> tactics;
  std::vector<Views<std::uint16_t>> forks;
};

Truth truth_of(const reference::Game& game) {
  return {{reference::planes(game, 0), reference::planes(game, 1)},
          reference::tactics(game),
          reference::fork_indices(game)};
}

const std::vector<Truth>& truths() {
  static std::vector<Truth> known;
  if (known.empty()) known.append_range(test_games() | std::views::transform(truth_of));
  return known;
}

void expect_row(const Results& results, const Request& request, std::size_t row, const Truth& truth) {
  const unsigned required = request.tactics == Level::winning ? flag::winning
                            : request.tactics == Level::safe  ? flag::safe
                                                              : 0;
  std::vector<Tactic> wanted = truth.tactics;
  std::erase_if(wanted, [&](const Tactic& tactic) { return !tactic.has(required); });
  if (request.planes) {
    EXPECT_EQ(planes_of(results, row, Color::white), truth.planes[0]);
    EXPECT_EQ(planes_of(results, row, Color::black), truth.planes[1]);
  }
  if (request.tactics != Level::none) {
    EXPECT_EQ(sorted(results.tactics[row]), wanted);
  }
  if (request.forks) {
    EXPECT_EQ(as_vector(results.forks[row]), truth.forks);
  }
}

class EveryIsa : public testing::TestWithParam<Isa> {};

TEST_P(EveryIsa, AgreesWithTheReferenceAtEachLevel) {
  for (const Level level : {Level::none, Level::winning, Level::safe, Level::all}) {
    for (const bool forks : {false, true}) {
      const Request request{level == Level::none, level, forks, GetParam()};
      const Results results = evaluated(test_games(), request);
      for (std::size_t row = 0; row < test_games().size(); ++row) {
        expect_row(results, request, row, truths()[row]);
        ASSERT_FALSE(HasFailure()) << test_games()[row].fen();
      }
    }
  }
}

TEST_P(EveryIsa, AgreesOnEitherSideOfEachLaneAndBatchWidth) {
  const Request request{true, Level::all, true, GetParam()};
  Batch batch;
  Results results;
  // Falling sizes, in one batch: nothing may be left over from the one before.
  for (const std::size_t size :
       {8193, 8192, 8191, 1025, 1024, 1023, 129, 128, 127, 65, 64, 63, 9, 8, 7, 5, 4, 3, 2, 1, 0}) {
    const auto game_in = [&](std::size_t row) { return (size + row) % test_games().size(); };
    batch.clear();
    for (std::size_t row = 0; row < size; ++row) batch.push_back(test_games()[game_in(row)].board());
    evaluate(batch, request, results);
    ASSERT_EQ(results.tactics.offsets.size(), size + 1);
    ASSERT_EQ(results.forks.offsets.size(), size + 1);
    ASSERT_EQ(results.tactics.offsets.back(), results.tactics.values.size());
    for (std::size_t row = 0; row < size; ++row) expect_row(results, request, row, truths()[game_in(row)]);
    ASSERT_FALSE(HasFailure()) << "in a batch of " << size;
  }
}

TEST_P(EveryIsa, ListsTacticsInTheScalarOrder) {
  EXPECT_EQ(evaluated(test_games(), {.tactics = Level::all, .isa = GetParam()}).tactics.values,
            evaluated(test_games(), {.tactics = Level::all, .isa = Isa::scalar}).tactics.values);
}

// With the SAFE moves listed, `forks` is made from their grades. Without, most are never graded. This needs no
// reference, and so can afford many more boards.
TEST_P(EveryIsa, GivesTheSameForksWithoutGradingEveryMove) {
  static const std::vector<reference::Game> games = reference::random_games(10 * test_games().size(), 2);
  const Results graded = evaluated(games, {.tactics = Level::safe, .forks = true, .isa = GetParam()});
  const Results sifted = evaluated(games, {.forks = true, .isa = GetParam()});
  for (std::size_t row = 0; row < games.size(); ++row)
    ASSERT_EQ(as_vector(sifted.forks[row]), as_vector(graded.forks[row])) << games[row].fen();
}

// Then the moves in one vector come from boards that lie far apart.
TEST_P(EveryIsa, AgreesWithGapsBetweenTheBoardsThatHaveTactics) {
  const std::array kinds{reference::from_fen("k7/8/8/8/8/8/8/7K w - -"),
                         reference::from_fen("r3k3/8/8/3N4/8/8/8/7K w - -"),
                         reference::from_fen("k7/8/8/8/4p3/8/3R1B2/7K b - -")};
  const std::array truth{truth_of(kinds[0]), truth_of(kinds[1]), truth_of(kinds[2])};
  ASSERT_TRUE(truth[0].tactics.empty() && !truth[1].tactics.empty() && !truth[2].tactics.empty());
  const Request request{false, Level::all, true, GetParam()};
  for (std::size_t stride = 1; stride <= 66; ++stride) {
    const auto kind_in = [&](std::size_t row) { return row % stride == 0 ? 1 + row / stride % 2 : 0; };
    std::vector<reference::Game> games(140, kinds[0]);
    for (std::size_t row = 0; row < games.size(); ++row) games[row] = kinds[kind_in(row)];
    const Results results = evaluated(games, request);
    for (std::size_t row = 0; row < games.size(); ++row) expect_row(results, request, row, truth[kind_in(row)]);
    ASSERT_FALSE(HasFailure()) << "with a stride of " << stride;
  }
}

TEST_P(EveryIsa, HoldsBoardsWithHundredsOfTactics) {
  const reference::Game crowded = reference::from_fen("knQ2q1Q/ppq4q/Q3Q2Q/2q2q2/q2Q3Q/1Q3q2/q3Q1PP/2Q1q1NK w - -");
  const Truth truth = truth_of(crowded);
  ASSERT_GT(truth.tactics.size(), 200U);
  const Request request{true, Level::all, true, GetParam()};
  const Results results = evaluated(std::vector(65, crowded), request);
  for (std::size_t row = 0; row < 65; ++row) expect_row(results, request, row, truth);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EveryIsa, testing::ValuesIn(supported_isas().begin(), supported_isas().end()),
                         [](const auto& isa) { return std::string(name(isa.param)); });

TEST(Dispatch, RefusesAnIsaThatTheCpuLacks) {
  const Isa foreign = best_isa() == Isa::neon ? Isa::sse2 : Isa::neon;
  EXPECT_THROW(evaluated({}, {.isa = foreign}), std::invalid_argument);
}

TEST(RandomGames, HoldEveryFlagAndEverySpecialMove) {
  unsigned flags = 0, castlings = 0, promotions = 0, en_passants = 0;
  for (std::size_t row = 0; row < test_games().size(); ++row) {
    for (const Tactic& tactic : truths()[row].tactics) {
      const char moved = test_games()[row].type(tactic.origin);
      flags |= tactic.flags;
      castlings += moved == 'k' && tactic.piece == Piece::rook ? 1 : 0;
      promotions += moved == 'p' && tactic.piece != Piece::pawn ? 1 : 0;
      en_passants += moved == 'p' && tactic.square == test_games()[row].en_passant ? 1 : 0;
    }
  }
  EXPECT_EQ(flags, (1U << 14) - 1);
  EXPECT_GT(std::min({castlings, promotions, en_passants}), 0U);
}

}  // namespace
}  // namespace forkscan
