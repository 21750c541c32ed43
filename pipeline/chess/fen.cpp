#include "chess/fen.hpp"

#include <utility>

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen_board.hpp"

namespace forkscan {
namespace {

// What may follow a FEN without a space.
constexpr auto field_ends = byte_set(";|[,");
constexpr bool ends_field(char letter) { return field_ends[static_cast<unsigned char>(letter)]; }

constexpr std::string_view take_field(std::string_view& text) {
  // Most are one letter between two spaces.
  if (text.size() > 2 && text[0] == ' ' && text[2] == ' ' && !ends_field(text[1])) {
    text.remove_prefix(2);
    return {text.data() - 1, 1};
  }
  text = trim_front(text);
  return take_while(text, [](char letter) { return !ends_field(letter); });
}

Bitboard castling_rooks(std::string_view field, const Board& board) {
  Bitboard rooks = 0, stale = 0;
  if (field == "-") return rooks;
  for (const char letter : field) {
    const Color color = letter >= 'a' ? Color::black : Color::white;
    const char lower = static_cast<char>(letter | ' ');
    if (lower == 'k' || lower == 'q') {
      const Bitboard rook = outermost(board, color, home_rank(color), lower == 'k');
      rooks |= rook;
      // Some programs write KQkq after every board. Where a king has left the e-file and one of its letters finds
      // no rook, its other letter is such a leftover too, and no right of Chess960.
      if (rook == 0 && (pieces_of(board, color, Piece::king) & whole_file(4)) == 0) stale |= home_rank(color);
    } else if (is_file_letter(lower)) {
      rooks |= home_rank(color) & whole_file(lower - 'a');
    } else if (letter != '-') {
      reject("bad castling field in the FEN", field);
    }
  }
  return rooks & ~stale;
}

Square en_passant_square(std::string_view field) {
  if (field == "-") return no_square;
  const Square square = field.size() == 2 ? to_square(static_cast<char>(field[0] | ' '), field[1]) : no_square;
  if (square == no_square) reject("bad en-passant field in the FEN", field);
  return square;
}

// Leaves `text` as it is if no whole number comes next.
bool take_counter(std::string_view& text, std::uint16_t& counter) {
  std::string_view rest = trim_front(text);
  unsigned value = 0;
  const std::string_view digits = take_while(rest, [&](char letter) {
    if (is_digit(letter)) value = std::min(10 * value + (letter - '0'), 0x10000U);
    return is_digit(letter);
  });
  if (digits.empty() || (!rest.empty() && !ends_field(rest[0]))) return false;
  if (value > 0xFFFF) reject("a counter in the FEN is above 65535", digits);
  counter = value;
  text = rest;
  return true;
}

// A rank as FEN spells it, with room for its pieces. With a1, d1 and e1 occupied it is "_2__3".
struct RankText {
  std::array<char, 8> letters{};
  std::array<std::uint8_t, 8> place_of_file{};
  std::uint8_t length = 0;
};

// By the rank's occupied files.
constexpr std::array<RankText, 256> rank_texts = [] {
  std::array<RankText, 256> texts;
  for (unsigned occupied = 0; occupied < texts.size(); ++occupied) {
    RankText& text = texts[occupied];
    for (unsigned file = 0; file < 8; ++file) {
      if (contains(occupied, file)) text.place_of_file[file] = text.length++;
      else if (file > 0 && !contains(occupied, file - 1)) ++text.letters[text.length - 1];
      else text.letters[text.length++] = '1';
    }
  }
  return texts;
}();

// The ranks are laid out first and the pieces put in afterwards, so that no branch depends on a square.
void append_board(std::string& out, const Board& board) {
  const auto text_of = [&](unsigned rank) -> const RankText& {
    return rank_texts[board.occupied() >> 8 * rank & 0xFF];
  };
  std::array<char, 8 * (8 + 1)> letters;
  std::array<unsigned, 8> starts;
  unsigned length = 0;
  for (int rank = 7; rank >= 0; --rank) {
    starts[rank] = length;
    std::ranges::copy(text_of(rank).letters, &letters[length]);
    length += text_of(rank).length;
    letters[length++] = '/';
  }
  for (const Square square : SquaresOf(board.occupied()))
    letters[starts[rank_of(square)] + text_of(rank_of(square)).place_of_file[file_of(square)]] =
        letter_of(color_on(board, square), piece_on(board, square));
  out.append(letters.data(), length - 1);
}

// A rook's file is written only where K or Q would mean another rook.
void append_castling(std::string& out, const Board& board) {
  if (board.castling == 0) out += '-';
  for (const Color color : both_colors) {
    for (const bool kingside : {true, false}) {
      const Bitboard rook = on_wing(board, color, board.castling, kingside);
      if (rook == 0) continue;
      if (rook == outermost(board, color, home_rank(color), kingside))
        out += letter_of(color, kingside ? Piece::king : Piece::queen);
      else out += static_cast<char>((color == Color::white ? 'A' : 'a') + file_of(first_square(rook)));
    }
  }
}

bool take_fields(std::string_view& line, Position& position, FenFields fields) {
  const std::string_view whole = trim_front(line);
  std::string_view text = whole;  // A copy, which can stay in registers.
  take_board(text, position);
  const std::string_view turn = take_field(text), castling = take_field(text), passed = take_field(text);
  if (turn.empty() || (passed.empty() && fields != FenFields::two_or_more)) reject("the FEN lacks fields", whole);
  const int side = turn.size() == 1 ? turn[0] | ' ' : 0;
  if (side != 'w' && side != 'b') reject("the FEN's side to move is neither w nor b", turn);
  position.turn = side == 'w' ? Color::white : Color::black;
  position.castling = castling_rooks(castling, position);
  position.en_passant = passed.empty() ? no_square : en_passant_square(passed);
  position.halfmove = position.fullmove = 0;
  if (fields != FenFields::just_four && take_counter(text, position.halfmove)) take_counter(text, position.fullmove);
  const bool numbered = position.fullmove != 0;
  if (!numbered) position.fullmove = 1;
  accept(position);
  line = trim_front(text);
  return numbered;
}

// Takes " 12". Unlike take_counter() it does not look at what follows.
bool take_short_number(std::string_view& text, std::uint16_t& number) {
  if (!take(text, " ")) return false;
  unsigned value = 0;
  const std::size_t digits = take_digits(text, value);
  number = value;
  return digits > 0 && digits < 5;
}

// Takes "-", or letters of "KQkq" in that order if the kings and the rooks stand where standard chess has them.
bool take_standard_castling(std::string_view& text, Board& board) {
  board.castling = 0;
  if (take(text, "-")) return true;
  using Right = std::pair<std::string_view, Square>;
  for (const auto& [letter, corner] : {Right("K", 7), Right("Q", 0), Right("k", 63), Right("q", 56)})
    if (take(text, letter)) board.castling |= bit(corner);
  const bool has_rooks = (board.castling & ~at_home(board, board[Piece::rook])) == 0;
  return board.castling != 0 && has_rooks && castles_as_standard(board);
}

// Takes a whole line with single spaces and four or six fields. A missing move number is left as 0.
bool take_usual_fields(std::string_view& line, Position& position) {
  std::string_view text = line;
  if (!take_usual_board(text, position) || text.size() < 3 || text[0] != ' ' || text[2] != ' ') return false;
  position.turn = text[1] == 'w' ? Color::white : Color::black;
  if (text[1] != "wb"[std::to_underlying(position.turn)]) return false;
  text.remove_prefix(3);
  if (!take_standard_castling(text, position) || !take(text, " ")) return false;
  position.en_passant = no_square;
  if (!take(text, "-")) {
    if (text.size() >= 2) position.en_passant = to_square(text[0], text[1]);
    if (position.en_passant == no_square) return false;
    text.remove_prefix(2);
  }
  position.halfmove = position.fullmove = 0;
  if (text.starts_with(' ') &&
      !(take_short_number(text, position.halfmove) && take_short_number(text, position.fullmove)))
    return false;
  if (!take_line_end(text)) return false;
  line = text;
  return true;
}

}  // namespace

std::size_t take_usual_fen_lines(std::string_view& text, std::uint64_t offset, std::vector<Row>& rows) {
  const std::size_t had = rows.size();
  text = tuned_to_cpu([&rows, offset, text] {
    for (std::string_view rest = text;;) {
      const std::string_view line = rest;
      Row& row = add_row(rows, offset + text.size() - rest.size());
      Position& position = row.position;
      if (!take_usual_fields(rest, position) || flaw_of(position) != nullptr) {
        rows.pop_back();
        return line;
      }
      if (position.en_passant != no_square) drop_unsupported_rights(position);
      row.has_ply = position.fullmove != 0;
      if (!row.has_ply) position.fullmove = 1;
    }
  });
  return rows.size() - had;
}

bool take_fen(std::string_view& line, Position& position, FenFields fields) {
  return tuned_to_cpu([&] { return take_fields(line, position, fields); });
}

bool read_fen(std::string_view text, Position& position, FenFields fields) {
  const bool numbered = take_fen(text, position, fields);
  if (!text.empty()) reject("stray text after the FEN", text);
  return numbered;
}

Position parse_fen(std::string_view text, FenFields fields) {
  Position position;
  read_fen(text, position, fields);
  return position;
}

void append_fen(std::string& out, const Position& position) {
  append_board(out, position);
  out += position.turn == Color::white ? " w " : " b ";
  append_castling(out, position);
  out += ' ';
  out += position.en_passant == no_square ? "-" : square_name(position.en_passant);
  for (const unsigned counter : {position.halfmove, position.fullmove}) (out += ' ') += std::to_string(counter);
}

std::string to_fen(const Position& position) {
  std::string fen;
  append_fen(fen, position);
  return fen;
}

}  // namespace forkscan
