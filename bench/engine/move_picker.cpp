#include "move_picker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "forkscan/engine.hpp"

namespace forkscan {

Move MovePicker::next() {
  while (size_ > 0 || stage_ != Stage::done) {
    if (size_ > 0) {
      Candidate& best = *std::ranges::max_element(waiting_.data(), &waiting_[size_], {}, &Candidate::order);
      const Move move(best.from, best.to, best.promotion);
      best = waiting_[--size_];
      if (move != first_ && (is_castling(board_, move) ? may_castle(board_, move) : leaves_king_safe(board_, move)))
        return move;
    } else if (stage_ == Stage::first) {
      stage_ = Stage::captures;
      if (first_ && is_legal(board_, first_)) return first_;
    } else if (stage_ == Stage::captures) {
      stage_ = quiets_ == Quiets::none ? Stage::done : Stage::quiets;
      add_captures();
    } else {
      stage_ = Stage::done;
      add_quiets();
    }
  }
  return {};
}

bool MovePicker::is_double_attack(Move move) {
  return std::ranges::any_of(double_attacks(), [&](const Tactic& tactic) { return describes(tactic, board_, move); });
}

std::span<const Tactic> MovePicker::double_attacks() {
  if (!double_attacks_) double_attacks_ = find_winning_moves(board_, room_);
  return *double_attacks_;
}

// With the promotions. The dearest victim comes first, and then the cheapest attacker.
void MovePicker::add_captures() {
  for (const Piece piece : all_pieces)
    for (const Square from : SquaresOf(pieces_of(board_, board_.turn, piece))) {
      const Bitboard reach = destinations(board_, piece, from);
      for (const Square to : SquaresOf(piece == Piece::pawn ? reach : reach & board_.occupied())) {
        const int order = 10 * value_of(piece_on(board_, to)) - std::to_underlying(piece);
        if (piece == Piece::pawn && contains(back_ranks, to)) {
          add(Move(from, to, Piece::queen), order + 80);
          for (const Piece lesser : {Piece::knight, Piece::bishop, Piece::rook}) add(Move(from, to, lesser), 0);
        } else if (is_capture(board_, Move(from, to))) {
          add(Move(from, to), order);
        }
      }
    }
}

void MovePicker::add_quiets() {
  const bool wants_double_attacks = quiets_ != Quiets::all && !double_attacks().empty();
  if (quiets_ == Quiets::double_attacks && !wants_double_attacks) return;
  const auto add_quiet = [&](Move move) {
    if (wants_double_attacks && is_double_attack(move)) add(move, std::numeric_limits<int>::max());
    else if (quiets_ != Quiets::double_attacks)
      add(move, history_[std::to_underlying(board_.turn)][move.from()][move.to()]);
  };
  for (const Piece piece : all_pieces)
    for (const Square from : SquaresOf(pieces_of(board_, board_.turn, piece)))
      for (const Square to : SquaresOf(destinations(board_, piece, from) & ~board_.occupied()))
        if (piece != Piece::pawn || (!contains(back_ranks, to) && to != board_.en_passant)) add_quiet(Move(from, to));
  for (const bool kingside : {true, false})
    if (const Move move = castling_move(board_, kingside)) add_quiet(move);
}

}  // namespace forkscan
