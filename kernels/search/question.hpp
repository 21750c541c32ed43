// What a search is asked, and how it is put into a slot. The rules are those of `outcome` in docs/proof.md.
#pragma once

#include <optional>

#include "forkscan/internal/tile.hpp"
#include "generic/packed_pieces.hpp"
#include "search/slots.hpp"

namespace forkscan::internal {

// How deep the search for a move's worth goes after that move.
inline constexpr int proof_plies = 7;

// In castling, the king takes its own rook.
struct FirstMove {
  Square from, to;

  friend bool operator==(const FirstMove&, const FirstMove&) = default;
};

// A position as the search holds it: see generic::Node.
class Root {
 public:
  Root() = default;
  explicit Root(const Board& board) noexcept;
  // A row of the tiles with `color` to move. Where that is out of turn, there is no en passant.
  Root(const BoardTile* tiles, std::size_t row, Color color) noexcept;

  // The move that `tactic` describes, which is one of this side's.
  [[nodiscard]] FirstMove move_of(const Tactic& tactic) const noexcept;
  // Makes that move, and returns what it wins.
  int play(const Tactic& tactic) noexcept;
  void pass() noexcept;

  [[nodiscard]] bool may_promote() const noexcept;
  [[nodiscard]] bool castles(const Tactic& tactic) const noexcept;
  // Whether `tactic` promotes to a knight, which no move of a search does unless it is told to.
  [[nodiscard]] bool underpromotes(const Tactic& tactic) const noexcept;
  // Where the piece lands; in castling, the rook.
  [[nodiscard]] Square landing_of(FirstMove move) const noexcept;

 private:
  friend class Slot;
  using Packed = generic::PackedPieces<Bitboard>;

  // These two convert between the board's squares and the search's, which may be upside down.
  [[nodiscard]] Bitboard bit_of(Square square) const noexcept { return Bitboard{1} << (square ^ flip_); }
  [[nodiscard]] Square square_of(Bitboard bit) const noexcept {
    return static_cast<Square>(__builtin_ctzll(bit) ^ flip_);
  }

  // `pieces` and `passed` are already the new way up.
  void turn_over(const Packed& pieces, Bitboard passed, Bitboard castling) noexcept;

  static constexpr Square other_way_up = 56;  // XOR with this turns a square's rank over.

  Packed pieces_{};  // The side to move is Black here, whichever colour it really has.
  Bitboard passed_ = 0, castling_ = 0;
  Square flip_ = 0;  // This is other_way_up if White is really to move, and 0 if Black is.
};

// Can the side to move win `need` or more? To be mated is worse than any need, and to mate is better.
struct Question {
  int need;
  int plies = proof_plies;
  bool must_move = false;  // At the first ply it may make any legal move, and may not stop.
  bool to_knight = false;  // At the first ply pawns become knights.
};

// The kernel runs whole vectors, so even a slot that is not in use needs a question.
SearchSlots idle_slots() noexcept;

// One of the searches.
class Slot {
 public:
  Slot(SearchSlots& slots, std::size_t number) noexcept : slots_(slots), at_(number) {}

  void ask(const Root& root, Question question) noexcept;
  // After a yes: asks whether one of the first moves that were not yet tried succeeds as well.
  void ask_for_another() noexcept;

  // These two hold once the search has ended. The kernel has then stepped down one ply from where it stopped.
  [[nodiscard]] bool says_yes() const noexcept { return slots_.ply[at_] == slots_.root[at_]; }
  // After a yes: the move that succeeds, or nothing if stopping does.
  [[nodiscard]] std::optional<FirstMove> first_move(const Root& root) const noexcept;

  // Takes over the search of another slot.
  void copy_from(std::size_t other) noexcept;

 private:
  SearchSlots& slots_;
  std::size_t at_;
};

}  // namespace forkscan::internal
