#include "chess/setup.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "chess/spelling.hpp"

namespace forkscan {
namespace {

bool take_keyword(std::string_view& text, std::string_view keyword) {
  std::string_view rest = text;
  if (take_word(rest) != keyword) return false;
  text = rest;
  return true;
}

// "12.Nf3" and "12...Nf6" lose their numbers; "0-0" has none.
std::string_view without_number(std::string_view word) {
  std::string_view rest = word;
  take_while(rest, is_digit);
  return take_while(rest, [](char letter) { return letter == '.'; }).empty() ? word : rest;
}

}  // namespace

Position parse_setup(std::string_view typed) {
  const std::string plain = respelled(typed);
  std::string_view text = plain;
  take_keyword(text, "position");
  if (take_keyword(text, "startpos")) return after_moves(start_position(), text);
  take_keyword(text, "fen");
  // The keyword ends a FEN that lacks its last fields.
  if (const std::size_t keyword = text.find(" moves"); keyword != npos)
    return after_moves(parse_fen(text.substr(0, keyword), FenFields::two_or_more), text.substr(keyword));
  Position position;
  take_fen(text, position, FenFields::two_or_more);
  return after_moves(position, text);
}

Position after_moves(Position position, std::string_view moves) {
  take_keyword(moves, "moves");
  for (std::string_view word = take_word(moves); !word.empty(); word = take_word(moves)) {
    const std::string_view move = without_number(word);
    if (move.empty()) continue;
    try {
      play(position, parse_move(position, move));
    } catch (const BadRecord& bad) {
      const char* const dots = position.turn == Color::white ? ". " : "... ";
      reject(bad.reason, std::to_string(position.fullmove) + dots + std::string(move));
    }
  }
  return position;
}

}  // namespace forkscan
