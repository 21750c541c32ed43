// Runs one kernel once, so that an emulator can count its instructions: see neon.py. It needs the kernels alone.
//
//   one_pass ISA KERNEL < BOARDS
//
// A board is twelve bitboards as in /positions/pieces, its castling rooks, its en-passant square and its turn, each in
// eight bytes. The kernel `nothing` only reads them.
#include <algorithm>
#include <iostream>
#include <map>

#include "forkscan/batch.hpp"

namespace forkscan {
namespace {

struct StoredBoard {
  std::array<Bitboard, 12> pieces;
  std::uint64_t castling, en_passant, turn;
};

Batch read_boards() {
  Batch batch;
  for (StoredBoard stored{}; std::cin.read(reinterpret_cast<char*>(&stored), sizeof stored);) {
    Board board{.castling = stored.castling, .en_passant = Square(stored.en_passant), .turn = Color(stored.turn)};
    for (std::size_t set = 0; set < stored.pieces.size(); ++set) {
      board.by_color[set / 6] |= stored.pieces[set];
      board.by_piece[set % 6] |= stored.pieces[set];
    }
    batch.push_back(board);
  }
  return batch;
}

int run(std::string_view isa_name, std::string_view kernel) {
  std::map<std::string_view, Request> requests{{"nothing", {}},
                                               {"planes", {.planes = true}},
                                               {"tactics_all", {.tactics = Level::all}},
                                               {"tactics_safe", {.tactics = Level::safe}},
                                               {"forks", {.tactics = Level::winning, .forks = true}},
                                               {"prove_winning", {.tactics = Level::winning, .prove = true}}};
  const auto isa = std::ranges::find(supported_isas(), isa_name, [](Isa known) { return name(known); });
  if (isa == supported_isas().end() || !requests.contains(kernel)) return 2;
  requests[kernel].isa = *isa;
  Results results;
  evaluate(read_boards(), requests[kernel], results);
  return 0;
}

}  // namespace
}  // namespace forkscan

int main(int count, char** arguments) {
  try {
    const int status = count == 3 ? forkscan::run(arguments[1], arguments[2]) : 2;
    if (status != 0) std::cerr << "usage: one_pass ISA KERNEL < BOARDS\n";
    return status;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
