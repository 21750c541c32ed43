#include "base/checksums.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/crc64.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "base/cpu.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace forkscan {
namespace {

// Fletcher's two sums over 16-bit words: that of the words, and that of the first sum after each word.
struct FletcherSums {
  static constexpr std::uint64_t modulus = 0xFFFF;
  static constexpr std::size_t lanes = 32, group_size = 2 * lanes;
  static constexpr std::size_t most_groups = 256;  // More could overflow a lane.

  std::uint64_t words = 0, running = 0;

  // HDF5 keeps a sum at 0 only while all words are, and otherwise counts from 1 to the modulus.
  static std::uint64_t reduced(std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % modulus + 1; }

  void add_word(std::uint16_t word) { running += words += word; }

  // Each lane sums up every 32nd word, which the compiler does with vector instructions.
  void add_groups(const std::byte* bytes, std::size_t groups) {
    std::array<std::uint32_t, lanes> lane_words{}, lane_running{};
    for (std::size_t group = 0; group < groups; ++group) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::uint16_t word = 0;
        std::memcpy(&word, bytes + group * group_size + 2 * lane, sizeof word);
        lane_running[lane] += lane_words[lane] += word;
      }
    }
    running += words * groups * lanes;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      running += lanes * lane_running[lane] - lane * lane_words[lane];
      words += lane_words[lane];
    }
    words = reduced(words);
    running = reduced(running);
  }
};

#ifdef __x86_64__
constexpr std::size_t adler_group = 128;
constexpr std::size_t most_adler_groups = 256;  // More could overflow a lane.

// Adler's sums are Fletcher's, over bytes. So the second takes each byte as often as there are bytes from it to the
// end. That is 32 times for each later vector, and from 32 times down to once for its own. Four vectors make a group,
// whose products just fit in 16 bits.
[[gnu::target("avx2")]] std::uint32_t add_adler_groups(std::uint32_t before, const std::byte* bytes,
                                                       std::size_t groups) {
  using Lanes [[gnu::vector_size(32)]] = std::uint32_t;
  const __m256i weights = _mm256_setr_epi8(32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14,
                                           13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
  Lanes sums{}, earlier_sums{}, weighted{};
  for (std::size_t group = 0; group < groups; ++group) {
    __m256i products = _mm256_setzero_si256();
    for (std::size_t at = 0; at < adler_group; at += 32) {
      const __m256i vector = _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(bytes + group * adler_group + at));
      earlier_sums += sums;
      sums += Lanes(_mm256_sad_epu8(vector, _mm256_setzero_si256()));
      products = _mm256_add_epi16(products, _mm256_maddubs_epi16(vector, weights));
    }
    weighted += (Lanes(products) & 0xFFFF) + (Lanes(products) >> 16);
  }
  constexpr std::uint64_t modulus = 65'521;
  std::uint64_t first = before & 0xFFFF, second = (before >> 16) + first * groups * adler_group;
  for (int lane = 0; lane < 8; ++lane) {
    first += sums[lane];
    second += std::uint64_t{32} * earlier_sums[lane] + weighted[lane];
  }
  return second % modulus << 16 | first % modulus;
}
#endif

std::uint64_t crc64(std::string_view bytes, std::uint64_t before = 0) {
  return after_isal(crc64_ecma_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

}  // namespace

std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t before) {
  return after_isal(crc32_gzip_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

std::uint32_t adler32(std::span<const std::byte> bytes) {
  std::uint32_t sums = 1;
#ifdef __x86_64__
  while (has_bit_instructions && bytes.size() >= adler_group) {
    const std::size_t groups = std::min(bytes.size() / adler_group, most_adler_groups);
    sums = add_adler_groups(sums, bytes.data(), groups);
    bytes = bytes.subspan(groups * adler_group);
  }
#endif
  return after_isal(isal_adler32(sums, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

std::uint32_t fletcher32(std::span<const std::byte> bytes) {
  FletcherSums sums;
  while (const std::size_t groups = std::min(bytes.size() / FletcherSums::group_size, FletcherSums::most_groups)) {
    tuned_to_cpu([&] { sums.add_groups(bytes.data(), groups); });
    bytes = bytes.subspan(groups * FletcherSums::group_size);
  }
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    std::uint16_t word = 0;
    std::memcpy(&word, &bytes[at], std::min<std::size_t>(2, bytes.size() - at));
    sums.add_word(word);
  }
  // HDF5's words are big-endian. Swapping the bytes of every word swaps those of each sum.
  const auto swapped = [](std::uint64_t sum) -> std::uint32_t {
    return std::byteswap(static_cast<std::uint16_t>(FletcherSums::reduced(sum)));
  };
  return swapped(sums.running) << 16 | swapped(sums.words);
}

std::string text_checksum(std::string_view text) { return fmt::format("{:016x}", crc64(text)); }

std::string file_checksum(const fs::path& path) {
  const File file(path, O_RDONLY);
  std::vector<char> block(std::size_t{1} << 18);
  std::uint64_t crc = 0;
  while (const std::size_t got = file.read(block.data(), block.size())) crc = crc64({block.data(), got}, crc);
  return fmt::format("{:016x}", crc);
}

}  // namespace forkscan
