// Its allocator throws, which shows which calls take memory, and that no exception leaves them.
#include <forkscan/forkscan.h>

#include <cstdio>
#include <new>

namespace {

bool throws_bad_alloc = true;

[[noreturn]] void fail() {
  if (throws_bad_alloc) throw std::bad_alloc();
  throw std::exception();
}

}  // namespace

void* operator new(std::size_t /*size*/) { fail(); }
void* operator new(std::size_t /*size*/, std::align_val_t /*alignment*/) { fail(); }

int main() {
  // The two kings, on a1 and c1.
  const forkscan_board board{{1, 4}, {0, 0, 0, 0, 0, 5}, 0, FORKSCAN_NO_SQUARE, FORKSCAN_WHITE};
  uint8_t record[FORKSCAN_BULLET_RECORD_SIZE] = {5};
  record[8] = 0xD5;
  record[28] = 0x02 ^ 56;

  size_t count = 0, offsets[2];
  const auto show = [](int status) { std::puts(forkscan_status_text(status)); };
  show(forkscan_find_tactics(&board, FORKSCAN_LEVEL_ALL, nullptr, 0, &count));
  show(forkscan_find_winning_moves(&board, nullptr, 0, &count));
  show(forkscan_find_fork_indices(&board, nullptr, 0, &count));
  show(forkscan_bullet_fork_indices(record, nullptr, 0, &count));
  show(forkscan_prove_tactics(&board, FORKSCAN_LEVEL_ALL, nullptr, nullptr, 0, &count));
  show(forkscan_batch_tactics(&board, 1, FORKSCAN_LEVEL_ALL, nullptr, nullptr, 0, offsets, &count));
  show(forkscan_batch_fork_indices(&board, 1, nullptr, 0, offsets, &count));
  throws_bad_alloc = false;
  show(forkscan_bullet_batch(record, 1, nullptr, nullptr, 0, &count));
}
