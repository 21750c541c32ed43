// Inputs at each limit are read, and those past it are refused by name.
#include "base/limits.hpp"

#include "pipeline/support.hpp"

namespace forkscan {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

// The number of rows, and the reason for each bad record.
std::string outcome(const std::string& text, const std::string& format) {
  const ParsedRows parsed = read_text(text, {.format = format});
  std::string found = std::to_string(parsed.rows.size());
  for (const auto& [reason, number] : parsed.tally.skipped) found += fmt::format(" <{}>", reason);
  return found;
}

TEST(Limits, OfALine) {
  const std::string longest = start_fen + " c0 " + std::string(longest_line - start_fen.size() - 4, 'x');
  EXPECT_EQ(outcome(longest + "\n" + after_e4, "epd"), "2");
  EXPECT_EQ(outcome(longest + "x\n" + after_e4, "epd"), "1 <the line is longer than 1 MB>");
}

TEST(Limits, OfTextWithoutARecordsEnd) {
  EXPECT_TRUE(mentions(message_of<Failure>([] { outcome(std::string(2 * longest_stretch, 'x'), "fen"); }),
                       "text: no record ends within 16 MB of byte"));
}

TEST(Limits, OfAGame) {
  const std::string longest = repeated("g1f3 g8f6 f3g1 f6g8 ", most_plies / 4);
  EXPECT_EQ(outcome(longest + "*", "pgn"), "65537");
  EXPECT_EQ(outcome(longest + "e4 *\n\n1. d4 *", "pgn"), "2 <the game has more than 65,536 plies>");
  EXPECT_EQ(outcome("FEN,Moves\n" + start_fen + ",e2e4 e7e5\n" + start_fen + "," + longest + "e2e4 e7e5\n", "csv"),
            "1 <the game has more than 65,536 plies>");
  EXPECT_EQ(outcome(std::string(32 + 4 * (most_plies + 1), 'x') + std::string(4, '\0'), "viri"),
            "0 <the game has more than 65,536 plies>");
}

TEST(Limits, OfVariations) {
  const auto nested = [](std::size_t depth) { return "1. e4 " + repeated("(1. d4 ", depth) + repeated(")", depth); };
  EXPECT_EQ(outcome(nested(deepest_nesting), "pgn"), "2");
  EXPECT_EQ(outcome(nested(deepest_nesting + 1), "pgn"), "0 <variations nest more than 1,000 deep>");
}

TEST(Limits, OfJson) {
  const auto nested = [](std::size_t depth) {
    return fmt::format(R"({{"fen":"{}","evals":[],"x":{}{}}})", start_fen, repeated("[", depth), repeated("]", depth));
  };
  EXPECT_EQ(outcome(nested(deepest_nesting - 1), "lichess-evals"), "1");
  EXPECT_EQ(outcome(nested(deepest_nesting), "lichess-evals"), "0 <JSON nests more than 1,000 deep>");
}

TEST(Limits, OfATablesRow) {
  const auto spanning = [](std::size_t lines) {
    return "FEN,Note\n" + start_fen + ",\"" + repeated("x\n", lines - 1) + "\"\n" + after_e4 + ",\n";
  };
  EXPECT_EQ(outcome(spanning(most_lines_in_a_row), "csv"), "2");
  EXPECT_EQ(outcome(spanning(most_lines_in_a_row + 1), "csv"), "1 <the row has more than 1,000 lines>");
}

}  // namespace
}  // namespace forkscan
