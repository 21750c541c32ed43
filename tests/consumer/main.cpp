// Its allocator aborts, which shows that the engine API takes no memory.
#include <cstdio>
#include <cstdlib>
#include <forkscan/engine.hpp>

void* operator new(std::size_t /*size*/) { std::abort(); }
void operator delete(void* /*memory*/) noexcept {}
void operator delete(void* /*memory*/, std::size_t /*size*/) noexcept {}

int main() {
  using namespace forkscan;
  Board board;  // r3k3/8/8/3N4/8/8/8/4K3 w
  const auto put = [&](Color color, Piece piece, Square square) {
    board[color] |= Bitboard{1} << square;
    board[piece] |= Bitboard{1} << square;
  };
  put(Color::white, Piece::king, 4);
  put(Color::white, Piece::knight, 35);
  put(Color::black, Piece::king, 60);
  put(Color::black, Piece::rook, 56);

  std::array<Tactic, max_tactics> tactics;
  for (const Tactic& tactic : find_tactics(board, Level::winning, tactics))
    std::printf("%d to %d wins %d\n", tactic.origin, tactic.square, tactic.gain);
  std::array<Views<std::uint16_t>, max_fork_indices> indices;
  std::printf("%zu active inputs\n", find_fork_indices(board, indices).size());
}
