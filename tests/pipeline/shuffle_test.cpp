#include <numeric>

#include "pipeline/support.hpp"
#include "shuffle/mixture.hpp"
#include "shuffle/shuffler.hpp"

namespace forkscan {
namespace {

using Numbers = std::vector<std::uint64_t>;

// Pearson's statistic for counts that should all be equal, in standard deviations from its mean.
double deviations_from_even(const std::map<Numbers, double>& counts, std::size_t cells) {
  double all = 0, squares = 0;
  for (const auto& [cell, times] : counts) {
    all += times;
    squares += times * times;
  }
  const auto freedom = static_cast<double>(cells - 1);
  return std::abs(squares * static_cast<double>(cells) / all - all - freedom) / std::sqrt(2 * freedom);
}

class Shuffles : public InFolder {
 protected:
  static constexpr std::size_t ample = 1 << 26;

  [[nodiscard]] std::vector<Row> shuffled(std::span<const Row> rows, std::uint64_t seed, Shuffler::Limits limits,
                                          std::string_view folder = "") const {
    Shuffler shuffler(seed, limits, path(folder));
    shuffler.add(rows.first(rows.size() / 3));
    shuffler.add(rows.subspan(rows.size() / 3));
    std::vector<Row> out;
    MetadataTable none;
    for (SmallPile pile; shuffler.next(pile);) out.append_range(pile.in_order(none));
    return out;
  }

  // Where each of the rows that come out has been.
  [[nodiscard]] Numbers order(std::size_t size, std::uint64_t seed, Shuffler::Limits limits = {ample},
                              std::string_view folder = "") const {
    std::vector<Row> rows;
    while (rows.size() < size) add_row(rows, rows.size());
    Numbers places;
    for (const Row& row : shuffled(rows, seed, limits, folder)) places.push_back(row.offset);
    return places;
  }
};

TEST_F(Shuffles, EveryOrderOfFourRowsIsAsLikely) {
  std::map<Numbers, double> counts;
  for (std::uint64_t seed = 0; seed < 4800; ++seed) ++counts[order(4, seed, {0})];
  EXPECT_LT(deviations_from_even(counts, 24), 4);
}

TEST_F(Shuffles, NeitherItsOldPlaceNorItsNeighbourTellsWhereARowGoes) {
  constexpr std::size_t size = 1 << 17, bins = 32;
  const Numbers places = order(size, 0);
  std::map<Numbers, double> by_place, by_neighbour, by_low_bits;
  for (std::size_t at = 1; at < size; ++at) {
    ++by_place[{at * bins / size, places[at] * bins / size}];
    ++by_neighbour[{places[at - 1] * bins / size, places[at] * bins / size}];
    ++by_low_bits[{places[at - 1] % bins, places[at] % bins}];
  }
  // The sums of the rows and columns are fixed, which lowers the mean by 1.4 deviations.
  for (const auto& counts : {by_place, by_neighbour, by_low_bits})
    EXPECT_LT(deviations_from_even(counts, bins * bins), 5);
}

TEST_F(Shuffles, TheOrderIsThatOfTheKeysHoweverOftenPilesAreSpilledAndDealt) {
  constexpr std::size_t size = 70'000;
  Numbers keys, expected(size);
  for (RandomWords words(5, RandomWords::Purpose::order); keys.size() < size;) keys.push_back(words.next());
  std::ranges::iota(expected, 0);
  std::ranges::sort(expected, {}, [&](std::uint64_t place) { return keys[place]; });

  EXPECT_EQ(order(size, 5, {ample}, "absent"), expected);
  for (const std::size_t pile_rows : {4096, 16, 1}) EXPECT_EQ(order(size, 5, {1 << 20, pile_rows}), expected);
  EXPECT_TRUE(fs::is_empty(path("")));
  EXPECT_TRUE(mentions(message_of<Failure>([&] { return order(size, 5, {1 << 20}, "absent"); }), "cannot create"));
}

TEST_F(Shuffles, ASeedKeepsItsOrder) { EXPECT_EQ(order(8, 0), (Numbers{6, 1, 5, 0, 4, 2, 3, 7})); }

TEST_F(Shuffles, RowsComeBackWhole) {
  std::vector<Row> rows = read_all(find_sources({sample_path}, {})).rows;
  rows.resize(20'000);
  rows.push_back({parse_fen("1r2k1r1/8/8/3pP3/8/8/8/R4KR1 w GAb d6 0 65535"), ~0ULL, ~0U});
  rows.push_back({parse_fen("4k3/8/8/8/8/8/8/4K3 b - - 65535 1"), 0, 0, {}, -32767, -1});
  Lines before = spelled(rows, true), after = spelled(shuffled(rows, 0, {1 << 20}), true);
  EXPECT_NE(before, after);
  std::ranges::sort(before);
  std::ranges::sort(after);
  EXPECT_EQ(before, after);
}

TEST(Mixtures, TheScarcestInputStaysWholeAndAnyRowsOfTheOtherMay) {
  std::map<Numbers, double> counts;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Mixture mixture(std::array{0.3, 0.1}, Numbers{6, 6}, seed);
    Numbers kept;
    for (std::uint64_t row = 0; row < 6; ++row) {
      ASSERT_TRUE(mixture.keeps_next_of(0));
      if (mixture.keeps_next_of(1)) kept.push_back(row);
    }
    ASSERT_EQ(kept.size(), 2U);
    ASSERT_EQ(mixture.surplus(), 4U);
    ++counts[kept];
  }
  EXPECT_LT(deviations_from_even(counts, 15), 4);
}

}  // namespace
}  // namespace forkscan
