#include "reference/features.hpp"

#include <algorithm>
#include <map>

namespace reference {
namespace {

using forkscan::Plane;
namespace flag = forkscan::flag;

constexpr std::string_view piece_order = "pnbrqk";

Squares enemies_among(const Game& game, int side, Squares squares) {
  std::erase_if(squares, [&](int square) { return game.color(square) != 1 - side; });
  return squares;
}

// The flags that follow from what the piece on `square` attacks and looks through.
unsigned shape_flags(const Game& game, int square) {
  const int enemy = 1 - game.color(square);
  const Squares direct = enemies_among(game, game.color(square), game.attacks(square));
  const auto hits = [&](char type) {
    return std::ranges::any_of(direct, [&](int target) { return game.type(target) == type; });
  };
  unsigned flags = (direct.size() >= 2 ? flag::fork : 0) | (direct.size() >= 3 ? flag::multiple : 0) |
                   (hits('k') ? flag::check : 0) | (hits('k') && hits('q') ? flag::royal : 0);
  std::vector<Direction> aims;
  for (const Direction direction : slides_of(game.type(square))) {
    const Squares met = game.line_up(square, direction);
    if (met.empty() || game.color(met[0]) != enemy) continue;
    for (const Direction other : aims)
      flags |= other == Direction{-direction.east, -direction.north} ? flag::line : flag::vee;
    aims.push_back(direction);
    if (met.size() < 2 || game.color(met[1]) != enemy || game.type(met[0]) == 'p' || game.type(met[1]) == 'p') continue;
    if (game.value(met[0]) > game.value(square) && game.value(met[0]) > game.value(met[1])) flags |= flag::skewer;
    if (game.value(met[1]) > game.value(square) && game.value(met[1]) > game.value(met[0])) flags |= flag::pin;
  }
  return flags;
}

void mark(Planes& found, Plane plane, const Squares& squares) {
  found[static_cast<std::size_t>(plane)] |= bits(squares);
}

void mark_line_up(const Game& game, int slider, Direction direction, Planes& found) {
  const int side = game.color(slider);
  const Squares met = game.line_up(slider, direction);
  if (met.empty()) return;
  const int front = met[0];
  if (game.color(front) == side && std::ranges::contains(slides_of(game.type(front)), direction))
    mark(found, Plane::batteries, {slider});
  if (met.size() < 2 || game.color(met[1]) == side) return;
  const int back = met[1];
  if (game.color(front) == side) return mark(found, Plane::discoverers, {front});
  if (game.type(back) == 'k') mark(found, Plane::pinned, {front});
  if (game.value(slider) < game.value(front) && game.value(back) < game.value(front) && game.type(back) != 'p')
    mark(found, Plane::skewered, {front});
}

bool is_safe(const Game& after, int square) {
  const bool defended = !after.attackers(1 - after.turn, square).empty();
  return std::ranges::all_of(after.legal_moves(), [&](Move reply) {
    const bool captures = after.after(reply).color(square) != after.color(square);
    return !captures || (defended && after.value(reply.from) > after.value(square));
  });
}

// Each target, with the pieces that attack it directly or by discovery.
std::map<int, Squares> hunters_of(const Game& before, const Game& after, int square) {
  std::map<int, Squares> hunters;
  for (const int piece : after.pieces(before.turn))
    for (const int target : enemies_among(after, before.turn, after.attacks(piece)))
      if (piece == square || (!slides_of(after.type(piece)).empty() && !has(before.attacks(piece), target)))
        hunters[target].push_back(piece);
  return hunters;
}

Outcome outcome_of(const Game& before, Move move) {
  const Game after = before.after(move);
  const int square = before.landing(move);
  unsigned flags = shape_flags(after, square);
  bool any_direct = false;
  Squares targets;
  std::vector<int> worths{0, 0};
  for (const auto& [target, hunters] : hunters_of(before, after, square)) {
    targets.push_back(target);
    any_direct = any_direct || has(hunters, square);
    if (hunters != Squares{square})
      flags |= flag::discovered | (after.type(target) == 'k' ? flag::discovered_check : 0);
    int cheapest = 100;
    for (const int hunter : hunters) cheapest = std::min(cheapest, after.value(hunter));
    const bool defended = after.type(target) != 'k' && !after.attackers(after.turn, target).empty();
    worths.push_back(std::max(0, after.value(target) - (defended ? cheapest : 0)));
  }
  std::ranges::sort(worths, std::greater());
  if (after.attackers(before.turn, after.king(after.turn)).size() >= 2) flags |= flag::double_check;
  if (any_direct && targets.size() >= 2) flags |= flag::double_attack;
  const int gain = (flags & flag::double_attack) != 0 ? worths[1] : 0;
  // Finding the replies is slow, and matters only for a move with a target.
  if (!targets.empty() && is_safe(after, square)) flags |= flag::safe | (gain > 0 ? flag::winning : 0);
  return {{static_cast<forkscan::Color>(before.turn), static_cast<forkscan::Square>(move.from),
           static_cast<forkscan::Square>(square), static_cast<forkscan::Piece>(piece_order.find(after.type(square))),
           static_cast<std::uint16_t>(flags), static_cast<std::uint8_t>(gain), bits(targets)},
          worths[0],
          after};
}

}  // namespace

Planes planes(const Game& game, int side) {
  Planes found{};
  for (int square = 0; square < 64; ++square) {
    const std::size_t attackers = game.attackers(side, square).size();
    if (attackers >= 2) mark(found, Plane::attacked_twice, {square});
    if (attackers >= 1 && game.color(square) == 1 - side && game.type(square) != 'k' &&
        game.attackers(1 - side, square).empty())
      mark(found, Plane::hanging, {square});
    for (std::size_t piece = 0; piece < 6; ++piece)
      if (enemies_among(game, side, game.attacks(piece_order[piece], side, square)).size() >= 2)
        mark(found, Plane::fork_squares + static_cast<forkscan::Piece>(piece), {square});
  }
  for (const int piece : game.pieces(side)) {
    mark(found, Plane::attacks + static_cast<forkscan::Piece>(piece_order.find(game.type(piece))), game.attacks(piece));
    const unsigned flags = shape_flags(game, piece);
    for (const auto& [bit, plane] : {std::pair(flag::fork, Plane::forkers),
                                     {flag::multiple, Plane::forkers_multiple},
                                     {flag::line, Plane::forkers_line},
                                     {flag::vee, Plane::forkers_vee},
                                     {flag::check, Plane::checkers}})
      if ((flags & bit) != 0) mark(found, plane, {piece});
    if ((flags & flag::fork) != 0) mark(found, Plane::forked, enemies_among(game, side, game.attacks(piece)));
    for (const Direction direction : slides_of(game.type(piece))) mark_line_up(game, piece, direction, found);
  }
  return found;
}

std::vector<Outcome> outcomes(const Game& game) {
  std::vector<Outcome> found;
  for (const Game& before : game.in_check(game.turn) ? std::vector{game} : std::vector{game, game.passed()})
    for (const Move move : before.legal_moves())
      if (move.promotion != 'b' && move.promotion != 'r') found.push_back(outcome_of(before, move));
  return found;
}

std::vector<forkscan::Tactic> tactics(const Game& game, unsigned required_flags) {
  std::vector<forkscan::Tactic> listed;
  for (const Outcome& outcome : outcomes(game))
    if ((outcome.tactic.flags & (flag::double_attack | flag::discovered_check | flag::skewer | flag::pin)) != 0 &&
        outcome.tactic.has(required_flags))
      listed.push_back(outcome.tactic);
  std::ranges::sort(listed);
  return listed;
}

std::vector<forkscan::Views<std::uint16_t>> fork_indices(const Game& game) {
  std::array<std::array<forkscan::Bitboard, 20>, 2> sets{};
  for (const forkscan::Tactic& tactic : tactics(game, flag::double_attack | flag::safe)) {
    auto& own = sets[static_cast<std::size_t>(tactic.color)];
    own[6 + static_cast<std::size_t>(tactic.piece)] |= bits({tactic.square});
    if (!tactic.has(flag::winning)) continue;
    own[static_cast<std::size_t>(tactic.piece)] |= bits({tactic.square});
    own[12] |= tactic.targets;
  }
  std::vector<forkscan::Views<std::uint16_t>> indices;
  for (const int side : {white, black}) {
    const Planes standing = planes(game, side);
    for (std::size_t next = 13; const Plane plane : {Plane::forkers, Plane::forked, Plane::pinned, Plane::skewered,
                                                     Plane::hanging, Plane::batteries, Plane::discoverers})
      sets[side][next++] = standing[static_cast<std::size_t>(plane)];
    for (int place = 0; place < 20 * 64; ++place) {
      const auto in_view = [&](int view) {
        return static_cast<std::uint16_t>((side != view ? 1280 : 0) + (place ^ (56 * view)));
      };
      if ((sets[side][place / 64] & bits({place % 64})) != 0) indices.push_back({in_view(white), in_view(black)});
    }
  }
  return indices;
}

}  // namespace reference
