// The kernels for one board. It is surveyed with its lines in the lanes, and graded with its moves in the lanes.
#pragma once

#include "generic/forks.hpp"

// With -Og, which no macro tells from -O3, GCC keeps each temporary of two vectors on the stack. A flattened survey
// would then take minutes to compile, and 200 KB to run.
#ifdef NDEBUG
#define FORKSCAN_FLATTEN_IN_RELEASE FORKSCAN_FLATTEN
#else
#define FORKSCAN_FLATTEN_IN_RELEASE
#endif

namespace forkscan::generic {

using internal::LoneBoard;

// Makes a vector of one of a LoneBoard's words: see pieces_from().
template <class Boards>
struct InEveryLane {
  Boards operator()(Bitboard word) const noexcept { return Boards(word); }
};

// With FourLines, four of a batch's MoveSets share one, each in the lane of its line.
struct LoneSets {
  static constexpr int used[] = {FourDirections::index, FourDirections::Back::index, FourJumps::index,
                                 FourJumps::Back::index, knight_promotions};
  std::uint8_t word_of[2 * sets_per_side];  // By a batch's set: the word that holds it.
  Bitboard bit_of[2 * sets_per_side * 4];   // By word: a bit for that set.
};

inline constexpr LoneSets lone_sets = [] {
  LoneSets sets{};
  const auto place = [&](int side, int set, int shared_set, int lane) {
    const int word = 4 * (sets_per_side * side + shared_set) + lane;
    sets.word_of[sets_per_side * side + set] = static_cast<std::uint8_t>(word);
    sets.bit_of[word] = Bitboard{1} << (sets_per_side * side + set);
  };
  const auto describe = [&]<class D>(D) {
    for (int side = 0; side < 2; ++side) {
      place(side, D::index, D::index - 2 * (D::line % 4), D::line % 4);
      if (D::index < 8 && D::north == 1 - 2 * side)
        place(side, knight_promotions + D::east, knight_promotions, D::line);
    }
  };
  for_each_direction(describe);
  for_each_jump(describe);
  return sets;
}();

// A board's candidates, in the order that a batch has them.
template <class Boards>
class LoneMoves {
 public:
  using Lines = FourLines<Boards>;

  // Takes those of the `sides`. The compiler then drops all that only the other side needs.
  template <class... Sides>
  LoneMoves(const MoveSets<Lines>& candidates, Lines pinnable, Sides... sides) noexcept : pinnable_(pinnable.words[0]) {
    Lines in_use(0);
    const auto take_side = [&]<class Us>(Us) {
#pragma GCC unroll 5
      for (const int used : LoneSets::used) {
        const int set = sets_per_side * Us::index + used;
        store_lanes(&words_[4 * set], candidates.get(set));
        in_use |= if_any(candidates.get(set), load_lanes<Lines>(&lone_sets.bit_of[4 * set]));
      }
    };
    (take_side(sides), ...);
    in_use_ = total(in_use).words[0];
  }

  // Lists those that have all the `required` flags, and returns their end.
  Tactic* list(const LoneBoard& board, unsigned required, Tactic* out) const noexcept {
    return in_use_ == 0 ? out : grade_all(board, required, out);
  }

 private:
  [[gnu::noinline]] FORKSCAN_FLATTEN Tactic* grade_all(const LoneBoard& board, unsigned required,
                                                       Tactic* out) const noexcept {
    std::uint32_t moves[max_tactics];  // Without a row, a move's fields fit in 32 bits.
    std::size_t size = 0;
    for (Bitboard sets = in_use_; sets != 0; sets &= sets - 1) {
      const int set = __builtin_ctzll(sets);
      size += list_squares<Boards, usual_moves>(words_[lone_sets.word_of[set]], move_table.fields[set], moves + size);
    }
    for (std::size_t slot = 0; slot < size; slot += lanes<Boards>) {
      // The lanes beyond the end repeat the last move. One load of them all would wait for the stores above.
      const std::size_t taken = size - slot < lanes<Boards> ? size - slot : lanes<Boards>;
      const auto steps = lane_by_lane<Boards>(
          [&](std::size_t lane) { return Bitboard{moves[slot + (lane < taken ? lane : taken - 1)]}; });
      const Pieces<Boards> before = pieces_from<Boards>(board, InEveryLane<Boards>());
      const Graded<Boards> graded = grade(before, Boards(pinnable_), with_origins(steps, before.occupied), 0);
      out = list_graded(graded, taken, required, out);
    }
    return out;
  }

  alignas(32) Bitboard words_[2 * sets_per_side * 4];
  Bitboard in_use_;  // Bit n: set n is not empty.
  Bitboard pinnable_;
};

// Lists the tactics of the `Sides`.
template <class Boards, class... Sides>
Tactic* tactics_of(const LoneBoard& board, unsigned required, Tactic* out) noexcept {
  using Lines = FourLines<Boards>;
  const Survey<Lines> survey(pieces_from<Lines>(board, InEveryLane<Lines>()));
  MoveSets<Lines> candidates;
  const Lines pinnable = survey_moves(board, InEveryLane<Lines>(), survey, required, candidates);
  if ((required & flag::winning) != 0) take_idle_attacks(survey, candidates, [](auto, Piece, Lines) {});
  return LoneMoves<Boards>(candidates, pinnable, Sides()...).list(board, required, out);
}

template <class Boards>
FORKSCAN_FLATTEN_IN_RELEASE Tactic* lone_tactics(const LoneBoard& board, unsigned required, Tactic* out) noexcept {
  return tactics_of<Boards, White, Black>(board, required, out);
}

template <class Us, class Boards>
[[gnu::noinline]] FORKSCAN_FLATTEN_IN_RELEASE Tactic* winning_moves_of(const LoneBoard& board, Tactic* out) noexcept {
  return tactics_of<Boards, Us>(board, safe_double_attack | flag::winning, out);
}

template <class Boards>
Tactic* lone_winning_moves(const LoneBoard& board, Tactic* out) noexcept {
  return board.movers == board.by_color[White::index] ? winning_moves_of<White, Boards>(board, out)
                                                      : winning_moves_of<Black, Boards>(board, out);
}

// The indices of each plane's square a1 in both views, as the two halves of a word.
struct PlaneStarts {
  std::uint32_t of[2 * fork_plane::count];
};

inline constexpr PlaneStarts plane_starts = [] {
  PlaneStarts starts{};
  for (int plane = 0; plane < 2 * fork_plane::count; ++plane)
    starts.of[plane] = std::bit_cast<std::uint32_t>(internal::both_views(static_cast<std::uint16_t>(64 * plane)));
  return starts;
}();

// ForkPlanes for one board.
template <class Boards>
struct LoneForkPlanes {
  alignas(64) Bitboard words[2 * fork_plane::count];

  void put(int plane, FourLines<Boards> squares) noexcept { words[plane] = squares.words[0]; }

  // Lists the indices, and returns their end.
  Views<std::uint16_t>* list(Views<std::uint16_t>* out) const noexcept {
    Bitboard in_use = 0;
#pragma GCC unroll 40
    for (std::size_t plane = 0; plane < 2 * fork_plane::count; plane += lanes<Boards>)
      in_use |= Bitboard{filled(load_lanes<Boards>(words + plane)).bits()} << plane;
    for (; in_use != 0; in_use &= in_use - 1) {
      const int plane = __builtin_ctzll(in_use);
      const auto in_both_views = [start = plane_starts.of[plane]](std::uint32_t square) {
        constexpr std::uint32_t both_halves = 0x10001;
        return __builtin_bit_cast(Views<std::uint16_t>, start ^ square * both_halves);
      };
      out += list_squares_as<Boards, usual_squares>(words[plane], in_both_views, out);
    }
    return out;
  }
};

template <class Boards>
FORKSCAN_FLATTEN_IN_RELEASE Views<std::uint16_t>* lone_forks(const LoneBoard& board,
                                                             Views<std::uint16_t>* out) noexcept {
  using Lines = FourLines<Boards>;
  const Survey<Lines> survey(pieces_from<Lines>(board, InEveryLane<Lines>()));
  LoneForkPlanes<Boards> planes;
  const auto view = [&](auto direction) { return survey.ahead(direction); };
  begin_fork_planes(survey.board, view, planes);

  MoveSets<Lines> candidates;
  const Lines pinnable = survey_moves(board, InEveryLane<Lines>(), survey, safe_double_attack, candidates);
  Lines idle[2][6] = {};
  take_idle_attacks(survey, candidates, [&]<class Us>(Us, Piece piece, Lines squares) {
    idle[Us::index][static_cast<int>(piece)] |= squares;
  });
  for_each_side([&]<class Us>(Us) {
#pragma GCC unroll 6
    for (int piece = 0; piece < 6; ++piece)
      planes.put(fork_plane::count * Us::index + fork_plane::safe + piece, total(idle[Us::index][piece]));
  });

  const LoneMoves<Boards> moves(candidates, pinnable, White(), Black());
  Tactic tactics[max_tactics];
  const Tactic* const end = moves.list(board, safe_double_attack, tactics);
  for (const Tactic* tactic = tactics; tactic != end; ++tactic)
    add_tactic(*tactic, [&](int plane) -> Bitboard& { return planes.words[plane]; });
  return planes.list(out);
}

}  // namespace forkscan::generic
