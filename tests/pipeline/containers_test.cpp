// Archives, folders and the binary formats.
#include <archive.h>
#include <archive_entry.h>

#include "pipeline/support.hpp"

namespace forkscan {
namespace {

using namespace std::string_literals;
using Members = std::vector<std::pair<std::string, std::string>>;

std::string archived(const Members& members, int format, int filter) {
  std::string bytes(1 << 20, '\0');
  std::size_t used = 0;
  archive* const out = archive_write_new();
  archive_write_set_format(out, format);
  archive_write_add_filter(out, filter);
  archive_write_set_bytes_in_last_block(out, 1);
  archive_write_open_memory(out, bytes.data(), bytes.size(), &used);
  for (const auto& [name, content] : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(out, entry);
    archive_write_data(out, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(out);
  return bytes.substr(0, used);
}

std::string compressed(const std::string& text, int filter) {
  return archived({{"data", text}}, ARCHIVE_FORMAT_RAW, filter);
}

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (std::string_view pair; !(pair = take_word(digits)).empty();)
    bytes += static_cast<char>(std::stoi(std::string(pair), nullptr, 16));
  return bytes;
}

std::string failure_of(std::string_view bytes, const ReadOptions& options = {}) {
  return message_of<Failure>([&] { read_text(bytes, options); });
}

class Containers : public InFolder {};

TEST_F(Containers, EachCompressionIsReadToItsEndOrRefused) {
  const std::string games = unpacked_file(sample_path).substr(0, 30'000), text = games.substr(0, games.rfind("[Event"));
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    SCOPED_TRACE(filter);
    const std::string packed = compressed(text, filter);
    EXPECT_EQ(spelled(read_text(packed + packed).rows, true), spelled(read_text(text + text).rows, true));
    for (const std::size_t kept : {packed.size() / 2, packed.size() - 1})
      EXPECT_TRUE(mentions(failure_of(packed.substr(0, kept)), "text: damaged or cut"));
    EXPECT_TRUE(mentions(failure_of(packed + "X" + packed.substr(1)), "text: damaged or cut"));
  }
}

TEST_F(Containers, GzipsChecksumIsChecked) {
  std::string packed = compressed(start_fen, ARCHIVE_FILTER_GZIP);
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(mentions(failure_of(packed), "wrong checksum"));
}

TEST_F(Containers, ZstdMayBeginWithASkippableFrame) {
  EXPECT_EQ(fens(read_text("\x50\x2A\x4D\x18\4\0\0\0\0\0\0\0"s + compressed(start_fen, ARCHIVE_FILTER_ZSTD)).rows),
            Lines{start_fen});
}

TEST_F(Containers, FoldersAndZipsGiveEachFileOfAKnownFormat) {
  const std::string zip = archived(
      {{"README", "Some positions."}, {"in/x.gz", compressed(after_e4, ARCHIVE_FILTER_GZIP)}, {"y", "1. d4 *"}},
      ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
  const std::string first = written("data/a/one.txt", start_fen), packed = written("data/b.zip", zip);
  std::ignore = written("data/.hidden", start_fen);
  const SourceList inputs = find_sources({path("data")}, {});
  Lines places;
  for (const Row& row : read_all(inputs).rows) places.push_back(inputs.origins[row.file].path);
  EXPECT_EQ(places, (Lines{first, packed + "/in/x.gz", packed + "/y", packed + "/y"}));
  EXPECT_EQ(inputs.unknown_files, Lines{packed + "/README"});
  EXPECT_TRUE(
      mentions(message_of<Failure>([&] { find_sources({written("cut.zip", zip.substr(0, zip.size() - 30))}, {}); }),
               "damaged or cut"));
}

TEST_F(Containers, TarsGiveTheirMembersHoweverTheyArePacked) {
  const Members members{{"README", "Some positions."},
                        {std::string(200, 'n'), start_fen},
                        {"b.gz", compressed(after_e4, ARCHIVE_FILTER_GZIP)}};
  for (const int format : {ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE})
    for (const int filter : {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD})
      EXPECT_EQ(fens(read_text(archived(members, format, filter)).rows), (Lines{start_fen, after_e4}));
  const std::string tar = archived(members, ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE);
  EXPECT_EQ(read_text(tar + tar).rows.size(), 4U);
  const std::string nested =
      archived({{"1.tar", tar}, {"x", "1. e4 *"}, {"2.tar", tar}}, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
  EXPECT_EQ(read_all(find_sources({written("nested.zip", nested)}, {}), 3).rows.size(), 6U);
}

TEST_F(Containers, ACompressedTarThatIsCutInAMemberThatIsSkippedIsRefused) {
  std::string noise(3 << 20, '\0');
  for (std::size_t at = 0; at < noise.size(); ++at) noise[at] = static_cast<char>(stir(at));
  const std::string packed =
      archived({{"a", start_fen}, {".hidden", noise}}, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_ZSTD);
  EXPECT_TRUE(mentions(failure_of(packed.substr(0, packed.size() / 2)), "text: damaged or cut"));
}

TEST_F(Containers, ACutOrDamagedTarIsRefused) {
  const Members members{{"a", start_fen}, {"b", after_e4}};
  const std::string tar = archived(members, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_NONE);
  for (const std::size_t kept : {530, 1024, 1100, 1560, 2048})
    EXPECT_TRUE(mentions(failure_of(tar.substr(0, kept)), "text: damaged or cut")) << kept;
  std::string garbled = tar, packed = archived(members, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP);
  garbled[1024] ^= 1;
  EXPECT_TRUE(mentions(failure_of(garbled), "text: damaged or cut"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(mentions(failure_of(packed), "wrong checksum"));
}

// Kings on e1 and e8, and a white rook on h1 that may castle. Black is to move, at move 9, and has lost.
const std::string marlin_record = from_hex("90 0 0 0 0 0 0 10  65 0D 0 0 0 0 0 0 0 0 0 0 0 0 0 0  C0 3 9 0 2C 1 2 0");
const std::string marlin_fen = "4k3/8/8/8/8/8/8/4K2R b K - 3 9";

TEST(Marlinformat, HasWhitesLabelsAndCastlingRooks) {
  EXPECT_EQ(spelled(read_text(marlin_record).rows), Lines{"- -300 -1 in " + marlin_fen + " at 0:0"});
  EXPECT_TRUE(
      mentions(failure_of(marlin_record + marlin_record + "x"), "byte 64: the last record has 1 of its 32 bytes"));
}

TEST(Viriformat, GivesARowForEachMove) {
  const std::string game = marlin_record + from_hex("FC 0E 0A 00  C4 81 EC FF  0 0 0 0");  // Kd8, O-O.
  EXPECT_EQ(labels(read_text(game + game).rows), (Lines{"e8d8 -10 -1", "e1g1 -20 1", "e8d8 -10 -1", "e1g1 -20 1"}));
  EXPECT_TRUE(mentions(failure_of(game + game.substr(0, 40)), "byte 44: the last game has no end"));
}

TEST(Bin, HasTheMoversLabels) {
  std::string record(32, '\0');
  std::size_t at = 0;
  const auto put = [&](unsigned value, unsigned width) {
    for (unsigned place = 0; place < width; ++place, ++at)
      record[at / 8] = static_cast<char>(record[at / 8] | (value >> place & 1) << at % 8);
  };
  put(1, 1), put(4, 6), put(60, 6);  // The turn and the kings.
  at += 61;                          // Empty squares, up to h1.
  put(1, 1), put(3, 4), put(1, 4), put(0, 1), put(3, 6), put(9, 16);
  const ParsedRows parsed = read_text(record + from_hex("D4 FE 3B 0F 11 00 FF FF") + std::string(40, '\0') + record +
                                      from_hex("02 7D 0 0 12 0 0 0"));
  EXPECT_EQ(labels(parsed.rows), (Lines{"e8d8 -300 -1", "- - 0"}));
  EXPECT_EQ(fens(parsed.rows), Lines(2, marlin_fen));
  EXPECT_EQ(parsed.tally.skipped, (Counts{{"both kings stand on one square", 1}}));
  EXPECT_EQ(total(parsed.tally.notes), 1U);  // The ply of 18.
}

TEST_F(Containers, ARecordThatFitsTwoFormatsNeedsTheUsersWord) {
  // Bare kings on e1 and e8: as bulletformat a score of 64, as marlinformat move 1025.
  const std::string both = from_hex("10 0 0 0 0 0 0 10  D5 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0  40 0 1 4 4 0 0 0");
  EXPECT_TRUE(mentions(failure_of(both), "reads as both bullet and marlin; say which with --format"));
  EXPECT_EQ(labels(read_text(both, {.format = "bullet"}).rows), Lines{"- 64 0"});
}

TEST(Records, ThatAreMostlyBadAreNotTrusted) {
  const std::string bytes = marlin_record + std::string(std::size_t{20} * 32, '\x7F');
  EXPECT_TRUE(mentions(message_of<Failure>([&] { read_text(bytes, {.format = "marlin"}); }),
                       "most of its first records are bad; at byte 32"));
}

TEST_F(Containers, ACutOrGarbledBinpackIsNeverReadOn) {
  run({.inputs = {sample_path}});
  const std::string whole = exported("out.h5", "binpack", true);
  for (const std::size_t kept : {std::size_t{6}, std::size_t{30}, whole.size() / 2, whole.size() - 1})
    EXPECT_TRUE(mentions(failure_of(whole.substr(0, kept)), "damaged or cut at byte"));
  EXPECT_TRUE(mentions(failure_of(whole + "junk"), "no chunk begins here"));
  EXPECT_TRUE(mentions(failure_of(whole.substr(0, 50) + std::string(8, '\xFF') + whole.substr(58)),
                       "damaged or cut at byte 8"));
  const std::string twice = whole + whole;
  const SourceList inputs = memory_source("twice", twice);
  EXPECT_EQ(spelled(read_all(inputs, 7).rows, true), spelled(read_all(inputs).rows, true));
}

}  // namespace
}  // namespace forkscan
