// Detects placeholder zeros: scores of 0 that a program wrote for positions that it did not search.
#pragma once

#include <cstdlib>
#include <span>

#include "chess/row.hpp"

namespace forkscan {

inline constexpr const char* placeholder_note = "placeholder 0, stored as no score";

// Which of a source's zeros are placeholders. Stockfish's filters write 0 for tactical rows: those in check or before a
// capture. A game in which some capture has another score never has such placeholders.
enum class ZeroScores : std::uint8_t {
  none,
  tactical_by_game,    // Tactical zeros, in a game where several of them contradict the preceding score.
  tactical_in_source,  // Tactical zeros, in any game.
  all,
};

// Each takes the first rows of a source.
ZeroScores classify_stockfish_zeros(std::span<const Row> rows);
ZeroScores classify_text_zeros(std::span<const Row> rows);

inline void clear_placeholder(Row& row) {
  row.score = no_score;
  row.is_placeholder = true;
}

// Clears the placeholders in a slice, and returns their number. Without `has_games`, a game ends where the stored ply
// stops rising.
std::size_t clear_placeholders(std::span<Row> rows, ZeroScores placeholders, bool has_games);

// Marks rows for --drop-placeholder-zeros by nnue-pytorch's rule: the game is not drawn, and its last real score was
// beyond +-100. The rule also matches some real zeros, so it never changes a score.
class PlaceholderFinder {
 public:
  // Call it on the rows of one source in their order, with their plies. A ply that does not rise begins a game.
  void mark(Row& row, unsigned ply) {
    if (ply <= last_ply_) was_lopsided_ = false;
    last_ply_ = ply;
    // Zeros come at random, so this has no branch on them.
    const bool is_zero = row.score == 0, is_decisive = std::abs(row.result) == 1;
    row.is_placeholder = is_zero & is_decisive & was_lopsided_;
    was_lopsided_ = row.score == no_score ? was_lopsided_ : row.is_placeholder | (std::abs(row.score) > 100);
  }

 private:
  unsigned last_ply_ = 0;
  bool was_lopsided_ = false;  // Whether the last true score was beyond 100.
};

}  // namespace forkscan
