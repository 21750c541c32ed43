#include "search/question.hpp"

#include <cstring>

#include "generic/search/node.hpp"

namespace forkscan::internal {
namespace {

using generic::flip_ranks;
using generic::Mover;

Board board_in(const BoardTile& tile, std::size_t row, Color color) noexcept {
  Board board{.castling = tile.castling[row], .turn = color};
  for (std::size_t side = 0; side < 2; ++side) board.by_color[side] = tile.by_color[side][row];
  for (std::size_t piece = 0; piece < 6; ++piece) board.by_piece[piece] = tile.by_piece[piece][row];
  if (tile.en_passant[row] != 0 && tile.movers[row] == board[color])
    board.en_passant = static_cast<Square>(__builtin_ctzll(tile.en_passant[row]));
  return board;
}

}  // namespace

Root::Root(const Board& board) noexcept : flip_(board.turn == Color::white ? other_way_up : 0) {
  using enum Piece;
  const auto turned = [&](Bitboard squares) { return board.turn == Color::white ? flip_ranks(squares) : squares; };
  pieces_ = {turned(board[!board.turn]), turned(board[rook] | board[queen] | board[king]),
             turned(board[knight] | board[bishop] | board[queen]), turned(board[pawn] | board[bishop] | board[king])};
  passed_ = board.en_passant == no_square ? 0 : bit_of(board.en_passant);
  castling_ = turned(board.castling);
}

Root::Root(const BoardTile* tiles, std::size_t row, Color color) noexcept
    : Root(board_in(tiles[row / tile_size], row % tile_size, color)) {}

FirstMove Root::move_of(const Tactic& tactic) const noexcept {
  if (!castles(tactic)) return {tactic.origin, tactic.square};
  const Bitboard king = bit_of(tactic.origin);
  const bool kingside = tactic.square % 8 == 5;
  return {tactic.origin, square_of(castling_ & Mover::home_rank & (kingside ? ~(king - 1) : king - 1))};
}

int Root::play(const Tactic& tactic) noexcept {
  const FirstMove move = move_of(tactic);
  const Bitboard from = bit_of(move.from), to = bit_of(move.to);
  const Bitboard lost_rights = from | to | ((from & pieces_.unpacked().kings) != 0 ? Mover::home_rank : 0);
  const auto [node, won] = generic::make_move<Bitboard>(pieces_, {from, to}, tactic.piece == Piece::knight ? 1 : 0);
  turn_over(node.pieces, node.passed, castling_ & ~lost_rights);
  return static_cast<int>(won);
}

void Root::pass() noexcept { turn_over(generic::turned_over(pieces_), 0, castling_); }

void Root::turn_over(const Packed& pieces, Bitboard passed, Bitboard castling) noexcept {
  pieces_ = pieces;
  passed_ = passed;
  castling_ = flip_ranks(castling);
  flip_ ^= other_way_up;
}

bool Root::may_promote() const noexcept {
  const generic::Pieces<Bitboard> board = pieces_.unpacked();
  return (generic::shift<Mover::Push>(board.of(Mover()) & board.pawns) & generic::end_ranks) != 0;
}

bool Root::castles(const Tactic& tactic) const noexcept {
  return tactic.piece == Piece::rook && (bit_of(tactic.origin) & pieces_.unpacked().kings) != 0;
}

bool Root::underpromotes(const Tactic& tactic) const noexcept {
  return tactic.piece == Piece::knight && (bit_of(tactic.origin) & pieces_.unpacked().pawns) != 0;
}

Square Root::landing_of(FirstMove move) const noexcept {
  const bool castles = (bit_of(move.to) & pieces_.unpacked().of(Mover())) != 0;
  return castles ? square_of(generic::castled_rook<Bitboard>({bit_of(move.from), bit_of(move.to)})) : move.to;
}

SearchSlots idle_slots() noexcept {
  SearchSlots slots{};
  for (std::size_t at = 0; at < search_slots; ++at) Slot(slots, at).ask(Root(), {0});
  return slots;
}

void Slot::ask(const Root& root, Question question) noexcept {
  const Bitboard ply = Bitboard{1} << question.plies;
  slots_.white[at_] = root.pieces_.white;
  slots_.rqk[at_] = root.pieces_.rqk;
  slots_.nbq[at_] = root.pieces_.nbq;
  slots_.pbk[at_] = root.pieces_.pbk;
  slots_.passed[at_] = root.passed_;
  slots_.need[at_] = static_cast<Bitboard>(question.need);
  slots_.ply[at_] = slots_.root[at_] = ply;
  slots_.must_move[at_] = question.must_move ? 1 : 0;
  slots_.castling[at_] = question.must_move ? root.castling_ & Mover::home_rank : 0;
  slots_.to_knight[at_] = question.to_knight ? ply : 0;
  slots_.unfinished[at_] = slots_.first_from[at_] = 0;
}

// Puts an empty board after the first move. There the other side needs nothing, and so refutes that move.
void Slot::ask_for_another() noexcept {
  slots_.white[at_] = slots_.rqk[at_] = slots_.nbq[at_] = slots_.pbk[at_] = slots_.passed[at_] = slots_.need[at_] = 0;
  slots_.ply[at_] = slots_.root[at_] >> 1;
}

std::optional<FirstMove> Slot::first_move(const Root& root) const noexcept {
  if (slots_.first_from[at_] == 0) return std::nullopt;
  return FirstMove{root.square_of(slots_.first_from[at_]), root.square_of(slots_.first_to[at_])};
}

void Slot::copy_from(std::size_t other) noexcept {
  for (Bitboard* column :
       {slots_.white, slots_.rqk, slots_.nbq, slots_.pbk, slots_.passed, slots_.need, slots_.ply, slots_.must_move,
        slots_.castling, slots_.root, slots_.to_knight, slots_.unfinished, slots_.first_from, slots_.first_to})
    column[at_] = column[other];
  std::memmove(slots_.frames[at_], slots_.frames[other], sizeof slots_.frames[at_]);
}

}  // namespace forkscan::internal
