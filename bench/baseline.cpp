#include "baseline.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "chess/moves.hpp"

#ifdef __BMI2__
#include <immintrin.h>
#endif

namespace forkscan::baseline {
namespace {

using enum Piece;

struct SliderTable {
  Bitboard blockers;
  std::vector<Bitboard> attacks;
};
std::array<std::array<SliderTable, 64>, 2> slider_tables;
std::array<std::array<Bitboard, 64>, 64> gaps, lines;

template <bool Straight>
Bitboard slides(Square square, Bitboard occupied) {
#ifdef __BMI2__
  const SliderTable& table = slider_tables[Straight ? 1 : 0][square];
  return table.attacks[_pext_u64(occupied, table.blockers)];
#else
  return Straight ? rook_attacks(square, occupied) : bishop_attacks(square, occupied);
#endif
}

template <Piece Type>
Bitboard reach(Color color, Square square, Bitboard occupied) {
  if constexpr (Type == bishop || Type == rook) return slides<Type == rook>(square, occupied);
  else if constexpr (Type == queen) return slides<false>(square, occupied) | slides<true>(square, occupied);
  else return attacks(Type, color, square, occupied);
}

template <Piece Type>
constexpr bool is_slider = Type == bishop || Type == rook || Type == queen;

template <class Visit>
void for_each_type(Visit visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (visit(std::integral_constant<Piece, Piece(Index)>()), ...);
  }(std::make_index_sequence<6>());
}

int value_on(const Board& board, Square square) {
  static constexpr std::array values{1, 3, 3, 5, 9, 100};
  return values[std::to_underlying(piece_on(board, square))];
}

Bitboard hunters(const Board& board, Square square, Bitboard occupied, Color color) {
  return board[color] & ((slides<false>(square, occupied) & (board[bishop] | board[queen])) |
                         (slides<true>(square, occupied) & (board[rook] | board[queen])) |
                         (open_lines[square].knight & board[knight]) | (open_lines[square].king & board[king]) |
                         (pawn_attacks(!color, square) & board[pawn]));
}

bool exposes_king(const Board& board, Color color, Square from, Square to, Bitboard taken) {
  const Square own_king = contains(board[king], from) ? to : king_of(board, color);
  return (hunters(board, own_king, (board.occupied() & ~(bit(from) | taken)) | bit(to), !color) & ~taken) != 0;
}

unsigned slider_shape(Square square, Bitboard targets) {
  const Bitboard first_line = targets & lines[square][first_square(targets)];
  unsigned flags = first_line != targets ? flag::vee : 0;
  for (const Square target : SquaresOf(targets)) flags |= several(targets & lines[square][target]) ? flag::line : 0;
  return flags;
}

template <Piece Type>
void add_line_ups(const Board& board, Color us, Square slider, Bitboard seen,
                  std::array<Bitboard, plane_count>& planes) {
  const auto mark = [&](Plane plane, bool holds, Bitboard squares) {
    planes[std::to_underlying(plane)] |= holds ? squares : 0;
  };
  const Bitboard partners =
      (slides<false>(slider, 0) & board[bishop]) | (slides<true>(slider, 0) & board[rook]) | board[queen];
  mark(Plane::batteries, (seen & partners & board[us]) != 0, bit(slider));
  for (const Square back : SquaresOf(reach<Type>(us, slider, board.occupied() & ~seen) & ~seen & board[!us])) {
    const Bitboard front = gaps[slider][back] & board.occupied();
    const int near = value_on(board, first_square(front)), far = value_on(board, back);
    mark(Plane::discoverers, true, front & board[us]);
    mark(Plane::pinned, contains(board[king], back), front & board[!us]);
    mark(Plane::skewered, near > std::max(far, value_of(Type)) && far > 1, front & board[!us]);
  }
}

// Lists the moves of one side.
class Lister {
 public:
  Lister(const Board& board, Color us, Tactic* out) : board_(board), us_(us), out_(out), king_(king_of(board, us)) {
    const Bitboard own = board[us], occupied = board.occupied();
    in_check_ = hunters(board, king_, occupied, !us) != 0;
    risky_ = in_check_ ? own : bit(king_);
    for (const Square pinner : SquaresOf(hunters(board, king_, board[!us], !us)))
      if (const Bitboard shields = gaps[king_][pinner] & own; !several(shields)) risky_ |= shields;
    for_each_type([&](auto type) {
      if constexpr (is_slider<type()>)
        for (const Square slider : SquaresOf(own & board[type()])) {
          const Bitboard seen = reach<type()>(us, slider, occupied);
          for (const Square back : SquaresOf(reach<type()>(us, slider, occupied & ~(seen & own)) & ~seen & board[!us]))
            screens_ |= gaps[slider][back] & own;
        }
    });
  }

  [[gnu::flatten]] Tactic* list() {
    for_each_type([&](auto type) {
      for (const Square from : SquaresOf(pieces_of(board_, us_, type()))) {
        if constexpr (type() == pawn) add_pawn_moves(from);
        else
          for (const Square to : SquaresOf(reach<type()>(us_, from, board_.occupied()) & ~board_[us_]))
            consider<type()>(from, to, bit(to));
      }
    });
    for (const Square corner : SquaresOf(in_check_ ? 0 : board_.castling & board_[us_])) {
      Board after = board_;
      after.turn = us_;
      if (!may_castle(after, Move(king_, corner))) continue;
      castle(after, Move(king_, corner));
      grade<rook>(after, king_, castling_landings(Move(king_, corner)).rook, false);
    }
    return out_;
  }

  [[nodiscard]] bool in_check() const { return in_check_; }

 private:
  void add_pawn_moves(Square from) {
    const int ahead = us_ == Color::white ? 8 : -8;
    const Bitboard empty = ~board_.occupied(), step = std::rotl(bit(from), ahead) & empty;
    const Bitboard pushes = step | (std::rotl(step, ahead) & empty & whole_rank(3 + std::to_underlying(us_)));
    for (const Square to : SquaresOf(pushes | (pawn_attacks(us_, from) & board_[!us_]))) {
      if (contains(back_ranks, to)) consider<knight>(from, to, bit(to)), consider<queen>(from, to, bit(to));
      else consider<pawn>(from, to, bit(to));
    }
    const Square passed = board_.en_passant;
    if (passed != no_square && us_ == board_.turn && contains(pawn_attacks(us_, from), passed))
      consider<pawn>(from, passed, bit(passed ^ 8));
  }

  template <Piece Type>
  void consider(Square from, Square to, Bitboard taken) {
    const bool special = taken != bit(to), uncovers = special || contains(screens_, from);
    const Bitboard direct = reach<Type>(us_, to, board_.occupied() ^ bit(from)) & board_[!us_];
    if (!uncovers && !several(direct) && !(is_slider<Type> && (direct & ~board_[pawn]) != 0)) return;
    if ((special || contains(risky_, from)) && exposes_king(board_, us_, from, to, taken)) return;
    Board after = board_;
    for (Bitboard& set : after.by_piece) set &= ~(bit(from) | taken);
    after[!us_] &= ~taken;
    after[us_] ^= bit(from) | bit(to);
    after[Type] |= bit(to);
    grade<Type>(after, from, to, uncovers);
  }

  struct Uncovered {
    Bitboard all = 0, by_bishop = 0, by_rook = 0;
  };

  [[nodiscard]] Uncovered uncovered_by(const Board& after, Square moved) const {
    Uncovered found;
    for_each_type([&](auto type) {
      if constexpr (is_slider<type()>)
        for (const Square slider : SquaresOf(pieces_of(after, us_, type()) & ~bit(moved))) {
          const Bitboard fresh = reach<type()>(us_, slider, after.occupied()) &
                                 ~reach<type()>(us_, slider, board_.occupied()) & after[!us_];
          found.all |= fresh;
          if (type() != queen) (type() == rook ? found.by_rook : found.by_bishop) |= fresh;
        }
    });
    return found;
  }

  template <Piece Type>
  [[nodiscard]] bool is_safe(const Board& after, Square from, Square to) const {
    const Bitboard takers = hunters(after, to, after.occupied(), !us_);
    const bool defended = takers != 0 && hunters(after, to, after.occupied(), us_) != 0;
    for (const Square taker : SquaresOf(takers))
      if ((!defended || value_on(after, taker) <= value_of(Type)) && !exposes_king(after, !us_, taker, to, bit(to)))
        return false;
    if (Type == pawn && (from ^ to) == 16)
      for (const Square taker : SquaresOf(pawn_attacks(us_, to ^ 8) & pieces_of(after, !us_, pawn)))
        if (!exposes_king(after, !us_, taker, to ^ 8, bit(to))) return false;
    return true;
  }

  [[nodiscard]] int gain_of(const Board& after, int mover_value, Bitboard direct, const Uncovered& uncovered) const {
    int best = 0, gain = 0;
    for (const Square target : SquaresOf(direct | uncovered.all)) {
      int worth = value_on(after, target);
      if (!contains(after[king], target) && hunters(after, target, after.occupied(), !us_) != 0)
        worth -= std::min(contains(direct, target) ? mover_value : 9, contains(uncovered.by_bishop, target) ? 3
                                                                      : contains(uncovered.by_rook, target) ? 5
                                                                                                            : 9);
      gain = std::max(gain, std::min(best, worth));
      best = std::max(best, worth);
    }
    return gain;
  }

  template <Piece Type>
  void grade(const Board& after, Square from, Square to, bool uncovers) {
    const Bitboard seen = reach<Type>(us_, to, after.occupied()), direct = seen & after[!us_];
    const Uncovered uncovered = uncovers ? uncovered_by(after, to) : Uncovered();
    const auto when = [](bool holds, unsigned flag) { return holds ? flag : 0; };
    unsigned flags = when(direct != 0 && several(direct | uncovered.all), flag::double_attack) |
                     when((uncovered.all & after[king]) != 0, flag::discovered_check);
    if (const Bitboard fronts = direct & ~after[pawn]; is_slider<Type> && fronts != 0) {
      for (const Square back :
           SquaresOf(reach<Type>(us_, to, after.occupied() ^ fronts) & ~seen & after[!us_] & ~after[pawn])) {
        const int near = value_on(after, first_square(gaps[to][back] & fronts)), far = value_on(after, back);
        flags |= when(std::max(near, far) > value_of(Type) && near != far, near > far ? flag::skewer : flag::pin);
      }
    }
    if (flags == 0) return;

    const bool checks = (direct & after[king]) != 0, safe = is_safe<Type>(after, from, to);
    const int gain = (flags & flag::double_attack) != 0 ? gain_of(after, value_of(Type), direct, uncovered) : 0;
    if (is_slider<Type> && several(direct)) flags |= slider_shape(to, direct);
    if ((flags & flag::discovered_check) != 0)
      flags |= when(several(hunters(after, king_of(after, !us_), after.occupied(), us_)), flag::double_check);
    flags |= when(several(direct), flag::fork) | when(several(direct & (direct - 1)), flag::multiple) |
             when(checks, flag::check) | when(checks && (direct & after[queen]) != 0, flag::royal) |
             when(uncovered.all != 0, flag::discovered) | when(safe, flag::safe) |
             when(safe && gain > 0, flag::winning);
    *out_++ = {us_,
               from,
               to,
               Type,
               static_cast<std::uint16_t>(flags),
               static_cast<std::uint8_t>(gain),
               direct | uncovered.all};
  }

  const Board& board_;
  Color us_;
  Tactic* out_;
  Square king_;
  bool in_check_ = false;
  Bitboard risky_ = 0;    // Pieces whose moves may be illegal.
  Bitboard screens_ = 0;  // Pieces whose moves may uncover an attack.
};

template <Piece Type>
void add_piece(const Board& board, Color us, Square square, std::array<Bitboard, plane_count>& planes,
               Bitboard& attacked) {
  const auto mark = [&](Plane plane, bool holds) { planes[std::to_underlying(plane)] |= holds ? bit(square) : 0; };
  const Bitboard seen = reach<Type>(us, square, board.occupied()), targets = seen & board[!us];
  planes[std::to_underlying(Plane::attacks + Type)] |= seen;
  planes[std::to_underlying(Plane::attacked_twice)] |= attacked & seen;
  attacked |= seen;
  mark(Plane::checkers, (targets & board[king]) != 0);
  if (several(targets)) {
    const unsigned shape = is_slider<Type> ? slider_shape(square, targets) : 0;
    planes[std::to_underlying(Plane::forked)] |= targets;
    mark(Plane::forkers, true);
    mark(Plane::forkers_multiple, several(targets & (targets - 1)));
    mark(Plane::forkers_line, (shape & flag::line) != 0);
    mark(Plane::forkers_vee, (shape & flag::vee) != 0);
  }
  if constexpr (is_slider<Type>) add_line_ups<Type>(board, us, square, seen, planes);
}

}  // namespace

void prepare() {
  for (const Square square : SquaresOf(~Bitboard{0})) {
    const OpenLines& open = open_lines[square];
    const Bitboard edges = (back_ranks & ~open.rank) | ((a_file | a_file << 7) & ~open.file);
    for (const Piece piece : {bishop, rook}) {
      SliderTable& table =
          slider_tables[piece == rook ? 1 : 0][square] = {attacks(piece, Color::white, square, 0) & ~edges, {}};
      Bitboard subset = 0;
      do table.attacks.push_back(attacks(piece, Color::white, square, subset));
      while ((subset = (subset - table.blockers) & table.blockers) != 0);
    }
    for (const Bitboard line : {open.file, open.rank, open.diagonal, open.antidiagonal})
      for (const Square other : SquaresOf(line))
        lines[square][other] = line, gaps[square][other] = between(square, other);
  }
}

[[gnu::flatten]] void find_planes(const Board& board, BothPlanes& out) {
  std::array<Bitboard, 2> attacked{};
  out = {};
  for (const Color us : both_colors) {
    auto& planes = out[std::to_underlying(us)];
    for_each_type([&](auto type) {
      for (const Square square : SquaresOf(pieces_of(board, us, type())))
        add_piece<type()>(board, us, square, planes, attacked[std::to_underlying(us)]);
    });
    std::array<Bitboard, 6> once{}, twice{};
    for (const Square target : SquaresOf(board[!us]))
      for_each_type([&](auto type) {
        const Bitboard from = reach<type()>(!us, target, board.occupied());
        twice[std::to_underlying(type())] |= once[std::to_underlying(type())] & from;
        once[std::to_underlying(type())] |= from;
      });
    std::ranges::copy(twice, &planes[std::to_underlying(Plane::fork_squares)]);
  }
  for (const Color us : both_colors)
    out[std::to_underlying(us)][std::to_underlying(Plane::hanging)] =
        board[!us] & ~board[king] & attacked[std::to_underlying(us)] & ~attacked[std::to_underlying(!us)];
}

std::span<Tactic> find_tactics(const Board& board, std::span<Tactic, max_tactics> out) {
  Lister mover(board, board.turn, out.data());
  Tactic* const end = mover.list();
  return {out.data(), mover.in_check() ? end : Lister(board, !board.turn, end).list()};
}

}  // namespace forkscan::baseline
