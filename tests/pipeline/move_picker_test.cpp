#include "move_picker.hpp"

#include "forkscan/engine.hpp"
#include "pipeline/support.hpp"
#include "reference/rules.hpp"

namespace forkscan {
namespace {

std::vector<std::uint16_t> picked_moves(const Position& position, Move first, Quiets quiets) {
  static const History history{};
  MovePicker picker(position, first, quiets, history);
  std::vector<std::uint16_t> moves;
  while (const Move move = picker.next()) moves.push_back(move.bits);
  return moves;
}

TEST(Moves, TheExampleEnginePicksEachLegalOneOnceAndInItsTurn) {
  std::array<Tactic, max_tactics> room;
  Move foreign;  // As a transposition table may hold: another position's move.
  for (const reference::Game& game : reference::random_games(1000, 3)) {
    SCOPED_TRACE(game.fen());
    const Position position = parse_fen(game.fen());
    const auto winning = find_winning_moves(position, room);
    std::vector<std::uint16_t> legal, captures, tactical;
    for (const Move move : legal_moves(position)) {
      const bool wins = std::ranges::any_of(winning, [&](const Tactic& it) { return describes(it, position, move); });
      legal.push_back(move.bits);
      if (!is_quiet(position, move)) captures.push_back(move.bits);
      if (!is_quiet(position, move) || wins) tactical.push_back(move.bits);
    }
    ASSERT_TRUE(std::ranges::is_permutation(picked_moves(position, foreign, Quiets::all), legal));
    ASSERT_TRUE(std::ranges::is_permutation(picked_moves(position, {}, Quiets::none), captures));
    ASSERT_TRUE(std::ranges::is_permutation(picked_moves(position, {}, Quiets::double_attacks), tactical));
    const auto ordered = picked_moves(position, {}, Quiets::double_attacks_first);
    ASSERT_TRUE(std::ranges::is_permutation(ordered, legal));
    ASSERT_TRUE(std::ranges::is_permutation(std::span(ordered).first(tactical.size()), tactical));
    if (legal.empty()) continue;
    foreign.bits = legal.back();
    const auto led = picked_moves(position, foreign, Quiets::all);
    ASSERT_TRUE(led.front() == foreign.bits && std::ranges::is_permutation(led, legal));
  }
}

}  // namespace
}  // namespace forkscan
