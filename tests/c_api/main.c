// Uses the installed library as an engine would. It is both C99 and C++17.
#include <forkscan/forkscan.h>
#include <stdio.h>
#include <stdlib.h>

static void put(forkscan_board* board, int color, int piece, int square) {
  board->by_color[color] |= (uint64_t)1 << square;
  board->by_piece[piece] |= (uint64_t)1 << square;
}

static void must(int status) {
  if (status == FORKSCAN_OK) return;
  fprintf(stderr, "%s\n", forkscan_status_text(status));
  exit(1);
}

int main(void) {
  forkscan_board board = {{0}, {0}, 0, FORKSCAN_NO_SQUARE, FORKSCAN_WHITE};  // r3k3/8/8/3N4/8/8/8/4K3 w
  put(&board, FORKSCAN_WHITE, FORKSCAN_KING, 4);
  put(&board, FORKSCAN_WHITE, FORKSCAN_KNIGHT, 35);
  put(&board, FORKSCAN_BLACK, FORKSCAN_KING, 60);
  put(&board, FORKSCAN_BLACK, FORKSCAN_ROOK, 56);
  must(forkscan_check_board(&board));

  forkscan_tactic tactics[FORKSCAN_MAX_TACTICS];
  size_t count;
  must(forkscan_find_winning_moves(&board, tactics, FORKSCAN_MAX_TACTICS, &count));
  for (size_t at = 0; at < count; ++at)
    printf("%d to %d gains %d\n", tactics[at].origin, tactics[at].square, tactics[at].gain);

  forkscan_input inputs[FORKSCAN_MAX_FORK_INDICES];
  must(forkscan_find_fork_indices(&board, inputs, FORKSCAN_MAX_FORK_INDICES, &count));
  for (size_t at = 0; at < count; ++at) printf("input %d %d\n", inputs[at].view[0], inputs[at].view[1]);

  forkscan_board boards[2] = {board, board};
  put(&boards[1], FORKSCAN_WHITE, FORKSCAN_PAWN, 0);
  uint8_t payoffs[FORKSCAN_MAX_TACTICS];
  size_t offsets[3], done;
  const int status =
      forkscan_batch_tactics(boards, 2, FORKSCAN_LEVEL_WINNING, tactics, payoffs, FORKSCAN_MAX_TACTICS, offsets, &done);
  for (size_t at = 0; at < offsets[done]; ++at)
    printf("payoff %d%s\n", payoffs[at], tactics[at].flags & FORKSCAN_FLAG_PROVEN ? ", proven" : "");
  printf("row %zu: %s\n", done, forkscan_status_text(status));
  return 0;
}
