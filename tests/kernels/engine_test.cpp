#include "forkscan/engine.hpp"

#include <pthread.h>

#include <functional>

#include "dispatch.hpp"
#include "kernels/support.hpp"

namespace forkscan {
namespace {

using Tactics = std::array<Tactic, max_tactics>;
using Indices = std::array<Views<std::uint16_t>, max_fork_indices>;

std::vector<Tactic> movers_only(std::span<const Tactic> tactics, Color turn) {
  std::vector<Tactic> moves = as_vector(tactics);
  std::erase_if(moves, [turn](const Tactic& tactic) { return tactic.color != turn; });
  return moves;
}

TEST(Engine, GivesWhatABatchGives) {
  Tactics tactics;
  Indices indices;
  static_assert(noexcept(find_tactics({}, Level::all, tactics)) && noexcept(find_fork_indices({}, indices)));
  static_assert(noexcept(find_winning_moves({}, tactics)));
  for (const Level level : {Level::winning, Level::safe, Level::all}) {
    const Results results = evaluated(test_games(), {.tactics = level, .forks = true});
    for (std::size_t row = 0; row < test_games().size(); ++row) {
      const Board board = test_games()[row].board();
      ASSERT_EQ(as_vector(find_tactics(board, level, tactics)), as_vector(results.tactics[row]));
      ASSERT_EQ(as_vector(find_fork_indices(board, indices)), as_vector(results.forks[row]));
      if (level != Level::winning) continue;
      ASSERT_EQ(as_vector(find_winning_moves(board, tactics)), movers_only(results.tactics[row], board.turn));
    }
  }
  EXPECT_TRUE(find_tactics(test_games()[0].board(), Level::none, tactics).empty());
}

class LoneBoard : public testing::TestWithParam<Isa> {
 protected:
  static const internal::Kernels& kernels() { return internal::kernels_for(GetParam()); }

  static void expect_as_in_a_batch(std::span<const reference::Game> games) {
    Tactics tactics;
    Indices indices;
    for (const Level level : {Level::winning, Level::safe, Level::all}) {
      const Results results = evaluated(games, {.tactics = level, .forks = true});
      for (std::size_t row = 0; row < games.size(); ++row) {
        const Board board = games[row].board();
        EXPECT_EQ(as_vector(internal::find_tactics(kernels(), board, level, tactics)), as_vector(results.tactics[row]));
        if (level == Level::winning) {
          EXPECT_EQ(as_vector(internal::find_winning_moves(kernels(), board, tactics)),
                    movers_only(results.tactics[row], board.turn));
          EXPECT_EQ(as_vector(internal::find_fork_indices(kernels(), board, indices)), as_vector(results.forks[row]));
        }
        ASSERT_FALSE(HasFailure()) << games[row].fen();
      }
    }
  }
};

TEST_P(LoneBoard, IsAsInABatchInRandomGames) {
  static const std::vector<reference::Game> more = reference::random_games(10 * test_games().size(), 2);
  expect_as_in_a_batch(test_games());
  expect_as_in_a_batch(more);
}

TEST_P(LoneBoard, IsAsInABatchAtTheExtremes) {
  std::vector<reference::Game> games;
  for (const std::string board : {
           "k7/8/8/8/8/8/8/7K",                                     // No candidate.
           "knQ2q1Q/ppq4q/Q3Q2Q/2q2q2/q2Q3Q/1Q3q2/q3Q1PP/2Q1q1NK",  // Hundreds of them.
           "1n1r1b1q/PPPPPPPP/8/k7/7K/8/pppppppp/Q1B1R1N1",         // Every kind of promotion.
           "k7/2nNnNn1/1nnNnNn1/1nNnNnN1/1NnNnNn1/1nNnN3/8/7K",     // Every jump.
       })
    for (const char* turn : {" w - -", " b - -"}) games.push_back(reference::from_fen(board + turn));
  for (const char* fen :
       {"4k3/8/8/8/8/8/1r6/R3K2R w KQ -", "3k4/8/8/8/8/8/3r4/R3K2R w KQ -", "r3k2r/5R2/8/8/8/8/8/5K2 b kq -",
        "7k/3n1n2/8/3PpP2/8/8/8/K7 w - e6", "k7/8/8/8/3pPp2/8/3N1N2/7K b - e3", "7k/3n1n2/8/K2Pp2r/8/8/8/8 w - e6"})
    games.push_back(reference::from_fen(fen));
  expect_as_in_a_batch(games);
}

// Runs `work` on a stack that has been painted. The lowest byte without paint shows how deep it went.
std::ptrdiff_t stack_taken_by(std::function<void()> work) {
  constexpr char paint = 0x5A;
  static const char* top = nullptr;
  const auto run = [](void* function) -> void* {
    top = static_cast<const char*>(__builtin_frame_address(0));
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  std::vector<char> stack(1 << 20, paint);
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  if (pthread_attr_setstack(&attributes, stack.data(), stack.size()) != 0 ||
      pthread_create(&thread, &attributes, run, &work) != 0)
    throw std::runtime_error("cannot start a thread on a stack of its own");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return top - &*std::ranges::find_if(stack, [](char byte) { return byte != paint; });
}

TEST_P(LoneBoard, TakesUnder48KilobytesOfStack) {
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
  GTEST_SKIP() << "this build has larger frames";
#endif
  Tactics tactics;
  Indices indices;
  const internal::Kernels& chosen = kernels();
  // En passant takes the deepest calls, and each colour has its own code.
  for (const char* fen : {"r3k3/8/8/3NPp2/8/8/8/4K2R w K f6", "4k2r/8/8/8/3npP2/8/8/R3K3 b k f3"}) {
    const Board board = reference::from_fen(fen).board();
    const std::ptrdiff_t taken = stack_taken_by([&] {
      EXPECT_FALSE(internal::find_tactics(chosen, board, Level::all, tactics).empty());
      EXPECT_FALSE(internal::find_winning_moves(chosen, board, tactics).empty());
      EXPECT_FALSE(internal::find_fork_indices(chosen, board, indices).empty());
    });
    RecordProperty("bytes", static_cast<int>(taken));
    EXPECT_LT(taken, 48'000);
  }
}

INSTANTIATE_TEST_SUITE_P(Engine, LoneBoard, testing::ValuesIn(supported_isas().begin(), supported_isas().end()),
                         [](const auto& isa) { return std::string(name(isa.param)); });

}  // namespace
}  // namespace forkscan
