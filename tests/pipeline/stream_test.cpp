#include <semaphore>
#include <set>

#include "pipeline/support.hpp"
#include "stream/batch_stream.hpp"

namespace forkscan {
namespace {

TEST(Permutation, GivesEachNumberOnceAndFavoursNoOrder) {
  for (const std::uint64_t size : {1, 2, 63, 64, 65, 1000, 4097}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t place = 0; place < size; ++place) seen.insert(Permutation(size, size)(place));
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
  constexpr int orders_of_four = 24, each = 500;
  std::map<std::array<std::uint64_t, 3>, double> orders;
  for (int seed = 0; seed < orders_of_four * each; ++seed) {
    const Permutation order(4, seed);
    ++orders[{order(0), order(1), order(2)}];
  }
  double chi_squared = 0;
  for (const auto& [order, times] : orders) chi_squared += (times - each) * (times - each) / each;
  EXPECT_EQ(orders.size(), orders_of_four);
  EXPECT_LT(chi_squared, 50);
}

TEST(PackedRow, KeepsTheBoard) {
  for (const char* fen :
       {"r3k2r/1b1q1n2/8/3pP3/8/2N2B2/Q7/R3K2R w Kq d6 0 1", "1r2k1r1/8/8/8/8/8/8/R1K2R2 b FAgb - 0 1"})
    EXPECT_EQ(PackedRow({parse_fen(fen)}, false).board(), Board(parse_fen(fen))) << fen;
}

class Streaming : public InFolder {
 protected:
  std::string early_plies_as(const std::string& format, unsigned last_ply) {
    run({.inputs = {sample_path}, .curation = {.max_ply = last_ply}, .content = {{}, Level::none}});
    return exported("out.h5", format, true);
  }

  // Cut at the entry points near every so many bytes.
  static Lines in_segments(const Source& source, std::uint64_t size) {
    std::vector<Row> rows;
    Range range{0, 0};
    for (std::uint64_t offset = size; range.end < source.size; offset += size) {
      range = {range.end, offset < source.size ? source.reader->entry_point(source, offset).value() : source.size};
      read_segment(source, range, [&](const Slice&, ParsedRows& parsed) { rows.append_range(parsed.rows); });
    }
    return spelled(rows, true);
  }

  struct Given {
    Lines tables;
    std::vector<StreamPlace> places;
  };

  static Given take(const StreamOptions& options, const StreamStart& start, std::size_t batches) {
    std::counting_semaphore<> news(0);
    BatchStream stream(std::make_shared<StreamPlan>(options, dataset_source), start, [&] { news.release(); });
    Given given;
    while (given.tables.size() < batches && !stream.has_ended()) {
      const std::optional<StreamBatch> batch = stream.poll();
      if (!batch) {
        news.acquire();
        continue;
      }
      const auto bytes = batch->tensors.white.as<char>();
      given.tables.emplace_back(bytes.begin(), bytes.end());
      given.places.push_back(batch->after);
    }
    return given;
  }
};

TEST_F(Streaming, SegmentsHoldTheRowsOfTheWholeSource) {
  for (const char* format : {"binpack", "viri"}) {
    const std::string once = early_plies_as(format, 24);
    const SourceList inputs = find_sources({written(format, once + once)}, {});
    const Source& source = inputs.sources[0];
    EXPECT_TRUE(in_segments(source, 997) == spelled(read_all(inputs).rows, true)) << format;
    EXPECT_LE(source.reader->entry_point(source, once.size() - 4), once.size()) << format;
  }
}

TEST_F(Streaming, BatchesDependNeitherOnThreadsNorOnResuming) {
  const std::string binpack = written("in.binpack", early_plies_as("binpack", 12));
  StreamOptions options{.inputs = {binpack, path("out.h5")},
                        .weights = {2, 1},
                        .reading = {.score_scales = {{"", 1}}},
                        .curation = {.skipping = {.random = 1}},
                        .features = {"chess768", "forks"},
                        .batch_size = 2500,
                        .buffer_rows = 4000,
                        .endless = true};
  const Given alone = take(options, {}, 6);
  ASSERT_EQ(std::set(alone.tables.begin(), alone.tables.end()).size(), 6);
  options.threads = 4;
  EXPECT_TRUE(take(options, {}, 6).tables == alone.tables);
  EXPECT_TRUE(take(options, {.place = alone.places[3]}, 2).tables ==
              Lines(alone.tables.begin() + 4, alone.tables.end()));

  options.endless = false;
  const std::size_t in_one_pass = take(options, {}, 100).tables.size();
  EXPECT_TRUE(in_one_pass > 0 && in_one_pass < 100);
  options.inputs[0] = written("cut.binpack", read_file(binpack) + "BINP");
  EXPECT_TRUE(mentions(message_of<Failure>([&] { take(options, {}, 100); }), "cut.binpack: damaged or cut"));
}

}  // namespace
}  // namespace forkscan
