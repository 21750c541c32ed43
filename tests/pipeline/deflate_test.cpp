// The compressor. checked_deflate() has zlib and ISA-L read each stream, and compares the copies for old and new CPUs.
#include <random>
#include <ranges>

#include "fuzz/deflate_laws.hpp"
#include "packing/deflate/huffman.hpp"
#include "packing/deflate/tokens.hpp"
#include "packing/shuffle.hpp"
#include "pipeline/support.hpp"
#include "store/chunks.hpp"

namespace forkscan {
namespace {

using Kind = Method::Kind;

Bytes random_bytes(std::size_t size, unsigned values = 256) {
  std::mt19937_64 random(size);
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = std::byte(random() % values);
  return bytes;
}

// Each byte is that of the row before, but for one in `one_in`.
Bytes changing_rows(std::size_t size, std::size_t row_size, std::size_t one_in) {
  std::mt19937_64 random(size + one_in);
  Bytes bytes = random_bytes(size);
  for (std::size_t at = row_size; at < size; ++at)
    if (random() % one_in != 0) bytes[at] = bytes[at - row_size];
  return bytes;
}

// Stretches of whole words from anywhere before, with new words between them.
Bytes repeating_words(std::size_t size, std::size_t word_size, std::size_t most_words) {
  std::mt19937_64 random(size + most_words);
  Bytes bytes = random_bytes(size);
  for (std::size_t at = word_size; at < size; at += word_size) {
    const std::size_t reach = std::min(at / word_size, std::size_t{1} << random() % 16);
    const std::size_t distance = word_size * (1 + random() % reach);
    for (const std::size_t end = std::min(size, at + word_size * (random() % most_words)); at < end; ++at)
      bytes[at] = bytes[at - distance];
  }
  return bytes;
}

void expect_round_trips(const Bytes& plain) {
  for (const Method method : sample_methods())
    EXPECT_NO_THROW(checked_deflate(plain, method))
        << plain.size() << " bytes, kind " << int(method.kind) << ", step " << method.step;
}

TEST(Deflate, ComesBackAtEverySmallSize) {
  for (std::size_t size = 1; size <= 300; ++size)
    for (const Bytes& plain : {Bytes(size), random_bytes(size, 2), random_bytes(size), changing_rows(size, 7, 20)})
      expect_round_trips(plain);
}

TEST(Deflate, ComesBackWithRunsRoundTheLongestMatch) {
  for (const std::size_t matches : {1, 2, 8}) {
    for (std::size_t run = matches * longest_match - 10; run <= matches * longest_match + 10; ++run) {
      Bytes plain(6 * (run + 1));
      for (std::size_t at = 0; at < plain.size(); at += run + 1) plain[at] = std::byte{1};
      expect_round_trips(plain);
    }
  }
}

TEST(Deflate, PaddingCostsTwoBitsForEachLongestMatch) {
  constexpr std::size_t padding = 1000 * longest_match, own_header = 40;
  for (std::size_t used = 0; used <= 600; used += 1 + used / 16) {
    for (Bytes plain : {random_bytes(used), changing_rows(used, 7, 20)}) {
      for (Method method : sample_methods()) {
        plain.resize(used);
        const std::size_t unpadded = used == 0 ? 0 : checked_deflate(plain, method).size();
        plain.resize(used + padding);
        method.padding = padding;
        const std::size_t padded = checked_deflate(plain, method).size();
        if (method.kind == Kind::search) continue;
        EXPECT_LE(padded, unpadded + own_header + 1000 * 2 / 8) << used << " bytes, kind " << int(method.kind);
      }
    }
  }
}

TEST(Deflate, ReachesBackExactlyAsFarAsTheWindow) {
  const Bytes stretch = random_bytes(200);
  for (const std::size_t word_size : {2, 4, 8}) {
    const auto size_at = [&](std::size_t distance) {
      Bytes plain(word_size + distance + stretch.size());
      std::ranges::copy(stretch, &plain[word_size]);
      std::ranges::copy(stretch, &plain[word_size + distance]);
      return checked_deflate(plain, {Kind::repeats, word_size}).size();
    };
    EXPECT_LT(size_at(window_size), size_at(window_size - word_size) + 20);
    EXPECT_GT(size_at(window_size + word_size), size_at(window_size) + 100);
  }
}

TEST(Deflate, StoresWhatItCannotShorten) {
  for (const std::size_t size : {1000, 0xFFFF - 1, 0xFFFF, 0xFFFF + 1, 2 * 0xFFFF, 200'000})
    expect_round_trips(random_bytes(size));
}

TEST(Deflate, ComesBackWithRandomRowsAndRepeats) {
  for (int round = 0; round < 40; ++round) {
    std::mt19937_64 random(round);
    const std::size_t size = 1 + random() % (round < 4 ? 1'200'000 : 60'000), row_size = 1 + random() % longest_row;
    const std::size_t word_size = 2 << round % 3;
    EXPECT_NO_THROW(checked_deflate(changing_rows(size, row_size, 2 << round % 10), {Kind::changes, row_size}))
        << round;
    EXPECT_NO_THROW(checked_deflate(repeating_words(size, word_size, 2 << round % 8), {Kind::repeats, word_size}))
        << round;
  }
}

// Each symbol is as frequent as the two before it, so that every joint of the tree would add a level.
std::vector<std::uint32_t> fibonacci_counts(std::size_t size) {
  std::vector<std::uint32_t> counts{1, 2};
  while (counts.size() < size) counts.push_back(counts.end()[-1] + counts.end()[-2]);
  return counts;
}

TEST(Deflate, ComesBackWithSkewedCounts) {
  // The first is short enough to be counted in full. Of the second, a sample misses the rare bytes.
  for (const std::size_t symbols : {18, 26}) {
    Bytes plain;
    for (const auto [symbol, count] : std::views::enumerate(fibonacci_counts(symbols)))
      plain.insert(plain.end(), count, std::byte(symbol));
    expect_round_trips(plain);
    std::ranges::shuffle(plain, std::mt19937_64(symbols));
    expect_round_trips(plain);
  }
}

TEST(Huffman, KeepsToTheLimitAndLeavesNoCodeUnused) {
  for (const unsigned limit : {7, 15}) {
    for (std::size_t symbols = 2; symbols <= 40; ++symbols) {
      const HuffmanCode code(fibonacci_counts(symbols), limit);
      ASSERT_EQ(std::ranges::max(code.lengths()), std::min<std::size_t>(symbols - 1, limit));
      EXPECT_TRUE(std::ranges::is_sorted(code.lengths(), std::greater()));
      std::size_t room = 0;
      for (const unsigned length : code.lengths()) room += 1U << (limit - length);
      EXPECT_EQ(room, 1U << limit);
    }
  }
}

TEST(Huffman, GivesTheShortestCode) {
  const HuffmanCode code(std::vector<std::uint32_t>{450, 130, 0, 120, 160, 90, 50, 0});
  EXPECT_TRUE(std::ranges::equal(code.lengths(), std::vector{1, 3, 0, 3, 3, 4, 4}));
}

TEST(Method, FollowsTheStructureOfTheData) {
  Bytes turns(8192);
  for (std::size_t at = 0; at < turns.size(); ++at) turns[at] = std::byte(at % 2);
  EXPECT_EQ(method_for(turns, 1), (Method{Kind::changes, 2}));
  EXPECT_EQ(method_for(changing_rows(96'000, 96, 40), 96), (Method{Kind::changes, 96}));
  EXPECT_EQ(method_for(changing_rows(96'000, 96, 2), 96), (Method{Kind::repeats, 8}));
  EXPECT_EQ(method_for(Bytes(96'000), 2 * longest_row), (Method{Kind::repeats, 8}));
  EXPECT_EQ(method_for(repeating_words(96'000, 4, 8), 4), (Method{Kind::repeats, 4}));
  EXPECT_EQ(method_for(random_bytes(8192), 2), Method{Kind::literals});
  EXPECT_EQ(method_for(random_bytes(8192), 1), Method{Kind::search});
}

TEST(Shuffle, SortsBytesByTheirPlaceAndComesBack) {
  for (const std::size_t count : {1, 2, 33, 8192}) {
    for (const std::uint64_t rise : {0ULL, 1ULL, 13ULL, 0x0100'0000'0100ULL, 0x9E37'79B9'7F4A'7C15ULL}) {
      std::vector<std::uint64_t> numbers(count);
      for (std::size_t at = 0; at < count; ++at) numbers[at] = 0x0807'0605'FFFF'FF00 + at * rise;
      const auto plain = std::as_bytes(std::span(numbers));
      Bytes shuffled(plain.size()), expected(plain.size()), back(plain.size());
      for (std::size_t at = 0; at < plain.size(); ++at) expected[at % 8 * count + at / 8] = plain[at];
      shuffle_bytes(plain, shuffled);
      EXPECT_EQ(shuffled, expected);
      const Bytes packed = checked_deflate(shuffled, method_for_shuffled(shuffled));
      EXPECT_TRUE(undo_filters({.shuffle = true, .deflate = true}, packed, back) && std::ranges::equal(back, plain));
    }
  }
}

// The chunks of the sample's games, when their rows come in blocks of that size.
std::vector<Chunk> sample_chunks(const std::vector<Row>& rows, std::size_t block_rows) {
  const Schema schema{Content()};
  Chunker chunker(schema);
  std::vector<Chunk> chunks;
  for (const auto row_chunk : rows | std::views::chunk(block_rows)) {
    const Block block = schema.compute(row_chunk, best_isa());
    chunker.add(block, 0, block.rows, chunks);
  }
  chunker.finish(chunks);
  for (Chunk& chunk : chunks) chunk.pack(schema.columns()[chunk.column], true);
  std::ranges::stable_sort(chunks, {}, &Chunk::column);
  return chunks;
}

TEST(Chunks, OfGamesAreSmallAndDoNotDependOnTheirPieces) {
  const std::vector<Row> rows = read_all(find_sources({sample_path}, {})).rows;
  const std::vector<Chunk> whole = sample_chunks(rows, rows.size());
  EXPECT_TRUE(std::ranges::equal(whole, sample_chunks(rows, 999), {}, &Chunk::packed, &Chunk::packed));
  std::size_t bytes = 0;
  for (const Chunk& chunk : whole) bytes += chunk.packed.size();
  EXPECT_LT(bytes, 19 * rows.size());
}

}  // namespace
}  // namespace forkscan
