// Public files against what other programs make of them. These are not part of the project: the tests skip unless
// FORKSCAN_SHARED_DATA, or ../shared/data beside the checkout, has them.
#include <utility>

#include "encode/feature_sets.hpp"
#include "formats/exporter.hpp"
#include "pipeline/support.hpp"

namespace forkscan {
namespace {

class Golden : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (!fs::exists(data("nnue"))) GTEST_SKIP() << "the public test data is absent";
  }

  static std::string data(std::string_view name) {
    const char* const given = std::getenv("FORKSCAN_SHARED_DATA");
    return (given != nullptr ? fs::path(given) : fs::path(FORKSCAN_SOURCE) / "../shared/data") / name;
  }
  static std::string golden(const std::string& name) { return unpacked_file(data("nnue/golden/" + name)); }
  static std::vector<Row> rows_in(const std::string& name) {
    const ParsedRows parsed = read_all(find_sources({data("nnue/" + name)}, {.keep_placeholder_zeros = true}));
    EXPECT_EQ(parsed.tally.skipped, Counts{}) << name;
    return parsed.rows;
  }

  static std::vector<Lines> table(const std::string& name) {
    std::vector<Lines> rows;
    const std::string whole = golden(name);
    for (std::string_view text = whole; !text.empty();) {
      rows.emplace_back();
      for (std::string_view line = take_until(text, '\n'); !line.empty();)
        rows.back().emplace_back(take_until(line, '\t'));
    }
    return rows;
  }

  std::string through_hdf5(const std::string& name, const std::string& format) {
    run({.inputs = {data("nnue/" + name)},
         .reading = {.keep_placeholder_zeros = true},
         .content = {{}, Level::none},
         .strict = true});
    return exported("out.h5", format);
  }
};

std::string without_raw_no_score(std::string text) {
  for (std::size_t at = 0; (at = text.find("score -32768", at)) != npos;) text.replace(at, 12, "score 32002");
  return text;
}

TEST_F(Golden, StockfishFormatsGiveTheirPlainText) {
  const std::string first = golden("small.binpack.part1.plain.xz"), edge = golden("edge.binpack.plain"),
                    selfplay = golden("selfplay.binpack.plain");
  for (const auto& [name, text] : std::initializer_list<std::pair<std::string, std::string>>{
           {"real/small.binpack", first + golden("small.binpack.part2.plain.xz")},
           {"made/small_first220000.bin.xz", first},
           {"real/ep1.binpack", golden("ep1.binpack.plain")},
           {"made/edge.binpack", edge},
           {"made/edge.bin", golden("edge.bin.plain")},
           {"golden/edge.binpack.plain", edge},
           {"made/selfplay.binpack", selfplay},
           {"made/selfplay.bin", golden("selfplay.bin.plain")},
           {"made/three_chunks.binpack", edge + selfplay + edge}}) {
    const std::string ours = through_hdf5(name, "plain"), theirs = without_raw_no_score(text);
    const std::size_t same = std::ranges::mismatch(ours, theirs).in1 - ours.begin(),
                      near = same - std::min<std::size_t>(same, 99);
    EXPECT_EQ(ours.substr(near, 200), theirs.substr(near, 200)) << name;
  }
}

TEST_F(Golden, ExportsAreTheOtherProgramsBytes) {
  EXPECT_TRUE(through_hdf5("real/small.binpack", "binpack") == read_file(data("nnue/real/small.binpack")));
  EXPECT_TRUE(through_hdf5("made/selfplay.bin", "binpack") == read_file(data("nnue/made/selfplay.binpack")));
  EXPECT_TRUE(through_hdf5("made/selfplay.binpack", "bullet-text") == read_file(data("nnue/made/selfplay.txt")));
  for (const char* suffix : {"bin", "binpack", "vf", "marlin", "txt", "bf"})
    EXPECT_TRUE(through_hdf5(fmt::format("made/selfplay.{}", suffix), "bullet") ==
                read_file(data("nnue/made/selfplay.bf")))
        << suffix;
}

TEST_F(Golden, ViriformatIsItsLibrarysBytes) {
  for (const std::string name : {"made/dfrc.vf", "made/selfplay.vf"})
    EXPECT_TRUE(through_hdf5(name, "viri") == read_file(data("nnue/" + name))) << name;
  EXPECT_TRUE(through_hdf5("made/selfplay.binpack", "viri") == read_file(data("nnue/made/selfplay.vf")));
}

TEST_F(Golden, RecordFormatsGiveTheirTables) {
  for (const std::string name : {"made/dfrc.vf", "made/selfplay.vf", "made/dfrc.marlin", "made/selfplay.marlin",
                                 "made/selfplay.bf", "real/batch.bf"}) {
    std::vector<Row> expected;
    for (const Lines& cells : table(name.substr(5) + ".tsv")) {
      Row& row = expected.emplace_back(Row{parse_fen(cells[0] + (name.ends_with("bf") ? " w - -" : ""))});
      const std::size_t score = name.ends_with("vf") ? 2 : 1;
      if (score == 2) row.move = parse_move(row.position, cells[1]);
      row.score = static_cast<std::int16_t>(for_side(row.position.turn, std::stoi(cells[score])));
      row.result = static_cast<std::int8_t>(for_side(row.position.turn, std::stoi(cells[score + 1]) - 1));
    }
    EXPECT_EQ(spelled(rows_in(name)), spelled(expected)) << name;
  }
  EXPECT_EQ(rows_in("real/valid.sfens").size(), 10'000U);
}

TEST_F(Golden, TheFiltersCountWhatTheTrainerCounts) {
  std::size_t checks = 0, captures = 0;
  for (const Row& row : rows_in("real/small.binpack")) {
    checks += in_check(row.position) ? 1 : 0;
    captures += is_capture(row.position, row.move) ? 1 : 0;
  }
  EXPECT_EQ(checks, 28'578U);
  EXPECT_EQ(captures, 76'706U + 238U);  // The trainer does not count en passant.
}

TEST_F(Golden, FeatureSetsGiveTheTrainersIndices) {
  for (const FeatureSet& set : feature_sets()) {
    if (set.name.starts_with("forks")) continue;  // These are our own.
    const std::vector<Lines> rows = table(fmt::format("features/{}.tsv", set.name));
    ASSERT_EQ(rows.size(), 301U);
    for (Lines cells : std::span(rows).subspan(1)) {
      cells.resize(3);
      const Position position = parse_fen(cells[0]);
      std::vector<Feature> active(set.most_active);
      active.resize(set.encode(position, active.data()) - active.data());
      for (const unsigned view : {0, 1}) {
        std::ranges::sort(active, {}, [view](const Feature& feature) { return feature[view]; });
        Lines indices;
        for (const Feature& feature : active) indices.push_back(std::to_string(feature[view]));
        // bullet lists the mover's view first.
        ASSERT_EQ(fmt::to_string(fmt::join(indices, ",")),
                  cells[1 + (set.name == "chess768" ? view ^ std::to_underlying(position.turn) : view)])
            << set.name << ' ' << cells[0];
      }
    }
  }
}

TEST_F(Golden, EveryGamePuzzleAndSuiteIsReadWithoutAFault) {
  const SourceList inputs =
      find_sources({data("chess/games"), data("chess/puzzles"), data("chess/epd"), data("chess/evals")}, {});
  const ParsedRows parsed = read_all(inputs);
  EXPECT_EQ(inputs.unknown_files, Lines{data("chess/epd/tricky.perft")});
  EXPECT_EQ(parsed.tally.skipped, (Counts{{"game of another variant", 5}}));
  EXPECT_EQ(parsed.tally.read.at(3), 78'348U);
}

TEST_F(Golden, SkippingSeesWhatNnuePytorchSees) {
  const std::vector<Row> rows = rows_in("real/small.binpack");
  const std::vector<Lines> theirs = table("small.binpack.first2000.filters.tsv");
  const std::vector<Origin> origins{{.score_unit = "stockfish"}};
  const Selector captures({.skipping = {.captures = true}}, origins, best_isa()),
      checks({.drop_checks = true}, origins, best_isa());
  const ResultModel model;
  ASSERT_EQ(theirs.size(), 2001);
  for (std::size_t at = 0; at < 2000; ++at) {
    const Row& row = rows[at];
    const auto drops = [&](const Selector& selector) {
      std::vector<Row> one{row};
      Tally tally;
      selector.filter(one, tally);
      return one.empty() ? "1" : "0";
    };
    const Lines& expected = theirs[at + 1];
    EXPECT_EQ(drops(captures), expected[1]) << at;
    EXPECT_EQ(drops(checks), expected[2]) << at;
    EXPECT_EQ(for_side(row.position.turn, simple_eval(row.position)), std::stoi(expected[3])) << at;
    const float centipawns = centipawns_per_unit(origins[0]) * static_cast<float>(stockfish_score(row));
    EXPECT_NEAR(model.chance_of(row.result, centipawns, row.stored_ply), std::stod(expected[4]), 3e-5) << at;
  }
}

}  // namespace
}  // namespace forkscan
