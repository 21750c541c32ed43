// Runs the example engine's search on Lichess puzzles, with and without each use of winning double attacks. It counts
// material alone.
//
//   solve PUZZLES.csv[.zst] [puzzles of each kind] [depth]
#include <fcntl.h>
#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/table/cells.hpp"
#include "io/compression.hpp"
#include "search.hpp"

namespace forkscan {
namespace {

struct Puzzle {
  Position position;
  Move solution;
};

// The first `most` with the fork theme, and the first without.
std::array<std::vector<Puzzle>, 2> read_puzzles(const std::string& path, std::size_t most) {
  const auto stream = unpacked(file_stream(File(path, O_RDONLY)), path);
  std::string head;
  stream->append_to(head, 1 << 24);
  std::string_view text = std::string_view(head).substr(0, head.rfind('\n'));
  Cells header, cells;
  split_cells(take_until(text, '\n'), ',', header);
  const auto cell = [&](std::string_view heading) {
    const std::size_t column = std::ranges::find(header, heading) - header.begin();
    if (column >= std::min(header.size(), cells.size()))
      throw Failure(fmt::format("{}: a row has no {} column", path, heading));
    return cells[column];
  };
  std::array<std::vector<Puzzle>, 2> puzzles;
  while (!text.empty()) {
    split_cells(take_until(text, '\n'), ',', cells);
    std::vector<Puzzle>& kind = puzzles[fmt::format(" {} ", cell("Themes")).contains(" fork ") ? 0 : 1];
    std::string_view moves = cell("Moves");
    Position position = parse_fen(cell("FEN"));
    play(position, parse_move(position, take_word(moves)));
    if (kind.size() < most) kind.push_back({position, parse_move(position, take_word(moves))});
  }
  return puzzles;
}

void report(std::string_view name, Uses uses, int depth, const std::array<std::vector<Puzzle>, 2>& kinds) {
  fmt::print("| {} ", name);
  for (const std::vector<Puzzle>& puzzles : kinds) {
    Search search;
    search.uses = uses;
    double nodes = 0, seconds = 0;
    const auto solved = std::ranges::count_if(puzzles, [&](const Puzzle& puzzle) {
      search.reset(1);
      const double start = thread_seconds();
      const Verdict verdict = search.run({&puzzle.position, 1}, {.depth = depth});
      seconds += thread_seconds() - start;
      nodes += static_cast<double>(verdict.nodes);
      return verdict.move == puzzle.solution || is_checkmate(after(puzzle.position, verdict.move));
    });
    fmt::print("| {} | {:.2f} | {:.2f} ", solved, nodes / 1e6, seconds);
  }
  fmt::print("|\n");
}

void solve(const std::vector<std::string>& arguments) {
  const auto number_at = [&](std::size_t at, int usual) {
    return at < arguments.size() ? to_number<int>(arguments[at]).value_or(0) : usual;
  };
  const int most = number_at(1, 1000), depth = number_at(2, 2);
  if (arguments.empty() || most < 1 || depth < 1)
    throw UsageError("usage: solve PUZZLES.csv [puzzles of each kind] [depth]");
  const auto puzzles = read_puzzles(arguments[0], most);
  fmt::print(
      "| Depth {} | Solved of {} fork puzzles | million nodes | s | Solved of {} others | million nodes | s |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      depth, puzzles[0].size(), puzzles[1].size());
  report("plain", {}, depth, puzzles);
  report("tried early", {.try_early = true}, depth, puzzles);
  report("not reduced", {.never_reduce = true}, depth, puzzles);
  report("at the horizon", {.at_horizon = true}, depth, puzzles);
  report("all three", {true, true, true}, depth, puzzles);
  report("plain, a ply deeper", {}, depth + 1, puzzles);
}

}  // namespace
}  // namespace forkscan

int main(int count, char** arguments) {
  try {
    forkscan::solve({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    forkscan::say(error.what());
    return 1;
  }
}
