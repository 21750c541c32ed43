// Every parser on seeded damage to sound inputs. scripts/fuzz searches much further.
#include <random>

#include "formats/format.hpp"
#include "fuzz/targets.hpp"
#include "pipeline/support.hpp"

namespace forkscan {
namespace {

const fs::path seeds = fs::path(FORKSCAN_SOURCE) / "tests/fuzz/seeds";

std::string garbled(std::string bytes, std::mt19937_64& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size(), other = random() % bytes.size(), length = 1 + random() % 12;
    switch (random() % 5) {
      case 0: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8); break;
      case 1: bytes[at] = bytes[other]; break;
      case 2: bytes.erase(at, length); break;
      case 3: bytes.insert(at, bytes.substr(other, length)); break;
      default: bytes.resize(at);
    }
  }
  return bytes;
}

TEST(Garbled, EveryFormatHasSeeds) {
  for (const Format& format : formats()) EXPECT_TRUE(fs::is_directory(seeds / format.name)) << format.name;
}

TEST(Garbled, InputIsRefusedOrGivesSoundRows) {
  for (const fs::directory_entry& seed : fs::recursive_directory_iterator(seeds)) {
    if (seed.is_directory()) continue;
    SCOPED_TRACE(seed.path());
    const std::string target = seed.path().parent_path().filename(), sound = read_file(seed);
    EXPECT_TRUE(try_parser(target, sound));
    std::mt19937_64 random(sound.size());
    for (int round = 0; round < 150; ++round) {
      const std::string bytes = garbled(sound, random);
      EXPECT_NO_THROW(try_parser(target, bytes)) << printable(bytes);
    }
  }
}

}  // namespace
}  // namespace forkscan
