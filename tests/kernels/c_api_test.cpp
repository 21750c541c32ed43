#include <bit>
#include <set>

#include "forkscan/engine.hpp"
#include "forkscan/forkscan.h"
#include "kernels/support.hpp"

namespace forkscan::c_api_test {
namespace {

using reference::Game;
using Input = Views<std::uint16_t>;
using Record = std::array<std::uint8_t, FORKSCAN_BULLET_RECORD_SIZE>;

// White has two knight forks.
constexpr const char* two_forks = "r3k3/8/8/1N1N4/8/8/8/4K3 w - -";

forkscan_board c_board(const Game& game) { return std::bit_cast<forkscan_board>(game.board()); }
forkscan_board c_board(const std::string& fen) { return c_board(reference::from_fen(fen)); }

std::vector<forkscan_board> c_boards(std::span<const Game> games) {
  std::vector<forkscan_board> boards;
  for (const Game& game : games) boards.push_back(c_board(game));
  return boards;
}

template <class Cpp, class C>
std::vector<Cpp> first_as(const std::vector<C>& values, std::size_t count) {
  std::vector<Cpp> list;
  for (std::size_t at = 0; at < count; ++at) list.push_back(std::bit_cast<Cpp>(values.at(at)));
  return list;
}

template <class T>
std::vector<std::size_t> offsets_of(const Ragged<T>& rows) {
  return {rows.offsets.begin(), rows.offsets.end()};
}

Record record_of(const Game& game) {
  Record record{};
  const int flip = 56 * game.turn;
  for (int seen = 0, nibble = 16; seen < 64; ++seen) {
    const int square = seen ^ flip;
    if (game.color(square) == reference::nobody) continue;
    const bool opponents = game.color(square) != game.turn;
    const std::size_t code = std::string_view("pnbrqk").find(game.type(square)) + (opponents ? 8 : 0);
    record[seen / 8] |= 1 << seen % 8;
    record.at(nibble / 2) |= code << 4 * (nibble % 2);
    ++nibble;
    if (game.type(square) == 'k') record[opponents ? 28 : 27] = opponents ? seen ^ 56 : seen;
  }
  return record;
}

// The inputs of a game without its rights, with the mover's view first.
std::vector<Input> movers_inputs(Game game) {
  game.castling_rooks.clear();
  game.en_passant = -1;
  std::array<Input, max_fork_indices> room;
  std::vector<Input> inputs = as_vector(find_fork_indices(game.board(), room));
  for (Input& input : inputs) input = {input[game.turn], input[1 - game.turn]};
  std::ranges::sort(inputs);
  return inputs;
}

TEST(CApi, OnePositionGivesWhatCppGives) {
  std::vector<forkscan_tactic> tactics(FORKSCAN_MAX_TACTICS);
  std::vector<forkscan_input> inputs(FORKSCAN_MAX_FORK_INDICES);
  std::array<Tactic, max_tactics> cpp_tactics;
  std::array<Input, max_fork_indices> cpp_inputs;
  std::size_t count = 0;
  for (const Game& game : test_games()) {
    SCOPED_TRACE(game.fen());
    const forkscan_board board = c_board(game);
    ASSERT_EQ(forkscan_check_board(&board), FORKSCAN_OK);
    for (const int level : {FORKSCAN_LEVEL_WINNING, FORKSCAN_LEVEL_SAFE, FORKSCAN_LEVEL_ALL}) {
      ASSERT_EQ(forkscan_find_tactics(&board, level, tactics.data(), tactics.size(), &count), FORKSCAN_OK);
      ASSERT_EQ(first_as<Tactic>(tactics, count), as_vector(find_tactics(game.board(), Level(level), cpp_tactics)));
    }
    ASSERT_EQ(forkscan_find_winning_moves(&board, tactics.data(), tactics.size(), &count), FORKSCAN_OK);
    ASSERT_EQ(first_as<Tactic>(tactics, count), as_vector(find_winning_moves(game.board(), cpp_tactics)));
    ASSERT_EQ(forkscan_find_fork_indices(&board, inputs.data(), inputs.size(), &count), FORKSCAN_OK);
    ASSERT_EQ(first_as<Input>(inputs, count), as_vector(find_fork_indices(game.board(), cpp_inputs)));
  }
}

TEST(CApi, BatchesGiveWhatCppGives) {
  const std::vector<forkscan_board> boards = c_boards(test_games());
  const Results expected = evaluated(test_games(), {.tactics = Level::all, .forks = true});
  std::vector<forkscan_tactic> tactics(expected.tactics.values.size());
  std::vector<forkscan_input> inputs(expected.forks.values.size());
  std::vector<std::size_t> offsets(boards.size() + 1, 1);
  std::size_t done = 0;

  ASSERT_EQ(forkscan_batch_tactics(boards.data(), boards.size(), FORKSCAN_LEVEL_ALL, tactics.data(), nullptr,
                                   tactics.size(), offsets.data(), &done),
            FORKSCAN_OK);
  EXPECT_EQ(done, boards.size());
  EXPECT_EQ(offsets, offsets_of(expected.tactics));
  EXPECT_EQ(first_as<Tactic>(tactics, tactics.size()), expected.tactics.values);

  ASSERT_EQ(
      forkscan_batch_fork_indices(boards.data(), boards.size(), inputs.data(), inputs.size(), offsets.data(), &done),
      FORKSCAN_OK);
  EXPECT_EQ(done, boards.size());
  EXPECT_EQ(offsets, offsets_of(expected.forks));
  EXPECT_EQ(first_as<Input>(inputs, inputs.size()), expected.forks.values);
}

TEST(CApi, PayoffsAreThoseOfCpp) {
  const std::span games = std::span(test_games()).first(test_games().size() / 6);
  const std::vector<forkscan_board> boards = c_boards(games);
  const Results expected = evaluated(games, {.tactics = Level::winning, .prove = true});
  ASSERT_TRUE(std::ranges::any_of(expected.tactics.values, [](Tactic tactic) { return tactic.has(flag::proven); }));
  const std::size_t room = expected.tactics.values.size();
  std::vector<forkscan_tactic> tactics(room);
  std::vector<std::uint8_t> payoffs(room);
  std::vector<std::size_t> offsets(boards.size() + 1);
  std::size_t count = 0;
  ASSERT_EQ(forkscan_batch_tactics(boards.data(), boards.size(), FORKSCAN_LEVEL_WINNING, tactics.data(), payoffs.data(),
                                   room, offsets.data(), &count),
            FORKSCAN_OK);
  EXPECT_EQ(first_as<Tactic>(tactics, room), expected.tactics.values);
  EXPECT_EQ(payoffs, expected.payoffs.values);

  for (std::size_t row = 0; row < boards.size(); row += 5) {
    ASSERT_EQ(
        forkscan_prove_tactics(&boards[row], FORKSCAN_LEVEL_WINNING, tactics.data(), payoffs.data(), room, &count),
        FORKSCAN_OK);
    ASSERT_EQ(first_as<Tactic>(tactics, count), as_vector(expected.tactics[row]));
    ASSERT_EQ(first_as<std::uint8_t>(payoffs, count), as_vector(expected.payoffs[row]));
  }
}

TEST(CApi, BulletRecordsGiveTheMoversViewFirst) {
  constexpr std::size_t width = 256;
  const std::size_t rows = test_games().size();
  std::vector<std::uint8_t> bytes(1);  // The records begin at an odd address.
  for (const Game& game : test_games()) bytes.append_range(record_of(game));
  std::vector<std::int32_t> mover(rows * width), opponent(rows * width);
  std::size_t count = 0;
  ASSERT_EQ(forkscan_bullet_batch(&bytes[1], rows, mover.data(), opponent.data(), width, &count), FORKSCAN_OK);
  EXPECT_EQ(count, rows);

  std::vector<forkscan_input> inputs(width);
  std::set<int> turns;
  for (std::size_t row = 0; row < rows; ++row) {
    SCOPED_TRACE(test_games()[row].fen());
    turns.insert(test_games()[row].turn);
    const std::vector<Input> expected = movers_inputs(test_games()[row]);
    ASSERT_EQ(forkscan_bullet_fork_indices(&bytes[1 + sizeof(Record) * row], inputs.data(), width, &count),
              FORKSCAN_OK);
    ASSERT_EQ(first_as<Input>(inputs, count), expected);
    for (std::size_t at = 0; at < width; ++at) {
      ASSERT_EQ(mover[row * width + at], at < count ? expected[at][0] : -1);
      ASSERT_EQ(opponent[row * width + at], at < count ? expected[at][1] : -1);
    }
  }
  EXPECT_EQ(turns.size(), 2);
}

// The flawed row lies beyond the first few hundred, which are evaluated together.
constexpr std::size_t flawed_row = 600;

void expect_refusal(const forkscan_board& board, int status) {
  std::vector<forkscan_board> boards(flawed_row + 2, c_board(two_forks));
  boards[flawed_row] = board;
  std::vector<forkscan_tactic> tactics(2 * boards.size());
  std::vector<forkscan_input> inputs(16 * boards.size());
  std::vector<std::size_t> offsets(boards.size() + 1);
  std::size_t done = 0;
  EXPECT_EQ(forkscan_check_board(&board), status);
  EXPECT_EQ(forkscan_prove_tactics(&board, FORKSCAN_LEVEL_ALL, nullptr, nullptr, 0, &done), status);
  EXPECT_EQ(forkscan_batch_tactics(boards.data(), boards.size(), FORKSCAN_LEVEL_WINNING, tactics.data(), nullptr,
                                   tactics.size(), offsets.data(), &done),
            status);
  EXPECT_EQ(done, flawed_row);
  EXPECT_EQ(offsets[flawed_row], 2 * flawed_row);
  EXPECT_EQ(
      forkscan_batch_fork_indices(boards.data(), boards.size(), inputs.data(), inputs.size(), offsets.data(), &done),
      status);
  EXPECT_EQ(done, flawed_row);
}

void expect_refusal(const Record& record, int status) {
  constexpr std::size_t width = 16;
  std::vector<Record> records(flawed_row + 2, record_of(reference::from_fen(two_forks)));
  records[flawed_row] = record;
  std::vector<std::int32_t> mover(width * records.size()), opponent(mover.size());
  std::size_t done = 1;
  EXPECT_EQ(forkscan_bullet_fork_indices(&record, nullptr, 0, &done), status);
  EXPECT_EQ(done, 0);
  EXPECT_EQ(forkscan_bullet_batch(records.data(), records.size(), mover.data(), opponent.data(), width, &done), status);
  EXPECT_EQ(done, flawed_row);
  EXPECT_EQ(mover[width * flawed_row - 1], -1);
}

TEST(CApi, RefusesFlawedPlacementsInBoardsAndRecords) {
  for (const auto& [fen, status] : std::initializer_list<std::pair<const char*, int>>{
           {"8/8/8/8/8/8/8/8 w - -", FORKSCAN_BAD_KINGS},
           {"8/8/8/8/8/8/8/4K3 w - -", FORKSCAN_BAD_KINGS},
           {"4k3/8/8/8/8/8/8/K3K3 w - -", FORKSCAN_BAD_KINGS},
           {"rnbqkbnr/pppppppp/8/8/8/7P/PPPPPPPP/RNBQKBNR w - -", FORKSCAN_TOO_MANY_PIECES},
           {"P3k3/8/8/8/8/8/8/4K3 w - -", FORKSCAN_PAWN_ON_END_RANK},
           {"4k3/8/8/8/8/8/8/P3K3 w - -", FORKSCAN_PAWN_ON_END_RANK},
           {"4k3/3P4/8/8/8/8/8/4K3 w - -", FORKSCAN_OPPONENT_IN_CHECK},
           {"4k3/8/8/8/8/8/3p4/4K3 b - -", FORKSCAN_OPPONENT_IN_CHECK},
           {"8/8/8/8/8/8/4k3/4K3 w - -", FORKSCAN_OPPONENT_IN_CHECK}}) {
    SCOPED_TRACE(fen);
    expect_refusal(c_board(fen), status);
    expect_refusal(record_of(reference::from_fen(fen)), status);
  }
}

TEST(CApi, SeesEveryCheckThatTheReferenceSees) {
  for (const Game& game : test_games()) {
    const forkscan_board passed = c_board(game.passed());
    ASSERT_EQ(forkscan_check_board(&passed), game.in_check(game.turn) ? FORKSCAN_OPPONENT_IN_CHECK : FORKSCAN_OK)
        << game.fen();
  }
}

TEST(CApi, RefusesRightsThatTheBoardDoesNotSupport) {
  for (const char* const fen : {"4k3/8/8/8/8/8/8/4K3 w K -", "4k3/8/8/8/8/8/4K3/7R w K -", "4k3/8/8/8/8/8/8/4K2N w K -",
                                "4k3/8/8/8/8/8/8/4K1RR w GH -", "4k3/8/8/8/8/8/8/4K2r w K -"}) {
    SCOPED_TRACE(fen);
    expect_refusal(c_board(fen), FORKSCAN_BAD_CASTLING);
  }
  for (const char* const fen :
       {"4k3/8/8/4P3/8/8/8/4K3 w - d6", "4k3/8/8/3pP3/8/8/8/4K3 b - d6", "4k3/3n4/8/3pP3/8/8/8/4K3 w - d6",
        "4k3/8/3n4/3pP3/8/8/8/4K3 w - d6", "4k3/8/8/8/3pP3/8/8/4K3 w - d5", "4k3/8/8/8/8/8/8/4K3 w - a1"}) {
    SCOPED_TRACE(fen);
    expect_refusal(c_board(fen), FORKSCAN_BAD_EN_PASSANT);
  }
}

TEST(CApi, RefusesSetsThatDisagree) {
  constexpr Bitboard on_d5 = Bitboard{1} << 35;
  std::vector<forkscan_board> boards(4, c_board(two_forks));
  boards[0].by_color[FORKSCAN_BLACK] ^= on_d5;
  boards[1].by_color[FORKSCAN_WHITE] ^= on_d5;
  boards[2].by_piece[FORKSCAN_QUEEN] ^= on_d5;
  boards[3].by_piece[FORKSCAN_KNIGHT] ^= on_d5;
  for (const forkscan_board& board : boards) expect_refusal(board, FORKSCAN_BAD_SETS);
}

TEST(CApi, EvenTheTrustingCallsCheckRanges) {
  forkscan_board bad_turn = c_board(two_forks), bad_square = bad_turn;
  bad_turn.turn = 2;
  bad_square.en_passant = 65;
  for (const auto& [board, status] : {std::pair(bad_turn, FORKSCAN_BAD_TURN), {bad_square, FORKSCAN_BAD_EN_PASSANT}}) {
    std::size_t count = 0;
    expect_refusal(board, status);
    EXPECT_EQ(forkscan_find_tactics(&board, FORKSCAN_LEVEL_ALL, nullptr, 0, &count), status);
    EXPECT_EQ(forkscan_find_winning_moves(&board, nullptr, 0, &count), status);
    EXPECT_EQ(forkscan_find_fork_indices(&board, nullptr, 0, &count), status);
  }
}

TEST(CApi, RefusesDamagedRecords) {
  const auto with_byte = [](std::size_t at, std::uint8_t value) {
    Record record = record_of(reference::from_fen(two_forks));
    record[at] = value;
    return record;
  };
  expect_refusal(with_byte(9, 0x06), FORKSCAN_BAD_PIECE_CODE);
  expect_refusal(with_byte(9, 0xF1), FORKSCAN_BAD_PIECE_CODE);
  expect_refusal(with_byte(27, 5), FORKSCAN_BAD_KING_SQUARES);
  expect_refusal(with_byte(28, 60), FORKSCAN_BAD_KING_SQUARES);
}

TEST(CApi, ReportsTooLittleRoomAndWritesNoFurther) {
  const Game game = reference::from_fen(two_forks);
  const std::vector<forkscan_board> boards(2, c_board(game));
  std::array<forkscan_tactic, 4> tactics{};
  std::array<std::uint8_t, 2> payoffs{};
  std::size_t count = 0;
  EXPECT_EQ(forkscan_find_winning_moves(boards.data(), nullptr, 0, &count), FORKSCAN_NO_ROOM);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(forkscan_find_winning_moves(boards.data(), tactics.data(), 1, &count), FORKSCAN_NO_ROOM);
  EXPECT_EQ(tactics[0].square, 50);
  EXPECT_EQ(forkscan_prove_tactics(boards.data(), FORKSCAN_LEVEL_WINNING, tactics.data(), payoffs.data(), 1, &count),
            FORKSCAN_NO_ROOM);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(payoffs, (std::array<std::uint8_t, 2>{5, 0}));
  EXPECT_EQ(tactics[1].square, 0);

  std::array<std::size_t, 3> offsets{};
  EXPECT_EQ(forkscan_batch_tactics(boards.data(), 2, FORKSCAN_LEVEL_WINNING, tactics.data(), nullptr, 3, offsets.data(),
                                   &count),
            FORKSCAN_NO_ROOM);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(offsets[1], 2);
  EXPECT_EQ(tactics[3].square, 0);
}

TEST(CApi, ALongBulletRowIsCutFromTheEndAndReported) {
  const Game game = reference::from_fen(two_forks);
  const std::vector<Input> inputs = movers_inputs(game);
  const std::array records{record_of(reference::from_fen("4k3/8/8/8/8/8/8/4K3 w - -")), record_of(game),
                           record_of(game)};
  std::vector<std::int32_t> mover(3 * inputs.size()), opponent(mover.size());
  std::size_t done = 0;
  EXPECT_EQ(forkscan_bullet_batch(records.data(), 3, mover.data(), opponent.data(), 2, &done), FORKSCAN_NO_ROOM);
  EXPECT_EQ(done, 1);
  EXPECT_EQ(first_as<std::int32_t>(mover, 5), (std::vector<std::int32_t>{-1, -1, inputs[0][0], inputs[1][0], 0}));
  EXPECT_EQ(first_as<std::int32_t>(opponent, 5), (std::vector<std::int32_t>{-1, -1, inputs[0][1], inputs[1][1], 0}));
  EXPECT_EQ(forkscan_bullet_batch(records.data(), 3, mover.data(), opponent.data(), inputs.size(), &done), FORKSCAN_OK);
}

TEST(CApi, ChecksLevelsAndPointers) {
  const forkscan_board board = c_board(two_forks);
  const Record record = record_of(reference::from_fen(two_forks));
  forkscan_tactic tactic{};
  std::int32_t index = 0;
  std::size_t count = 0, offsets[2];
  for (const int level : {-1, 0, 4, 256 + FORKSCAN_LEVEL_ALL}) {
    EXPECT_EQ(forkscan_find_tactics(&board, level, &tactic, 1, &count), FORKSCAN_BAD_LEVEL);
    EXPECT_EQ(forkscan_prove_tactics(&board, level, nullptr, nullptr, 0, &count), FORKSCAN_BAD_LEVEL);
    EXPECT_EQ(forkscan_batch_tactics(&board, 1, level, &tactic, nullptr, 1, offsets, &count), FORKSCAN_BAD_LEVEL);
  }
  for (const int status : {forkscan_check_board(nullptr), forkscan_find_winning_moves(nullptr, &tactic, 1, &count),
                           forkscan_find_winning_moves(&board, nullptr, 1, &count),
                           forkscan_find_winning_moves(&board, &tactic, 1, nullptr),
                           forkscan_prove_tactics(nullptr, FORKSCAN_LEVEL_ALL, nullptr, nullptr, 0, &count),
                           forkscan_prove_tactics(&board, FORKSCAN_LEVEL_ALL, &tactic, nullptr, 1, &count),
                           forkscan_bullet_fork_indices(nullptr, nullptr, 0, &count),
                           forkscan_batch_fork_indices(nullptr, 1, nullptr, 0, offsets, &count),
                           forkscan_batch_fork_indices(&board, 1, nullptr, 1, offsets, &count),
                           forkscan_batch_fork_indices(&board, 1, nullptr, 0, nullptr, &count),
                           forkscan_bullet_batch(nullptr, 1, &index, &index, 1, &count),
                           forkscan_bullet_batch(&record, 1, nullptr, &index, 1, &count),
                           forkscan_bullet_batch(&record, 1, &index, nullptr, 1, &count)})
    EXPECT_EQ(status, FORKSCAN_NULL_POINTER);
  EXPECT_EQ(forkscan_batch_fork_indices(nullptr, 0, nullptr, 0, offsets, &count), FORKSCAN_OK);
  EXPECT_EQ(forkscan_bullet_batch(nullptr, 0, nullptr, nullptr, 128, &count), FORKSCAN_OK);
}

TEST(CApi, EachStatusHasItsOwnText) {
  std::set<std::string> texts{forkscan_status_text(-1)};
  for (int status = FORKSCAN_OK; status <= FORKSCAN_BAD_KING_SQUARES; ++status) {
    const bool is_status = status <= FORKSCAN_INTERNAL_ERROR || status >= FORKSCAN_BAD_TURN;
    EXPECT_EQ(texts.insert(forkscan_status_text(status)).second, is_status) << status;
  }
}

}  // namespace
}  // namespace forkscan::c_api_test
