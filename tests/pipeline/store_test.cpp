// The file, the run that makes it, and the way back out.
#include <thread>

#include "encode/feature_sets.hpp"
#include "pipeline/support.hpp"
#include "run/verify.hpp"
#include "store/writer.hpp"

namespace forkscan {
namespace {

class Storing : public InFolder {};

TEST_F(Storing, TheFileIsTheSameAtAnyThreadCountAndIsa) {
  ExtractOptions options{.inputs = {sample_path},
                         .curation = {.share = 0.5},
                         .content = {{"forks", "threats_79856"}, Level::all, true},
                         .threads = 1};
  for (const bool duplicates_and_compression : {true, false}) {
    options.compress = options.curation.drop_duplicates = duplicates_and_compression;
    options.threads = 1;
    run(options, "first.h5");
    for (const Isa isa : supported_isas()) {
      options.isa = isa;
      options.threads += 2;
      run(options);
      EXPECT_TRUE(read_file(path("out.h5")) == read_file(path("first.h5"))) << name(isa);
    }
  }
}

TEST_F(Storing, RowsComeBackInOrderAtEveryLengthRoundAChunk) {
  const std::vector<Row> all = read_all(find_sources({sample_path}, {})).rows;
  for (const std::size_t size : {std::size_t{1}, rows_per_chunk - 1, rows_per_chunk, rows_per_chunk + 1}) {
    const Lines lines = fens({all.begin(), all.begin() + static_cast<std::ptrdiff_t>(size)});
    run({.inputs = {written("in.fen", fmt::to_string(fmt::join(lines, "\n")))}});
    EXPECT_EQ(fens(rows_of(path("out.h5"))), lines);
    EXPECT_EQ(verify(Dataset(path("out.h5"), open_with_libhdf5), size, Isa::scalar), size);
  }
}

TEST_F(Storing, ShardsHoldTheRowsOfOneFile) {
  run({.inputs = {sample_path}});
  const Summary summary = run({.inputs = {sample_path}, .shard_rows = 9'999}, "shards/");
  EXPECT_EQ(summary.files, (summary.rows + 9'998) / 9'999);
  EXPECT_EQ(spelled(rows_of(path("shards")), true), spelled(rows_of(path("out.h5")), true));
  EXPECT_EQ(verify(Dataset(path("shards"), open_with_libhdf5), summary.rows, best_isa()), summary.rows);
}

// The bytes of a file of the sample's rows, in many chunks. `take` gets those that the writer hands out.
std::string file_of_many_chunks(const fs::path& path, const std::function<void(std::shared_ptr<PlacedChunks>)>& take) {
  Header header{.compressed = false};
  const Schema schema(header.content);
  const Block block = schema.compute(read_all(find_sources({sample_path}, {})).rows, best_isa());
  Chunker chunker(schema);
  FileWriter writer(path, schema, header.compressed);
  while (header.rows < block.rows) {
    const std::size_t end = std::min<std::size_t>(header.rows + rows_per_chunk, block.rows);
    std::vector<Chunk> chunks;
    chunker.add(block, header.rows, end, chunks);
    header.rows = end;
    if (end == block.rows) chunker.finish(chunks);
    for (Chunk& chunk : chunks) chunk.pack(schema.columns()[chunk.column], header.compressed);
    if (const auto placed = writer.add(std::move(chunks))) take(placed);
  }
  return read_file(writer.finish(header));
}

TEST_F(Storing, AFileIsWholeWhoeverStoresItsChunks) {
  std::size_t handed_out = 0;
  const std::string stored_at_once = file_of_many_chunks(path("out.h5"), [&](const auto& placed) {
    const std::uintmax_t size_before = fs::file_size(path(".out.h5.partial"));
    placed->store();
    EXPECT_GT(fs::file_size(path(".out.h5.partial")), size_before);  // So HDF5 has not written them.
    ++handed_out;
  });
  EXPECT_GT(handed_out, 2U);

  EXPECT_TRUE(file_of_many_chunks(path("out.h5"), [](const auto& /*never_stored*/) {}) == stored_at_once);

  std::vector<std::jthread> threads;
  const auto store_elsewhere = [&](const auto& placed) { threads.emplace_back([placed] { placed->store(); }); };
  EXPECT_TRUE(file_of_many_chunks(path("out.h5"), store_elsewhere) == stored_at_once);
}

TEST_F(Storing, AFailedRunLeavesTheOldOutputAndNothingElse) {
  const std::string old = written("out.h5", "old"), input = written("in.fen", start_fen + "\n\nnonsense\n");
  EXPECT_EQ(message_of<Failure>([&] { run({.inputs = {input}, .strict = true}); }),
            input + ":3: not a FEN: 'nonsense'");
  EXPECT_EQ(read_file(old), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(path("")), {}), 2);
}

TEST_F(Storing, AFileOfFormatVersion1StillOpensAndVerifies) {
  const fs::path kept = fs::path(FORKSCAN_SOURCE) / "tests/data";
  const Lines expected = spelled(read_all(find_sources({kept / "games.pgn"}, {})).rows, true);
  for (const char* name : {"version1.h5", "version1"}) {
    EXPECT_EQ(spelled(rows_of(kept / name), true), expected);
    EXPECT_EQ(verify(Dataset(kept / name, open_with_libhdf5), expected.size(), best_isa()), expected.size());
  }
}

TEST_F(Storing, EachExportReadsBackAsItsRows) {
  run({.inputs = {sample_path}, .content = {{}, Level::none}});
  std::vector<Row> rows = rows_of(path("out.h5"));
  EXPECT_EQ(fens(read_text(exported("out.h5", "fen")).rows), fens(rows));

  std::vector<Row> standard = rows;
  ASSERT_GT(std::erase_if(standard, [](const Row& row) { return !castles_as_standard(row.position); }), 0U);
  for (const char* format : {"plain", "binpack"}) {
    EXPECT_TRUE(mentions(message_of<Failure>([&] { std::ignore = exported("out.h5", format); }),
                         "has Chess960 castling rights"));
    if (std::string_view(format) == "binpack") std::erase_if(standard, [](const Row& row) { return !row.move; });
    EXPECT_EQ(spelled(read_text(exported("out.h5", format, true)).rows), spelled(standard));
  }

  std::erase_if(rows, [](const Row& row) { return row.score == no_score; });
  for (Row& row : rows) row.move = Move();
  EXPECT_EQ(spelled(read_text(exported("out.h5", "bullet-text")).rows), spelled(rows));
  EXPECT_EQ(labels(read_text(exported("out.h5", "bullet")).rows), labels(rows));
}

TEST_F(Storing, BulletformatHasTheBoardAsItsMoverSeesIt) {
  run({.inputs = {written("in", after_e4 + " | 30 | 1.0")}});
  EXPECT_EQ(spelled(read_text(exported("out.h5", "bullet")).rows),
            Lines{"- -30 -1 in rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/RNBQKBNR w - - 0 1 at 0:0"});
  run({.inputs = {written("in", start_fen)}});
  EXPECT_TRUE(mentions(message_of<Failure>([&] { std::ignore = exported("out.h5", "plain"); }), "row 0 has no result"));
}

TEST(Deflate, DoesNotDependOnTheThread) {
  // Few values, so that the first bytes' place in the hash table matters.
  Bytes plain(1 << 15);
  for (std::uint64_t at = 0; std::byte& byte : plain) byte = std::byte(stir(++at) % 10);
  const Bytes packed = deflate(plain);
  Bytes back(plain.size());
  ASSERT_TRUE(inflate(packed, back));
  EXPECT_EQ(back, plain);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 64; ++thread) threads.emplace_back([&] { EXPECT_EQ(deflate(plain), packed); });
}

TEST(FeatureSets, GiveTheIndicesOfTheirFormulas) {
  const auto indices = [](std::string_view name, std::string_view fen = "r3k3/2N5/8/8/8/8/8/4K3 b - -") {
    std::vector<Feature> active(feature_set(name).most_active);
    active.resize(feature_set(name).encode(parse_fen(fen), active.data()) - active.data());
    std::ranges::sort(active);
    return active;
  };
  using List = std::vector<Feature>;
  EXPECT_EQ(indices("chess768"), (List{{114, 458}, {324, 764}, {632, 192}, {764, 324}}));
  EXPECT_EQ(indices("halfkp"), (List{{2743, 2129}, {3069, 2315}}));
  EXPECT_EQ(indices("halfkav2_hm_24576"), (List{{23986, 24010}, {24312, 24192}, {24452, 24572}, {24572, 24452}}));
  EXPECT_EQ(indices("halfkav2_hm_22528"), (List{{22002, 22026}, {22328, 22208}, {22468, 22524}, {22524, 22468}}));
  EXPECT_EQ(indices("threats_59808"), (List{{3326, 31300}}));
  EXPECT_EQ(indices("threats_79856"), (List{{3830, 41492}, {4501, 42163}, {59020, 13821}}));
  EXPECT_EQ(indices("pp_3wide", "k7/1p5p/8/8/8/8/P7/K7 w - -"), (List{{89 * 88 / 2, 88 * 87 / 2 + 1}}));
}

}  // namespace
}  // namespace forkscan
