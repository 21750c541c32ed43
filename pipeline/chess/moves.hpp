// Moves: which are legal, and what they do. Standard chess and Chess960 follow the same rules here.
#pragma once

#include <utility>

#include "chess/position.hpp"

namespace forkscan {

// As /labels/move holds it. Castling is the king taking its own rook; Move() is no move, or a null move.
struct Move {
  std::uint16_t bits = 0;

  constexpr Move() = default;
  // A pawn stands for no promotion.
  constexpr Move(unsigned from, unsigned to, Piece promotion = Piece::pawn)
      : bits(from | to << 6 | std::to_underlying(promotion) << 12) {}

  [[nodiscard]] constexpr Square from() const { return bits & 63; }
  [[nodiscard]] constexpr Square to() const { return bits >> 6 & 63; }
  [[nodiscard]] constexpr Piece promotion() const { return Piece(bits >> 12); }
  [[nodiscard]] constexpr bool promotes() const { return promotion() != Piece::pawn; }
  constexpr explicit operator bool() const { return bits != 0; }
  constexpr bool operator==(const Move&) const = default;
};

class MoveList {
 public:
  void push_back(Move move) { moves_[size_++] = move; }
  [[nodiscard]] const Move* begin() const { return moves_.data(); }
  [[nodiscard]] const Move* end() const { return moves_.data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::array<Move, 30 * 27 + 10> moves_;  // A king and thirty queens.
  std::size_t size_ = 0;
};

constexpr bool is_castling(const Board& board, Move move) { return move && contains(board[board.turn], move.to()); }

constexpr bool is_en_passant(const Board& board, Move move) {
  return move.to() == board.en_passant && contains(board[Piece::pawn], move.from());
}

constexpr bool is_capture(const Board& board, Move move) {
  return move && (contains(board[!board.turn], move.to()) || is_en_passant(board, move));
}

struct Landings {
  Square king, rook;
};

constexpr Landings castling_landings(Move move) {
  const Square corner = move.from() & 56;
  return move.to() > move.from() ? Landings{Square(corner + 6), Square(corner + 5)}
                                 : Landings{Square(corner + 2), Square(corner + 3)};
}

// Where the piece that moves ends up; in castling, the rook.
constexpr Square landing_of(const Board& board, Move move) {
  return is_castling(board, move) ? castling_landings(move).rook : move.to();
}

// What stands there then.
constexpr Piece landed_piece(const Board& board, Move move) {
  if (is_castling(board, move)) return Piece::rook;
  return move.promotes() ? move.promotion() : piece_on(board, move.from());
}

// Whether a tactic or a mate threat describes `move`, which is one of the side to move's.
template <class Described>
constexpr bool describes(const Described& described, const Board& board, Move move) {
  return move && move.from() == described.origin && landing_of(board, move) == described.square &&
         landed_piece(board, move) == described.piece;
}

// Move() if the side to move has no such right.
constexpr Move castling_move(const Board& board, bool kingside) {
  const Bitboard rook = on_wing(board, board.turn, board.castling, kingside);
  return rook == 0 ? Move() : Move(king_of(board, board.turn), first_square(rook));
}

// Where the mover's `piece` on `from` could go if its king did not matter. No castling.
constexpr Bitboard destinations(const Board& board, Piece piece, Square from) {
  if (piece != Piece::pawn) return attacks(piece, board.turn, from, board.occupied()) & ~board[board.turn];
  const int ahead = board.turn == Color::white ? 8 : -8;
  const Bitboard step = std::rotl(bit(from), ahead) & ~board.occupied();
  const Bitboard double_step =
      std::rotl(step, ahead) & ~board.occupied() & whole_rank(3 + std::to_underlying(board.turn));
  const Bitboard passed = board.en_passant == no_square ? 0 : bit(board.en_passant);
  return step | double_step | (pawn_attacks(board.turn, from) & (board[!board.turn] | passed));
}

// For a move to one of destinations().
constexpr bool leaves_king_safe(const Board& board, Move move) {
  const Bitboard taken = bit(is_en_passant(board, move) ? move.to() ^ 8 : move.to());
  const Bitboard occupied = (board.occupied() & ~(bit(move.from()) | taken)) | bit(move.to());
  const Square king = king_of(board, board.turn);
  return (attackers(board, king == move.from() ? move.to() : king, occupied) & board[!board.turn] & ~taken) == 0;
}

// For a move from castling_move().
bool may_castle(const Board& board, Move move);
// For any sixteen bits.
bool is_legal(const Board& board, Move move);
MoveList legal_moves(const Board& board);
bool has_legal_move(const Board& board);
inline bool is_checkmate(const Board& board) { return in_check(board) && !has_legal_move(board); }
inline bool is_stalemate(const Board& board) { return !in_check(board) && !has_legal_move(board); }

void castle(Board& board, Move move);

inline constexpr unsigned highest_counter = 0xFFFF;

// Gives the turn away, as a null move does.
constexpr void pass(Position& position) {
  position.halfmove += position.halfmove < highest_counter ? 1 : 0;
  position.fullmove += position.fullmove < highest_counter ? std::to_underlying(position.turn) : 0;
  position.turn = !position.turn;
  position.en_passant = no_square;
}

// `move` is legal, but for the king's safety, and moves `piece`.
inline void play(Position& position, Move move, Piece piece) {
  const Color us = position.turn;
  const Bitboard from = bit(move.from()), to = bit(move.to());
  const Bitboard taken = position[!us] & (is_en_passant(position, move) ? bit(move.to() ^ 8) : to);
  if ((position[us] & to) != 0) {
    castle(position, move);
  } else {
    position[piece_on(position, is_en_passant(position, move) ? move.from() : move.to())] ^= taken;
    position[!us] ^= taken;
    position[us] ^= from | to;
    position[piece] ^= from;
    position[move.promotes() ? move.promotion() : piece] |= to;
  }
  position.castling &= ~(from | to | (piece == Piece::king ? home_rank(us) : 0));
  pass(position);
  position.halfmove = piece == Piece::pawn || taken != 0 ? 0 : position.halfmove;

  // Testing for a neighbour too makes this branch rare, and so well predicted.
  const Square passed = (move.from() + move.to()) / 2;
  const bool double_step = piece == Piece::pawn && (move.from() ^ move.to()) == 16;
  const Bitboard takers = pawn_attacks(us, passed) & pieces_of(position, !us, Piece::pawn) & -Bitboard{double_step};
  if (takers != 0 && may_take_en_passant(position, passed)) position.en_passant = passed;
}

inline void play(Position& position, Move move) { play(position, move, piece_on(position, move.from())); }

[[nodiscard]] inline Position after(Position position, Move move) {
  play(position, move);
  return position;
}

}  // namespace forkscan
