// A position with its labels and its place in the input: what readers give and writers take.
#pragma once

#include <vector>

#include "base/origin.hpp"
#include "chess/moves.hpp"

namespace forkscan {

inline constexpr std::int16_t no_score = -32768;
inline constexpr std::int8_t no_result = -128;
inline constexpr int mate_score = 32000;
// Beyond this a score counts plies to a mate or a tablebase win, and has no unit.
inline constexpr int highest_plain_score = 31000;
// Viridithas counts its mates down from here. They are stored unchanged, so that an export gives the same bytes.
inline constexpr int viridithas_mate_score = 32400, min_viridithas_mate_score = viridithas_mate_score - 256;
inline constexpr std::int16_t stockfish_no_score = 32002;
inline constexpr std::uint32_t no_stored_ply = 0xFFFFFFFF;

// The labels are for the side to move.
struct Row {
  Position position;
  std::uint64_t offset = 0;
  std::uint32_t file = 0;
  Move move{};
  std::int16_t score = no_score;
  std::int8_t result = no_result;
  bool has_ply = true;  // Else the move number is a stand-in.

  // No file keeps the rest.
  bool is_placeholder = false;  // The source's score is a 0 that stands for no search: see placeholders.hpp.
  // No format has both of these, and every stage is slower with a larger row.
  union {
    std::uint32_t stored_ply = no_stored_ply;  // Stockfish's formats hold a ply beside the move number.
    std::uint32_t metadata;                    // Its entry in a MetadataTable that is not empty.
  };
};

inline Row& add_row(std::vector<Row>& rows, std::uint64_t offset) {
  static constexpr Row blank;  // Copying it is faster than the `rep stos` that GCC clears a new one with.
  Row& row = rows.emplace_back(blank);
  row.offset = offset;
  return row;
}

// Stockfish gives this ply to a position that it sampled from a search tree, and that has no game and no result.
inline constexpr unsigned tree_sample_ply = 9999;
inline constexpr std::uint16_t tree_sample_fullmove = tree_sample_ply / 2 + 1;

// A dataset does not keep the stored ply, so the move number and the missing result identify such a row.
constexpr bool is_tree_sample(const Row& row) {
  return row.position.fullmove == tree_sample_fullmove && row.result == no_result;
}

// Turns White's view into the mover's, and back.
constexpr int for_side(Color mover, int value) { return mover == Color::white ? value : -value; }

}  // namespace forkscan
