// The sparse input sets for NNUE training. An index layout never changes under its name.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "encode/mailbox.hpp"
#include "forkscan/batch.hpp"

namespace forkscan {

using Feature = Views<std::uint32_t>;

// Writes a board's active inputs and returns their end.
using Encoder = Feature*(const Board& board, Feature* out);
// The same for one row of a batch that was evaluated with_proofs().
using ProofEncoder = Feature*(const Results& proofs, std::size_t row, Feature* out);

constexpr Request with_proofs(Request request) {
  request.tactics = Level::winning;
  request.prove = true;
  return request;
}

struct FeatureSet {
  std::string_view name;
  std::size_t size;
  std::size_t most_active;        // On any accepted board.
  std::size_t usual_most_active;  // Enough for real games: see docs/features.md.
  Encoder* encode;                // Null for `forks`, which the kernels compute.
  // Where a set has this, it is quicker than `encode`: one board's proofs leave most lanes idle.
  ProofEncoder* from_proofs = nullptr;

  // Encodes `board`, which is that `row` of `proofs`, in the quickest way. Other sets do not look at the proofs.
  Feature* encode_row(const Board& board, const Results& proofs, std::size_t row, Feature* out) const {
    return from_proofs != nullptr ? from_proofs(proofs, row, out) : encode(board, out);
  }
};

// A new set is a file in this folder and a line in feature_sets.cpp.
std::span<const FeatureSet> feature_sets();
// Throws UsageError.
const FeatureSet& feature_set(std::string_view name);

Encoder encode_chess768, encode_halfkp, encode_halfkav2_hm_22528, encode_halfkav2_hm_24576, encode_threats_59808,
    encode_threats_79856, encode_pp_3wide, encode_forks_proven;
ProofEncoder forks_proven_from_proofs;

inline constexpr std::size_t forks_proven_size = 20;

// What a view XORs onto each square: Black's flips the ranks, and either may mirror the files.
constexpr unsigned orientation(Color view, bool mirrored) { return 56 * std::to_underlying(view) ^ (mirrored ? 7 : 0); }

constexpr bool king_is_east(const Board& board, Color view) { return file_of(king_of(board, view)) >= 4; }

// By kind: where the piece's 64 inputs start in each view. `start(piece, is_enemy)` gives one of those.
template <class Start>
constexpr std::array<Feature, kinds> piece_starts(Start start) {
  std::array<Feature, kinds> starts{};
  for (unsigned kind = 0; kind < kinds; ++kind)
    starts[kind] = {start(kind % 6, kind / 6), start(kind % 6, 1 - kind / 6)};
  return starts;
}

// Both views in one word, so that one operation serves both.
constexpr std::uint64_t as_word(Feature views) { return std::bit_cast<std::uint64_t>(views); }

// One input for each of `pieces`: in each view, `base + starts[kind] + (square ^ turned)`.
inline Feature* encode_each_piece(const Board& board, Bitboard pieces, const std::array<Feature, kinds>& starts,
                                  Feature base, Feature turned, Feature* out) {
  const auto mailbox = mailbox_of(board);
  for (const Square square : SquaresOf(pieces))
    *out++ = std::bit_cast<Feature>(as_word(base) + as_word(starts[mailbox[square]]) +
                                    (square * as_word({1, 1}) ^ as_word(turned)));
  return out;
}

}  // namespace forkscan
