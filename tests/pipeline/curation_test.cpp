#include <set>

#include "pipeline/support.hpp"
#include "select/duplicates.hpp"

namespace forkscan {
namespace {

class Curating : public InFolder {
 protected:
  // The places, among the rows of `text`, of those that are kept.
  std::vector<std::size_t> kept(const std::string& text, const Curation& curation) {
    dropped_ = run({.inputs = {written("in", text)}, .curation = curation}).tally.dropped;
    const Lines all = spelled(read_text(text).rows, true);
    std::vector<std::size_t> places;
    for (const std::string& row : spelled(rows_of(path("out.h5")), true))
      places.push_back(std::ranges::find(all, row) - all.begin());
    return places;
  }

  std::string refusal(const std::string& text, const Curation& curation) {
    return message_of<UsageError>([&] { kept(text, curation); });
  }

  [[nodiscard]] const Counts& dropped() const { return dropped_; }

 private:
  Counts dropped_;
};

using Places = std::vector<std::size_t>;

TEST_F(Curating, EachFilterDropsItsRowsAndCountsThem) {
  const std::string game = "1. e4 {[%eval 0.3]} d5 {[%eval 5.0]} 2. Bb5+ c6 3. exd5 *";
  EXPECT_EQ(kept(game, {.min_ply = 1, .max_ply = 3}), (Places{1, 2, 3}));
  EXPECT_EQ(kept(game, {.max_score = 30, .need_score = true}), Places{1});
  EXPECT_EQ(dropped(), (Counts{{"no score", 4}, {"score above the cap", 1}}));
  EXPECT_EQ(kept(game, {.drop_checks = true, .drop_captures = true}), (Places{0, 1, 2, 5}));
  EXPECT_EQ(dropped(), (Counts{{"in check", 1}, {"capture or promotion played", 1}}));
  EXPECT_EQ(kept("7k/P7/8/3pP3/8/8/8/4K2R b K - bm Kg7;\n6k1/P7/8/3pP3/8/8/8/4K2R w K d6 bm "
                 "exd6;\n6k1/P7/8/8/8/8/8/4K2R w K - bm a8=N;\n"
                 "6k1/P7/8/8/8/8/8/4K2R w K - bm O-O;",
                 {.drop_captures = true}),
            (Places{0, 3}));
}

TEST_F(Curating, KeepsOrDropsByTactic) {
  const std::string positions =
      "r3k3/8/8/3N4/8/8/8/4K3 w - - bm Ke2;\nq3k3/8/8/3N4/4P3/8/8/4K3 b - - bm Kf8;\n"
      "3k4/8/8/8/3N4/8/8/3R2K1 w - - bm Kg2;\n6k1/8/2r1r3/3P4/8/8/8/K7 w - - bm Kb2;\n";
  EXPECT_EQ(kept(positions, {.keep_tactics = {"mover:fork+winning"}}), Places{0});
  EXPECT_EQ(kept(positions, {.keep_tactics = {"either:royal", "mover:double_check"}}), (Places{1, 2}));
  EXPECT_EQ(kept(positions, {.keep_tactics = {"either:winning+gain6"}}), Places{1});
  EXPECT_EQ(kept(positions, {.drop_tactics = {"mover:forkers", "opponent:ROYAL"}}), (Places{0, 2}));
  EXPECT_EQ(kept(positions, {.quiet_positions = true}), (Places{1, 2, 3}));
  EXPECT_TRUE(mentions(refusal(positions, {.keep_tactics = {"mover:frok"}}), "unknown flag"));
}

TEST_F(Curating, RefusesWhatTheSourceCannotTell) {
  const std::string bare = "4k3/8/8/8/8/8/8/4K3 w - -";
  EXPECT_TRUE(mentions(refusal(bare, {.min_ply = 1}), "true move numbers"));
  EXPECT_TRUE(mentions(refusal(bare + " 0 1", {.min_ply = 1}), "true move numbers"));
  EXPECT_TRUE(mentions(refusal(bare, {.quiet_positions = true}), "has no moves"));
  EXPECT_TRUE(mentions(refusal(bare, {.split = "train"}), "does not mark its games"));

  // Beyond the bytes that are looked at first, and remembered by the file.
  std::string late;
  for (int line = 0; line < 10'000; ++line) late += bare + " 0 40\n";
  EXPECT_TRUE(mentions(refusal(late + bare, {.min_ply = 1}), "true move numbers"));
  run({.inputs = {path("in")}}, "plain.h5");
  EXPECT_TRUE(mentions(message_of<UsageError>([&] { run({.inputs = {path("plain.h5")}, .curation = {.max_ply = 9}}); }),
                       "true move numbers"));
}

TEST_F(Curating, DropsLaterRowsOfAPosition) {
  EXPECT_EQ(kept("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 e6 *", {.drop_duplicates = true}), (Places{0, 1, 2, 3, 6}));
}

TEST(Duplicates, InAFullTableStayAndAreCounted) {
  std::vector<Row> rows = read_text("1. a3 a6 2. b3 b6 3. c3 c6 4. d3 d6 5. e3 *").rows, again = rows;
  SeenPositions seen(8 * sizeof(std::uint64_t));
  Tally tally;
  seen.drop_duplicates(rows, tally);
  seen.drop_duplicates(again, tally);
  EXPECT_EQ(rows.size(), 10U);
  EXPECT_EQ(again.size(), 3U);
  EXPECT_EQ(total(tally.notes), 6U);
}

TEST_F(Curating, ASplitKeepsEachGameOnOneSide) {
  const auto games_on = [&](const std::string& side, std::uint64_t seed) {
    run({.inputs = {sample_path},
         .curation = {.split = side, .validation_share = 0.2, .seed = seed},
         .content = {{}, Level::none}});
    std::set<std::uint64_t> games;
    for (const Row& row : rows_of(path("out.h5"))) games.insert(row.offset);
    return games;
  };
  std::set<std::uint64_t> train = games_on("train", 1), validation = games_on("validation", 1);
  EXPECT_NEAR(static_cast<double>(validation.size()), 100, 30);
  EXPECT_EQ(train.size() + validation.size(), 500U);
  EXPECT_NE(games_on("validation", 2), validation);
  train.merge(validation);
  EXPECT_EQ(train.size(), 500U);
}

TEST_F(Curating, AShareIsSeededAndTheSameFromADataset) {
  const auto all = static_cast<double>(run({.inputs = {sample_path}}, "all.h5").rows);
  const auto drawn = [&](const std::string& input, std::uint64_t seed) {
    run({.inputs = {input}, .curation = {.share = 0.1, .seed = seed}});
    return spelled(rows_of(path("out.h5")), true);
  };
  const Lines rows = drawn(sample_path, 1);
  EXPECT_NEAR(static_cast<double>(rows.size()) / all, 0.1, 0.005);
  EXPECT_EQ(drawn(path("all.h5"), 1), rows);
  EXPECT_NE(drawn(sample_path, 2), rows);
}

TEST_F(Curating, AShareOrSplitOfOneDrawsAfresh) {
  for (const Curation& half :
       {Curation{.share = 0.5}, Curation{.split = "train", .split_by = "position", .validation_share = 0.5}}) {
    auto rows = static_cast<double>(run({.inputs = {sample_path}, .curation = half}).rows);
    for (int again = 0; again < 2; ++again) {
      run({.inputs = {path("out.h5")}}, "copy.h5");
      const auto fewer = static_cast<double>(run({.inputs = {path("copy.h5")}, .curation = half}).rows);
      EXPECT_NEAR(fewer / std::exchange(rows, fewer), 0.5, 0.03);
    }
  }
}

TEST_F(Curating, AUnitIsConvertedOnlyOnce) {
  const ReadOptions halved{.score_scales = {{"centipawns", 0.5}}};
  run({.inputs = {written("in", start_fen + " | 100 | 1.0")}, .reading = halved}, "once.h5");
  run({.inputs = {path("once.h5")}, .reading = halved});
  EXPECT_EQ(labels(rows_of(path("out.h5"))), Lines{"- 50 1"});
}

TEST_F(Curating, RefusesTheStandInsOfAnExportedBinpack) {
  run({.inputs = {written("in", "4k3/8/8/8/8/8/8/4K3 w - - [0.5] 7\n4k3/8/8/8/8/8/8/3K4 b - - [0.5] 7")}}, "list.h5");
  const std::string binpack = exported("list.h5", "binpack");
  EXPECT_TRUE(mentions(refusal(binpack, {.min_ply = 1}), "true move numbers"));
  EXPECT_TRUE(mentions(refusal(binpack, {.drop_captures = true}), "has no moves"));
}

TEST_F(Curating, NeverReplacesAnInputThatIsNoDataset) {
  const std::string input = written("in", start_fen);
  EXPECT_TRUE(mentions(message_of<UsageError>([&] { run({.inputs = {input}}, "in"); }), "is an input"));
  EXPECT_EQ(read_file(input), start_fen);
}

TEST_F(Curating, AnExportRefusesAForeignUnitAndACompressedName) {
  run({.inputs = {written("in", start_fen + " | 100 | 1.0")}});
  const auto notes = [&](const char* format, const char* name) {
    return total(export_rows({{.inputs = {path("out.h5")}, .output = path(name)}, format}).tally.notes);
  };
  EXPECT_THROW(notes("plain", "a"), Failure);
  EXPECT_EQ(notes("bullet", "b"), 0U);
  EXPECT_THROW(notes("fen", "c.gz"), UsageError);
}

}  // namespace
}  // namespace forkscan
