#include "pipeline/support.hpp"
#include "select/ordered_filters.hpp"

namespace forkscan {
namespace {

// The share that is kept of many rows like `row`, each from a record of its own.
double share_kept(Row row, const Curation& curation, const char* unit = "stockfish") {
  constexpr std::size_t size = 20'000;
  std::vector<Row> rows;
  for (; row.offset < size; ++row.offset) rows.push_back(row);
  const std::vector<Origin> origins{{.score_unit = unit}};
  Tally tally;
  Selector(curation, origins, best_isa()).filter(rows, tally);
  EXPECT_EQ(rows.size() + total(tally.dropped), size);
  return static_cast<double>(rows.size()) / size;
}

Row at_ply(unsigned ply, std::int16_t score = 0, std::int8_t result = 0) {
  Row row{parse_fen(ply % 2 == 0 ? start_fen : after_e4)};
  row.position.fullmove = ply / 2 + 1;
  row.score = score;
  row.result = result;
  return row;
}

TEST(Skipping, KeepsRowsByTheirChances) {
  EXPECT_NEAR(share_kept(at_ply(30), {.skipping = {.random = 3}}), 0.25, 0.01);
  for (const auto& [ply, chance] : std::map<unsigned, double>{{0, 0.1}, {8, 0.2}, {14, 0.5}, {19, 0.875}, {20, 1}})
    EXPECT_NEAR(share_kept(at_ply(ply), {.skipping = {.soft_ply = 20}}), chance, 0.012) << ply;
  EXPECT_NEAR(share_kept(at_ply(3), {.skipping = {.soft_ply = 9, .soft_ply_curve = {2, 0, 4, 1, 5, 1, 6, 1}}}), 0.5,
              0.012);

  // At ply 64 the model's cubics are the sums of their coefficients, and 115.4 centipawns win half of the games.
  const Curation by_result{.skipping = {.by_result = true}};
  EXPECT_NEAR(share_kept(at_ply(64, 240, 1), by_result), 0.5, 0.012);
  EXPECT_NEAR(share_kept(at_ply(64, -115, -1), by_result, "centipawns"), 0.5, 0.012);
  EXPECT_NEAR(share_kept(at_ply(64, 0, 0), by_result), 0.839, 0.012);
  EXPECT_EQ(share_kept(at_ply(64, 0, no_result), by_result), 0);
  // The draws are independent of each other.
  EXPECT_NEAR(share_kept(at_ply(14), {.share = 0.5, .skipping = {.random = 1, .soft_ply = 20}}), 0.125, 0.01);
}

TEST(Skipping, GoesByMaterialAndByThePieceThatIsTaken) {
  Row row{parse_fen("r3k3/1P6/8/3pP3/8/8/8/1N2K3 w - d6 0 1")};  // A knight and a pawn for a rook: -287.
  EXPECT_EQ(share_kept(row, {.skipping = {.simple_eval = 287}}), 1);
  EXPECT_EQ(share_kept(row, {.skipping = {.simple_eval = 288}}), 0);
  for (const auto& [san, kept] : std::map<std::string, double>{{"bxa8=Q+", 0}, {"b8=Q+", 1}, {"exd6", 1}}) {
    row.move = parse_move(row.position, san);
    EXPECT_EQ(share_kept(row, {.skipping = {.captures = true}}), kept) << san;
  }
}

TEST(Skipping, BringsPieceCountsToTheirTarget) {
  const std::vector<double> weights{-0.2, 0.45, 1, 0.95, 0.75};
  const PieceCountTable target = piece_count_target(weights);
  EXPECT_EQ(target[2], 0);
  EXPECT_NEAR(target[8] / target[16], 0.45, 1e-12);
  EXPECT_NEAR(target[12] / target[16], 0.76875, 1e-12);  // Halfway, plus an eighth of the difference of the slopes.
  EXPECT_NEAR(target[32] / target[16], 0.75, 1e-12);

  PieceCountBalancer balancer(weights, 1);
  PieceCountTable kept{};
  constexpr int rounds = 100'000;
  for (int round = 0; round < rounds; ++round)
    for (const unsigned pieces : {2, 8, 8, 8, 8, 16, 32, 32}) kept[pieces] += balancer.keeps(pieces) ? 1 : 0;
  EXPECT_EQ(kept[2], 0);
  EXPECT_NEAR(kept[8] / (4 * rounds), 0.025, 0.001);
  EXPECT_NEAR(kept[8] / kept[16], 0.45, 0.02);
  EXPECT_NEAR(kept[32] / kept[16], 0.75, 0.03);
}

TEST(Skipping, APresetLeavesWhatIsGiven) {
  const Curation curation = with_presets({.skipping = {.soft_ply = 0}, .preset = "nnue-pytorch"});
  EXPECT_EQ(curation.skipping.soft_ply, 0);
  EXPECT_EQ(curation.skipping.piece_count_weights, (std::vector<double>{0, 0.4, 1, 1, 0.75}));
  EXPECT_TRUE(curation.need_score && curation.drop_placeholder_zeros && curation.drop_checks &&
              curation.skipping.captures && curation.skipping.by_result);
}

}  // namespace
}  // namespace forkscan
