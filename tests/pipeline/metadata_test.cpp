// tests/python/test_metadata.py has python-chess check the values. These take the same code past the sanitizers.
#include "formats/metadata/times.hpp"
#include "pipeline/support.hpp"
#include "run/verify.hpp"

namespace forkscan {
namespace {

// "1500 1600 180000 180+2 abcd1234" for each row: both ratings, the clock, the time control, the id, and any tags.
void describe(std::span<const Row> rows, const MetadataTable& table, std::size_t tags, Lines& lines) {
  for (const Row& row : rows) {
    const Metadata& numbers = table.numbers(row);
    std::string& line = lines.emplace_back(fmt::format("{} {} {} {} {}", numbers.mover_elo, numbers.opponent_elo,
                                                       numbers.clock_ms, table.text(row, MetadataText::time_control),
                                                       table.text(row, MetadataText::game_id)));
    for (std::size_t tag = 0; tag < tags; ++tag) line += fmt::format(" {}", table.text(row, tag_text(tag)));
  }
}

class WithMetadata : public InFolder {
 protected:
  [[nodiscard]] Lines stored_in(std::string_view name) const {
    const Dataset dataset(path(name), open_with_libhdf5);
    EXPECT_EQ(verify(dataset, dataset.header().rows, best_isa()), dataset.header().rows);
    Lines lines;
    for (std::size_t at = 0; at < dataset.stretches(); ++at) {
      std::vector<Row> rows = dataset.stretch(at).rows();
      const MetadataTable table = dataset.stretch(at).metadata(rows);
      describe(rows, table, dataset.header().content.tags.size(), lines);
    }
    return lines;
  }
};

TEST(TimeControls, HaveLichesssSpeeds) {
  const std::map<std::string_view, std::string_view> speeds{{"29", "ultrabullet"},
                                                            {"30+0", "bullet"},
                                                            {"139+1", "bullet"},
                                                            {"140+1", "blitz"},
                                                            {"479", "blitz"},
                                                            {"0+12", "rapid"},
                                                            {"1499+0", "rapid"},
                                                            {"40/5400+30:1800+30", "classical"},
                                                            {"21599", "classical"},
                                                            {"1/259200", "correspondence"},
                                                            {"-", "correspondence"},
                                                            {"1:30", ""},
                                                            {"40/2:00", ""},
                                                            {"180+", ""},
                                                            {"0+0", ""},
                                                            {"9999999999", ""}};
  for (const auto& [time_control, speed] : speeds) EXPECT_EQ(speed_of(time_control), speed) << time_control;
}

TEST(MetadataFilters, WhatTheyDropEndsARunOfBadRecords) {
  const std::string weak = "[WhiteElo \"1\"]\n\n1. e4 *\n\n", bad = "[WhiteElo \"9\"]\n[BlackElo \"9\"]\n\n1. e5 *\n\n";
  const std::string text = bad + weak + bad + bad + weak + bad + bad + bad;
  const SourceList inputs = memory_source("text", text, {.metadata = {.filter = {.min_elo = 5}}});
  std::vector<BadRuns> runs;
  for_each_slice(inputs.sources[0], {}, [&](const ParsedRows& parsed) { runs.push_back(parsed.bad_runs()); });
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].before_rows, 1);
  EXPECT_EQ(runs[0].after_rows, 3);
}

TEST_F(WithMetadata, EachRowHasItsMoversRatingAndClock) {
  const std::string games = written("games.pgn", R"([Event "A \"B\""]
[Site "https://lichess.org/abcd1234"]
[WhiteElo "1500?"]
[BlackElo "1600"]
[TimeControl "60+1"]

1. e4 {[%clk 0:00:59]} e5 (1... c5 {[%clk 0:00:07]}) 2. Nf3 {[%clk
0:00:50.5]} 1-0
)");
  run({.inputs = {games}, .content = {.metadata = true, .tags = {"event"}}});
  EXPECT_EQ(stored_in("out.h5"),
            (Lines{"1500 1600 60000 60+1 abcd1234 A \"B\"", "1600 1500 60000 60+1 abcd1234 A \"B\"",
                   "1500 1600 59000 60+1 abcd1234 A \"B\"", "1600 1500 -1 60+1 abcd1234 A \"B\""}));
}

TEST_F(WithMetadata, ItStaysWithItsRowThroughAShuffleOnDiskAndAFilter) {
  std::string table = "fen,mover_elo,opponent_elo,note\n";
  Lines expected{"-1 -1 -1   "};
  for (int row = 1; row <= 4000; ++row) {
    const std::string note(row % 200, static_cast<char>('a' + row % 26));
    table += fmt::format("{},{},2000,{}\n", start_fen, row, note);
    expected.push_back(fmt::format("{} 2000 -1   {}", row, note));
  }
  run({.inputs = {written("a.csv", table), written("b.fen", after_e4)},
       .shuffling = {.shuffle = true, .megabytes = 1},
       .content = {.features = {}, .tactics = Level::none, .metadata = true, .tags = {"note"}},
       .shard_rows = 1500},
      "shuffled/");
  Lines shuffled = stored_in("shuffled");
  const auto sorted = [](Lines lines) {
    std::ranges::sort(lines);
    return lines;
  };
  EXPECT_EQ(sorted(shuffled), sorted(expected));

  run({.inputs = {path("shuffled")}, .reading = {.metadata = {.filter = {.max_elo = 3000}}}});
  std::erase_if(shuffled, [](const std::string& line) { return line[0] == '-' || std::stoi(line) > 3000; });
  EXPECT_EQ(stored_in("out.h5"), shuffled);
}

}  // namespace
}  // namespace forkscan
