// The calls of forkscan.h. They check their arguments, call the C++ API, and copy its results.
#include <algorithm>
#include <cstring>
#include <new>

#include "c_api/boards.hpp"
#include "c_api/layout.hpp"
#include "forkscan/batch.hpp"
#include "forkscan/engine.hpp"

namespace forkscan::c_api {
namespace {

// Enough to keep the lanes of the search busy, and few enough to stay in cache.
constexpr std::size_t rows_at_once = 512;

bool is_missing(const void* array, std::size_t size) noexcept { return array == nullptr && size != 0; }
bool is_level(int level) noexcept { return level >= FORKSCAN_LEVEL_WINNING && level <= FORKSCAN_LEVEL_ALL; }

// Every call that has a number to give back runs in here, so that the number is always set and no exception leaves.
template <class Call>
int guarded(std::size_t* number, Call call) noexcept {
  if (number == nullptr) return FORKSCAN_NULL_POINTER;
  *number = 0;
  try {
    return call();
  } catch (const std::bad_alloc&) {
    return FORKSCAN_NO_MEMORY;
  } catch (...) {
    return FORKSCAN_INTERNAL_ERROR;
  }
}

template <class From, class To>
void copy_bytes(std::span<From> values, To* out) noexcept {
  static_assert(sizeof(From) == sizeof(To));
  if (!values.empty()) std::memcpy(out, values.data(), values.size_bytes());
}

// Gives the caller as many of one position's results as fit.
template <class From, class To>
int hand_over(std::span<From> found, To* out, std::size_t room, std::size_t& count) noexcept {
  count = found.size();
  copy_bytes(found.first(std::min(count, room)), out);
  return count <= room ? FORKSCAN_OK : FORKSCAN_NO_ROOM;
}

// `read` makes a Board of `given`, and `find` lists its results in an array of the type Scratch.
template <class Scratch, class Given, class Read, class Find, class Out>
int find_for_one(const Given* given, Read read, Find find, Out* out, std::size_t room, std::size_t* count) noexcept {
  return guarded(count, [&]() -> int {
    if (given == nullptr || is_missing(out, room)) return FORKSCAN_NULL_POINTER;
    Board board;
    if (const int status = read(*given, board)) return status;
    Scratch scratch;
    return hand_over(find(board, scratch), out, room, *count);
  });
}

using TacticScratch = std::array<Tactic, max_tactics>;
using InputScratch = std::array<Input, max_fork_indices>;

// Evaluates the rows from `done` on, until one fails. `write` takes the results and the place in them of row `done`.
template <class Given, class Read, class Write>
int evaluate_rows(std::span<const Given> rows, Read read, const Request& request, std::size_t& done, Write write) {
  Batch batch;
  Results results;
  int flaw = FORKSCAN_OK;
  while (done < rows.size() && flaw == FORKSCAN_OK) {
    batch.clear();
    Board board;
    for (const Given& given : rows.subspan(done, std::min(rows_at_once, rows.size() - done))) {
      flaw = read(given, board);
      if (flaw != FORKSCAN_OK) break;
      batch.push_back(board);
    }
    evaluate(batch, request, results);
    for (std::size_t place = 0; place < batch.size(); ++place, ++done)
      if (const int status = write(results, place)) return status;
  }
  return flaw;
}

// Lays the results in `column` end to end, and beside them the payoffs if those are wanted.
template <class Value, class Out>
int list_for_batch(const forkscan_board* boards, std::size_t rows, const Request& request,
                   Ragged<Value> Results::* column, Out* out, std::uint8_t* payoffs, std::size_t room,
                   std::size_t* offsets, std::size_t& done) {
  if (is_missing(boards, rows) || is_missing(out, room) || offsets == nullptr) return FORKSCAN_NULL_POINTER;
  offsets[0] = 0;
  const auto append = [&](const Results& results, std::size_t place) {
    const std::span<const Value> found = (results.*column)[place];
    const std::size_t begin = offsets[done];
    if (found.size() > room - begin) return FORKSCAN_NO_ROOM;
    copy_bytes(found, out + begin);
    if (payoffs != nullptr) copy_bytes(results.payoffs[place], payoffs + begin);
    offsets[done + 1] = begin + found.size();
    return FORKSCAN_OK;
  };
  return evaluate_rows(std::span(boards, rows), accept_board, request, done, append);
}

void write_padded(std::span<const Input> inputs, std::size_t view, std::span<std::int32_t> row) noexcept {
  const std::size_t kept = std::min(inputs.size(), row.size());
  for (std::size_t at = 0; at < kept; ++at) row[at] = inputs[at][view];
  std::ranges::fill(row.subspan(kept), -1);
}

}  // namespace
}  // namespace forkscan::c_api

using namespace forkscan;
using namespace forkscan::c_api;

const char* forkscan_status_text(int status) {
  switch (status) {
    case FORKSCAN_OK: return "no error";
    case FORKSCAN_NULL_POINTER: return "a pointer is null";
    case FORKSCAN_BAD_LEVEL: return "the level is not WINNING, SAFE or ALL";
    case FORKSCAN_NO_ROOM: return "the results need more room";
    case FORKSCAN_NO_MEMORY: return "out of memory";
    case FORKSCAN_INTERNAL_ERROR: return "a fault in forkscan itself";
    case FORKSCAN_BAD_TURN: return "the turn is neither 0 nor 1";
    case FORKSCAN_BAD_SETS: return "a piece does not have exactly one colour and one type";
    case FORKSCAN_BAD_KINGS: return "not one king a side";
    case FORKSCAN_TOO_MANY_PIECES: return "more than 32 pieces";
    case FORKSCAN_PAWN_ON_END_RANK: return "a pawn stands on an end rank";
    case FORKSCAN_OPPONENT_IN_CHECK: return "the side that has just moved is in check";
    case FORKSCAN_BAD_CASTLING: return "the board does not support a castling right";
    case FORKSCAN_BAD_EN_PASSANT: return "no pawn has just passed the en-passant square, which is 64 for none";
    case FORKSCAN_BAD_PIECE_CODE: return "unknown piece code";
    case FORKSCAN_BAD_KING_SQUARES: return "the king squares disagree with the board";
    default: return "unknown status";
  }
}

int forkscan_check_board(const forkscan_board* board) {
  Board accepted;
  return board == nullptr ? FORKSCAN_NULL_POINTER : accept_board(*board, accepted);
}

int forkscan_find_tactics(const forkscan_board* board, int level, forkscan_tactic* out, size_t room, size_t* count) {
  if (!is_level(level)) return guarded(count, [] { return FORKSCAN_BAD_LEVEL; });
  const auto find = [level](const Board& trusted, TacticScratch& scratch) {
    return find_tactics(trusted, Level(level), scratch);
  };
  return find_for_one<TacticScratch>(board, trust_board, find, out, room, count);
}

int forkscan_find_winning_moves(const forkscan_board* board, forkscan_tactic* out, size_t room, size_t* count) {
  return find_for_one<TacticScratch>(board, trust_board, find_winning_moves, out, room, count);
}

int forkscan_find_fork_indices(const forkscan_board* board, forkscan_input* out, size_t room, size_t* count) {
  return find_for_one<InputScratch>(board, trust_board, find_fork_indices, out, room, count);
}

int forkscan_bullet_fork_indices(const void* record, forkscan_input* out, size_t room, size_t* count) {
  const auto* const given = static_cast<const BulletRecord*>(record);
  return find_for_one<InputScratch>(given, accept_record, find_fork_indices, out, room, count);
}

int forkscan_prove_tactics(const forkscan_board* board, int level, forkscan_tactic* out, uint8_t* payoffs, size_t room,
                           size_t* count) {
  return guarded(count, [&]() -> int {
    if (!is_level(level)) return FORKSCAN_BAD_LEVEL;
    if (board == nullptr || is_missing(out, room) || is_missing(payoffs, room)) return FORKSCAN_NULL_POINTER;
    const auto write = [&](const Results& results, std::size_t place) {
      hand_over(results.payoffs[place], payoffs, room, *count);
      return hand_over(results.tactics[place], out, room, *count);
    };
    std::size_t done = 0;
    return evaluate_rows(std::span(board, 1), accept_board, {.tactics = Level(level), .prove = true}, done, write);
  });
}

int forkscan_batch_tactics(const forkscan_board* boards, size_t rows, int level, forkscan_tactic* out, uint8_t* payoffs,
                           size_t room, size_t* offsets, size_t* done) {
  return guarded(done, [&]() -> int {
    if (!is_level(level)) return FORKSCAN_BAD_LEVEL;
    const Request request{.tactics = Level(level), .prove = payoffs != nullptr};
    return list_for_batch(boards, rows, request, &Results::tactics, out, payoffs, room, offsets, *done);
  });
}

int forkscan_batch_fork_indices(const forkscan_board* boards, size_t rows, forkscan_input* out, size_t room,
                                size_t* offsets, size_t* done) {
  return guarded(done, [&] {
    return list_for_batch(boards, rows, {.forks = true}, &Results::forks, out, nullptr, room, offsets, *done);
  });
}

int forkscan_bullet_batch(const void* records, size_t rows, int32_t* mover, int32_t* opponent, size_t width,
                          size_t* done) {
  return guarded(done, [&]() -> int {
    if (is_missing(records, rows) || is_missing(mover, rows * width) || is_missing(opponent, rows * width))
      return FORKSCAN_NULL_POINTER;
    const auto write = [&](const Results& results, std::size_t place) {
      const std::span<const Input> inputs = results.forks[place];
      write_padded(inputs, 0, {mover + *done * width, width});
      write_padded(inputs, 1, {opponent + *done * width, width});
      return inputs.size() <= width ? FORKSCAN_OK : FORKSCAN_NO_ROOM;
    };
    const std::span given(static_cast<const BulletRecord*>(records), rows);
    return evaluate_rows(given, accept_record, {.forks = true}, *done, write);
  });
}
