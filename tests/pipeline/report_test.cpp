// The report on a dataset's health, with samples so small that the sample's games count as a huge source.
#include "base/threads.hpp"
#include "pipeline/support.hpp"
#include "report/html.hpp"
#include "report/page.hpp"

namespace forkscan {
namespace {

class Reporting : public InFolder {
 protected:
  // These rows of the sample, as a list in bullet's text whose scores are all 0.
  [[nodiscard]] std::string zeros(std::size_t begin, std::size_t end) const {
    const std::vector<Row> rows = read_all(find_sources({sample_path}, {})).rows;
    std::string text;
    for (std::size_t at = begin; at < end; ++at) text += to_fen(rows[at].position) + " | 0 | 0.5\n";
    return written("zeros.txt", text);
  }

  static Lines claims(const report::Health& health) {
    Lines lines;
    for (const report::Finding& finding : health.findings)
      lines.push_back(fmt::format("{} {}", finding.kind_name(), fmt::join(finding.sources, " ")));
    return lines;
  }
};

TEST_F(Reporting, ASmallSampleFindsASmallRuinAndALargeCopy) {
  const std::string copy = written("copy.pgn.zst", read_file(sample_path));
  ExtractOptions options{.inputs = {sample_path, zeros(5000, 6500), copy},
                         .reading = {.keep_placeholder_zeros = true},
                         .content = {{}, Level::none}};
  for (const bool shuffled : {false, true}) {
    options.shuffling.shuffle = shuffled;
    run(options);
    const report::Health health = report::examine_dataset(Dataset(path("out.h5"), open_with_libhdf5), 6000);
    EXPECT_EQ(claims(health), (Lines{"constant_scores 1", "repeats_another 2 0", "repeats_another 1 0"}));
    EXPECT_EQ(health.sample.sources[1].taken.size(), 1500);
    EXPECT_NEAR(static_cast<double>(health.sample.sources[0].taken.size()), 2250, 200);
    EXPECT_LT(health.sample.positions.size(), 13'000);
    EXPECT_NEAR(health.repeats.within.any.share, 0.52, 0.04);
  }
}

TEST_F(Reporting, OnePositionMayFillASourceThoughTheSampleLacksIt) {
  std::string text;
  for (int line = 0; line < 40'000; ++line) text += after_e4 + '\n';
  run({.inputs = {written("same.fen", text)}, .content = {{}, Level::none}});
  for (const std::uint64_t rows : {1000, 19'990})
    EXPECT_EQ(claims(report::examine_dataset(Dataset(path("out.h5"), open_with_libhdf5), rows)),
              Lines{"repeats_itself 0"});
}

TEST_F(Reporting, ThePageIsTheSameAtAnyThreadCount) {
  run({.inputs = {sample_path, zeros(0, 1000)},
       .reading = {.keep_placeholder_zeros = true},
       .content = {{}, Level::none},
       .shard_rows = 20'000},
      "shards/");
  const Dataset dataset(path("shards"), open_with_libhdf5);
  const auto page_on = [&](int threads) {
    std::string page;
    run_on_threads(threads, [&] {
      page = report::report_page("title", {}, dataset, report::examine_dataset(dataset, 3000), take_census(dataset, 1));
    });
    return page;
  };
  const std::string page = page_on(1);
  EXPECT_TRUE(mentions(page, "its scores are constant"));
  EXPECT_TRUE(mentions(page, "chosen by their hash from all 72,363 rows"));
  EXPECT_TRUE(page_on(4) == page);
}

TEST(ReportText, StaysText) {
  EXPECT_EQ(report::html("<p title='{}'>{}{}", "'\"&", report::html("<br>"), std::string("<\x1b\xff>")).markup,
            "<p title='&#39;&quot;&amp;'><br>&lt;\\x1b\\xff&gt;");
  std::string name = "a";
  for (int letter = 0; letter < 200; ++letter) name += "♞";
  EXPECT_TRUE(is_utf8(report::short_name(name)));
  EXPECT_LT(report::short_name(name).size(), 120);
  EXPECT_EQ(report::percent(0.99999), "99.9%");
}

}  // namespace
}  // namespace forkscan
