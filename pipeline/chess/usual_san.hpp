// A short cut for the moves that nearly all of a game consists of.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "chess/fen.hpp"
#include "chess/plain_moves.hpp"

namespace forkscan {

// What one letter may mean in a move.
struct SanLetter {
  // As the first letter, which is a piece's capital or a pawn's file.
  Bitboard origins = 0;
  Bitboard barred = 0;  // The destinations that need a promotion.
  Piece piece = Piece::pawn;

  bool is_suffix = false;
  Bitboard file_or_rank = 0;  // As the b of Nbd7.
};

inline constexpr auto san_letters = [] {
  std::array<SanLetter, 256> table{};
  for (const Piece piece : {Piece::knight, Piece::bishop, Piece::rook, Piece::queen, Piece::king})
    table[letter_of(Color::white, piece)] = {.origins = ~Bitboard{0}, .piece = piece};
  for (unsigned at = 0; at < 8; ++at) {
    table['a' + at] = {.origins = whole_file(at), .barred = back_ranks, .file_or_rank = whole_file(at)};
    table['1' + at] = {.file_or_rank = whole_rank(at)};
  }
  for (const char suffix : {'+', '#', '!', '?'}) table[suffix].is_suffix = true;
  return table;
}();

constexpr const SanLetter& san_letter(char letter) { return san_letters[static_cast<unsigned char>(letter)]; }

// Reads e4, exd5, Nf3, Nbd7 and R1xe2+!? as parse_move() does, but leaves the king's safety to the caller. For all else
// it gives nothing: castling, promotion, en passant, other spellings, moves that two pieces can make, and faults.
inline std::optional<PlainMove> usual_move(const Board& board, std::string_view text) {
  while (!text.empty() && san_letter(text.back()).is_suffix) text.remove_suffix(1);
  if (text.size() < 2) return {};
  const Square to = to_square(text[text.size() - 2], text.back());
  if (to == no_square) return {};
  const Piece piece = san_letter(text[0]).piece;
  if (contains(board[board.turn] | san_letter(text[0]).barred, to)) return {};

  Bitboard origins = san_letter(text[0]).origins & pieces_of(board, board.turn, piece);
  const bool has_cross = text[std::max<std::size_t>(text.size(), 3) - 3] == 'x';
  if (const std::size_t leading_letters = text.size() - 2 - (has_cross ? 1 : 0); leading_letters > 1) {
    if (leading_letters > 2 || piece == Piece::pawn) return {};
    origins &= san_letter(text[1]).file_or_rank;
  }
  // Look back from the destination, as the other colour would.
  const Reach& back = open_reach[std::to_underlying(board.turn) ^ 1][to];
  const Bitboard occupied = board.occupied();
  const bool is_pawn_step = (std::to_underlying(piece) | (occupied >> to & 1)) == 0;  // A pawn, to an empty square.
  origins &= either(is_pawn_step, back.pawn_sources, back.attacks[std::to_underlying(piece)]);
  origins &= seen_from(to, occupied);
  if (origins == 0 || several(origins)) return {};
  return PlainMove{first_square(origins), to};
}

}  // namespace forkscan
