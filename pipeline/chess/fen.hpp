// Forsyth-Edwards notation, with castling rights as KQkq or as rook files.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "chess/row.hpp"

namespace forkscan {

// With `just_four`, numbers after the en-passant field are left for the caller.
enum class FenFields : std::uint8_t { four_or_more, two_or_more, just_four };

// Reads the FEN that `line` begins with, and leaves the rest. Returns whether it had a move number.
// Throws BadRecord for bad notation and for a position that is not accepted.
bool take_fen(std::string_view& line, Position& position, FenFields fields = FenFields::four_or_more);
// The same where the FEN is all of `text`.
bool read_fen(std::string_view text, Position& position, FenFields fields = FenFields::four_or_more);
Position parse_fen(std::string_view text, FenFields fields = FenFields::four_or_more);

// A short cut: takes lines, with their line feeds, while each is a sound FEN in its usual spelling and nothing else.
// Adds the rows that take_fen() would fill, and says how many. `offset` is that of `text`.
std::size_t take_usual_fen_lines(std::string_view& text, std::uint64_t offset, std::vector<Row>& rows);

// Whether `text` begins with something meant as a board, sound or not.
bool begins_with_board(std::string_view text);

void append_fen(std::string& out, const Position& position);
std::string to_fen(const Position& position);

constexpr char letter_of(Color color, Piece piece) {
  return "PNBRQKpnbrqk"[6 * std::to_underlying(color) + std::to_underlying(piece)];
}

}  // namespace forkscan
