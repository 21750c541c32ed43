// Laws that follow from the definitions, checked without the reference's features.
#include "kernels/support.hpp"

namespace forkscan {
namespace {

using reference::Game;

reference::Squares squares_in(Bitboard set) {
  reference::Squares squares;
  for (int square = 0; square < 64; ++square)
    if ((set >> square & 1) != 0) squares.push_back(square);
  return squares;
}

// Moves each square s to s ^ mask: 56 flips the ranks, and 7 mirrors the files.
Bitboard reflected(Bitboard set, int mask) {
  reference::Squares squares = squares_in(set);
  for (int& square : squares) square ^= mask;
  return reference::bits(squares);
}

Game reflected(const Game& game, int mask, bool swap_colors) {
  Game image{.turn = swap_colors ? 1 - game.turn : game.turn,
             .en_passant = game.en_passant < 0 ? -1 : game.en_passant ^ mask};
  for (int square = 0; square < 64; ++square)
    if (game.color(square) != reference::nobody)
      image.letters[square ^ mask] = static_cast<char>(game.letters[square] ^ (swap_colors ? ' ' : 0));
  for (const int rook : game.castling_rooks) image.castling_rooks.push_back(rook ^ mask);
  return image;
}

void expect_symmetry(const std::vector<Game>& games, int mask, bool swap_colors) {
  std::vector<Game> images;
  for (const Game& game : games) images.push_back(reflected(game, mask, swap_colors));
  const Results straight = evaluated(games), turned = evaluated(images);
  for (std::size_t row = 0; row < games.size(); ++row) {
    for (const Color color : {Color::white, Color::black}) {
      reference::Planes planes = planes_of(straight, row, color);
      for (Bitboard& plane : planes) plane = reflected(plane, mask);
      ASSERT_EQ(planes_of(turned, row, swap_colors ? !color : color), planes) << games[row].fen();
    }
    std::vector<Tactic> tactics;
    for (const Tactic& one : straight.tactics[row])
      tactics.push_back({swap_colors ? !one.color : one.color, Square(one.origin ^ mask), Square(one.square ^ mask),
                         one.piece, one.flags, one.gain, reflected(one.targets, mask)});
    ASSERT_EQ(sorted(turned.tactics[row]), sorted(tactics)) << games[row].fen();
  }
}

// Calls `check` with each tactic that `applies`, and the games before and after it.
template <class Applies, class Check>
void for_tactics(Applies applies, Check check) {
  const Results results = evaluated(test_games());
  std::size_t checked = 0;
  for (std::size_t row = 0; row < test_games().size(); ++row) {
    for (const Tactic& tactic : results.tactics[row]) {
      const Game& game = test_games()[row];
      const Game before = static_cast<int>(tactic.color) == game.turn ? game : game.passed();
      if (!applies(tactic, before)) continue;
      SCOPED_TRACE(before.fen());
      check(tactic, before);
      ++checked;
    }
  }
  EXPECT_GT(checked, 0U);
}

Game played(const Game& before, const Tactic& tactic) {
  for (const reference::Move move : before.legal_moves())
    if (move.from == tactic.origin && before.landing(move) == tactic.square &&
        before.after(move).type(tactic.square) == "pnbrqk"[static_cast<int>(tactic.piece)])
      return before.after(move);
  throw std::logic_error("the tactic is no legal move");
}

bool share_a_line(int one, int other, Piece slider) {
  const int files = std::abs(one % 8 - other % 8), ranks = std::abs(one / 8 - other / 8);
  return (slider != Piece::rook && files == ranks) || (slider != Piece::bishop && files * ranks == 0);
}

TEST(Laws, SwappingColorsAndFlippingRanksSwapsTheOutputs) { expect_symmetry(test_games(), 56, true); }

TEST(Laws, MirroringFilesMirrorsTheOutputsWithoutCastling) {
  std::vector<Game> games = test_games();
  for (Game& game : games) game.castling_rooks.clear();
  expect_symmetry(games, 7, false);
}

TEST(Laws, AKnightsTargetsAreTwoJumpsFromItsOrigin) {
  for_tactics([](const Tactic& tactic,
                 const Game& before) { return before.type(tactic.origin) == 'n' && !tactic.has(flag::discovered); },
              [](const Tactic& tactic, const Game& before) {
                Bitboard two_jumps = 0;
                for (const int between : before.attacks(tactic.origin))
                  two_jumps |= reference::bits(before.attacks('n', 0, between));
                EXPECT_EQ(tactic.targets & ~two_jumps, 0U);
                for (const int target : squares_in(tactic.targets))
                  EXPECT_EQ((target / 8 + target) % 2, (tactic.origin / 8 + tactic.origin) % 2);
              });
}

TEST(Laws, ASlidersForkSquareLiesOnLinesThroughItsTargets) {
  for_tactics(
      [](const Tactic& tactic, const Game&) {
        return tactic.has(flag::fork) && !tactic.has(flag::discovered) && tactic.piece >= Piece::bishop &&
               tactic.piece <= Piece::queen;
      },
      [](const Tactic& tactic, const Game&) {
        EXPECT_NE(tactic.flags & (flag::line | flag::vee), 0);
        for (const int target : squares_in(tactic.targets))
          EXPECT_TRUE(share_a_line(tactic.square, target, tactic.piece));
      });
}

TEST(Laws, ABishopsOrRooksMultipleForkHasLineAndVee) {
  for_tactics(
      [](const Tactic& tactic, const Game&) {
        return tactic.has(flag::multiple) && (tactic.piece == Piece::bishop || tactic.piece == Piece::rook);
      },
      [](const Tactic& tactic, const Game&) { EXPECT_TRUE(tactic.has(flag::line | flag::vee)); });
}

TEST(Laws, APawnForkThatAPawnMayTakeIsNeverSafe) {
  for_tactics(
      [](const Tactic& tactic, const Game& before) {
        if (tactic.piece != Piece::pawn || !tactic.has(flag::fork)) return false;
        const Game after = played(before, tactic);
        return std::ranges::any_of(after.legal_moves(), [&](reference::Move reply) {
          return after.type(reply.from) == 'p' && (reply.to == tactic.square || reply.to == after.en_passant);
        });
      },
      [](const Tactic& tactic, const Game&) { EXPECT_FALSE(tactic.has(flag::safe)); });
}

TEST(Laws, OnlyTheKingAnswersADoubleCheck) {
  for_tactics([](const Tactic& tactic, const Game&) { return tactic.has(flag::double_check); },
              [](const Tactic& tactic, const Game& before) {
                const Game after = played(before, tactic);
                for (const reference::Move reply : after.legal_moves()) EXPECT_EQ(after.type(reply.from), 'k');
              });
}

}  // namespace
}  // namespace forkscan
