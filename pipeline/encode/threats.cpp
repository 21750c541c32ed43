// Stockfish's Full_Threats: each pair of a piece and one that it attacks or defends.
#include <algorithm>
#include <utility>

#include "base/cpu.hpp"
#include "chess/fen.hpp"
#include "encode/feature_sets.hpp"

namespace forkscan {
namespace {

// For each type of attacker, the types of target that count.
using TargetLists = std::array<std::string_view, 6>;
constexpr TargetLists targets_59808{"NR", "PNBRQ", "PNBR", "PNBR", "PNBRQ", ""};
constexpr TargetLists targets_79856{"PNR", "PNBRQK", "PNBRK", "PNBRK", "PNBRQK", "PNBR"};

// A type of piece, its square and a square that it attacks, in one number. From the top, three bits hold the type,
// six the origin and six the destination.
class SquarePair {
 public:
  static constexpr std::size_t numbers = std::size_t{6} * 64 * 64;

  SquarePair() = default;
  constexpr SquarePair(unsigned type, unsigned from, unsigned to)
      : bits_((type << type_shift) + (from << from_shift) + to) {}

  // What turned() needs in order to XOR both squares with `orientation`.
  static constexpr unsigned turning(unsigned orientation) { return (orientation << from_shift) + orientation; }

  // Below `numbers`. Pairs of one type are ordered by origin, and then by destination.
  [[nodiscard]] constexpr unsigned index() const { return bits_; }
  [[nodiscard]] constexpr unsigned type() const { return bits_ >> type_shift; }
  [[nodiscard]] constexpr unsigned from() const { return bits_ >> from_shift & square_mask; }
  [[nodiscard]] constexpr unsigned to() const { return bits_ & square_mask; }

  [[nodiscard]] constexpr SquarePair reversed() const { return {type(), to(), from()}; }
  [[nodiscard]] constexpr SquarePair turned(unsigned turning) const { return SquarePair(bits_ ^ turning); }

  friend constexpr bool operator<(SquarePair one, SquarePair other) { return one.bits_ < other.bits_; }

 private:
  static constexpr unsigned from_shift = 6, type_shift = 12, square_mask = 63;
  constexpr explicit SquarePair(unsigned bits) : bits_(bits) {}

  unsigned bits_;
};

// Numbers the moves that each type could make on an empty board, by origin and then destination. A view's own pawns
// move up and the enemy's down, so the two share a table.
struct PairPlaces {
  std::array<std::uint16_t, SquarePair::numbers> places;  // By SquarePair::index().
  std::array<unsigned, 6> counts;
};

constexpr PairPlaces square_pairs = [] {
  PairPlaces pairs{};
  for (unsigned kind = 0; kind <= kind_of(Color::black, Piece::pawn); ++kind) {
    unsigned& next = pairs.counts[kind % 6] = 0;
    for (const Square from : SquaresOf(kind % 6 == 0 ? ~back_ranks : ~Bitboard{0}))
      for (const Square to : SquaresOf(attacks(Piece(kind % 6), Color(kind / 6), from, 0)))
        pairs.places[SquarePair(kind % 6, from, to).index()] = next++;
  }
  return pairs;
}();

// The indices for one kind of attacker and one of target.
struct PairBlock {
  Feature start;
  std::uint64_t mutual;  // 1 if the two attack each other alike.
};

// By the kinds of attacker and target. To Black's view, White is the enemy.
using PairBlocks = std::array<std::array<PairBlock, 16>, kinds>;

constexpr bool is_listed(std::string_view list, unsigned kind) {
  return list.contains(letter_of(Color::white, Piece(kind % 6)));
}

// Pawns of one colour do not attack each other alike.
constexpr bool are_mutual(unsigned one, unsigned other) {
  return one % 6 == other % 6 && (one % 6 != 0 || one != other);
}

constexpr PairBlocks pair_blocks(const TargetLists& lists) {
  PairBlocks blocks{};
  std::uint32_t next = 0;
  for (unsigned attacker = 0; attacker < kinds; ++attacker) {
    for (unsigned target = 0; target < kinds; ++target) {
      blocks[attacker][target].start[0] = blocks[(attacker + 6) % kinds][(target + 6) % kinds].start[1] = next;
      blocks[attacker][target].mutual = are_mutual(attacker, target) ? 1 : 0;
      next += is_listed(lists[attacker % 6], target) ? square_pairs.counts[attacker % 6] : 0;
    }
  }
  return blocks;
}

// First lists the pairs of squares, and then numbers them all in one loop: loops of a few turns mispredict.
template <const TargetLists& Lists>
class ThreatEncoder {
 public:
  explicit ThreatEncoder(const Board& board)
      : board_(board),
        mailbox_(mailbox_of(board)),
        turning_{SquarePair::turning(orientation(Color::white, king_is_east(board, Color::white))),
                 SquarePair::turning(orientation(Color::black, king_is_east(board, Color::black)))} {}

  Feature* write(Feature* out) const {
    std::array<SquarePair, most_pairs> pairs;
    std::array<std::uint16_t, most_pairs> mutual_places;
    SquarePair* end = pairs.data();
    [&]<std::size_t... Type>(std::index_sequence<Type...>) {
      ((end = list_attacks<Piece(Type)>(end)), ...);
    }(std::make_index_sequence<6>());

    const std::size_t size = end - pairs.data();
    std::size_t mutuals = 0;
    for (std::size_t place = 0; place < size; ++place) {
      out[place] = indices(pairs[place]);
      mutual_places[mutuals] = place;
      mutuals += block_of(pairs[place]).mutual;
    }
    for (const std::size_t place : std::span(mutual_places).first(mutuals)) out[place] = mutual_indices(pairs[place]);
    return out + size;
  }

 private:
  static constexpr std::size_t most_pairs = 32 * 8 + 8;  // With room for blind writes.
  static constexpr PairBlocks blocks = pair_blocks(Lists);

  [[nodiscard]] const PairBlock& block_of(SquarePair pair) const {
    return blocks[mailbox_[pair.from()]][mailbox_[pair.to()]];
  }

  [[nodiscard]] Feature indices(SquarePair pair) const {
    const auto place = [&](unsigned view) { return square_pairs.places[pair.turned(turning_[view]).index()]; };
    const Feature places{place(0), place(1)};
    return std::bit_cast<Feature>(as_word(block_of(pair).start) + as_word(places));
  }

  // Two pieces that attack each other alike count once: from the higher square, as the view sees them.
  [[nodiscard]] Feature mutual_indices(SquarePair pair) const {
    const auto index = [&](unsigned view) {
      const unsigned turning = turning_[view];
      const SquarePair from_higher = std::max(pair.turned(turning), pair.reversed().turned(turning));
      return block_of(from_higher.turned(turning)).start[view] + square_pairs.places[from_higher.index()];
    };
    return {index(0), index(1)};
  }

  template <Piece Type>
  SquarePair* list_attacks(SquarePair* out) const {
    if constexpr (Lists[std::to_underlying(Type)].empty()) return out;
    const Bitboard prey = [&]<std::size_t... Target>(std::index_sequence<Target...>) {
      return ((std::bool_constant<is_listed(Lists[std::to_underlying(Type)], Target)>() ? board_[Piece(Target)] : 0) |
              ...);
    }(std::make_index_sequence<6>());
    for (const Square from : SquaresOf(board_[Type] & (Type == Piece::pawn ? pawn_posts(prey) : ~Bitboard{0}))) {
      const Color color = color_on(board_, from);
      const Bitboard mutual = board_[Type] & (Type == Piece::pawn ? board_[!color] : ~Bitboard{0});
      const Bitboard targets = attacks(Type, color, from, board_.occupied()) & prey & ~(mutual & -bit(from));
      constexpr std::array blind{2, 4, 3, 3, 6, 4};
      out = list_pairs<blind[std::to_underlying(Type)]>(Type, from, targets, out);
    }
    return out;
  }

  // The pieces that would attack some `prey` if they were pawns.
  [[nodiscard]] Bitboard pawn_posts(Bitboard prey) const {
    const Bitboard beside = (prey << 1 & ~a_file) | (prey & ~a_file) >> 1;
    return (board_[Color::white] & beside >> 8) | (board_[Color::black] & beside << 8);
  }

  // Writing a few pairs blindly is cheaper than a mispredicted branch.
  template <int Blind>
  static SquarePair* list_pairs(Piece type, Square from, Bitboard targets, SquarePair* out) {
    SquarePair* const end = out + count(targets);
    do {
      for (int blind = 0; blind < Blind; ++blind, targets &= targets - 1)
        *out++ = SquarePair(std::to_underlying(type), from, std::countr_zero(targets));
    } while (targets != 0);
    return end;
  }

  const Board& board_;
  std::array<std::uint8_t, 64> mailbox_;
  Views<unsigned> turning_;
};

}  // namespace

Feature* encode_threats_59808(const Board& board, Feature* out) {
  return tuned_to_cpu([&] { return ThreatEncoder<targets_59808>(board).write(out); });
}
Feature* encode_threats_79856(const Board& board, Feature* out) {
  return tuned_to_cpu([&] { return ThreatEncoder<targets_79856>(board).write(out); });
}

}  // namespace forkscan
