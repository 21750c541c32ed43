#include "chess/san.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"

namespace forkscan {
namespace {

constexpr Piece no_piece{6};

constexpr auto pieces_by_capital = [] {
  std::array<Piece, 256> table{};
  table.fill(no_piece);
  for (const Piece piece : all_pieces) table[letter_of(Color::white, piece)] = piece;
  return table;
}();

constexpr Piece piece_named(char capital) { return pieces_by_capital[static_cast<unsigned char>(capital)]; }

// All that the text says of a move.
struct Wording {
  Piece piece = no_piece, promotion = Piece::pawn;
  Bitboard origins = ~Bitboard{0};
  Square to = no_square;
};

// Removes what follows the destination, and returns the promotion in it.
Piece take_suffix(std::string_view& text) {
  while (!text.empty() && std::string_view("+#!?").contains(text.back())) text.remove_suffix(1);
  for (const std::string_view mark : {"e.p.", "ep"})
    if (text.ends_with(mark)) text.remove_suffix(mark.size());
  if (text.size() < 3 || !is_letter(text.back())) return Piece::pawn;
  const Piece promotion = piece_named(static_cast<char>(text.back() & ~' '));
  if (promotion == no_piece || promotion == Piece::pawn) return Piece::pawn;
  text.remove_suffix(text[text.size() - 2] == '=' || text[text.size() - 2] == '/' ? 2 : 1);
  return promotion;
}

// Leaves `to` as no_square if the text has another shape.
Wording read_wording(std::string_view text, Piece promotion) {
  Wording wording{.promotion = promotion};
  if (text.size() < 2) return wording;
  const Square to = to_square(text[text.size() - 2], text.back());
  text.remove_suffix(2);
  // The destination's file follows, so these reads stay inside the move.
  wording.piece = piece_named(*text.data());
  text.remove_prefix(wording.piece != no_piece && !text.empty() ? 1 : 0);
  text.remove_prefix(*text.data() == 'x' && text.size() == 1 ? 1 : 0);
  if (!text.empty()) {
    if (is_file_letter(text[0])) wording.origins = whole_file(text[0] - 'a'), text.remove_prefix(1);
    if (!text.empty() && is_rank_digit(text[0])) wording.origins &= whole_rank(text[0] - '1'), text.remove_prefix(1);
    if (text.size() > 1 || (text.size() == 1 && text[0] != 'x' && text[0] != '-' && text[0] != ':')) return wording;
  }
  wording.to = to;
  return wording;
}

// The mover's pieces that fit the wording and reach its destination, whatever becomes of the king.
Bitboard fitting_origins(const Board& board, const Wording& wording) {
  const Bitboard own = board[board.turn] & wording.origins;
  if (wording.piece != no_piece && wording.piece != Piece::pawn)
    return wording.promotion != Piece::pawn
               ? 0
               : own & board[wording.piece] & attacks(wording.piece, board.turn, wording.to, board.occupied());
  if (contains(back_ranks, wording.to) == (wording.promotion == Piece::pawn) || wording.promotion == Piece::king)
    return 0;
  const Bitboard pawns = own & board[Piece::pawn];
  if (contains(board.occupied(), wording.to) || wording.to == board.en_passant)
    return wording.origins == ~Bitboard{0} ? 0 : pawns & pawn_attacks(!board.turn, wording.to);
  const int back = board.turn == Color::white ? -8 : 8;
  const Bitboard behind = std::rotl(bit(wording.to) & ~home_rank(board.turn), back);
  const Bitboard crossed = behind & ~board.occupied() & whole_rank(board.turn == Color::white ? 2 : 5);
  return pawns & (behind | std::rotl(crossed, back));
}

// Move() if it is not legal.
Move coordinate_move(const Board& board, Move move) {
  if (is_legal(board, move)) return move;
  const Move castling = castling_move(board, move.to() > move.from());
  const bool spells_castling = castling && move == Move(castling.from(), castling_landings(castling).king);
  return spells_castling && may_castle(board, castling) ? castling : Move();
}

Move parse_castling(const Board& board, std::string_view text, std::string_view whole) {
  const bool kingside = is_one_of(text, {"O-O", "0-0", "o-o", "OO"});
  if (!kingside && !is_one_of(text, {"O-O-O", "0-0-0", "o-o-o", "OOO"})) reject("unreadable move", whole);
  const Move move = castling_move(board, kingside);
  if (!move || !may_castle(board, move)) reject(illegal_move, whole);
  return move;
}

// As much of the origin's name as tells the move from others.
std::string distinction(const Board& board, Move move) {
  Bitboard rivals = 0;
  for (const Square other : SquaresOf(pieces_of(board, board.turn, piece_on(board, move.from())) ^ bit(move.from())))
    if (is_legal(board, Move(other, move.to()))) rivals |= bit(other);
  if (rivals == 0) return "";
  std::string origin = square_name(move.from());
  if ((rivals & whole_file(file_of(move.from()))) == 0) return origin.substr(0, 1);
  return (rivals & whole_rank(rank_of(move.from()))) == 0 ? origin.substr(1) : origin;
}

}  // namespace

Move parse_move(const Board& board, std::string_view text) {
  const std::string_view whole = text;
  const Piece promotion = text.empty() || is_rank_digit(text.back()) ? Piece::pawn : take_suffix(text);
  const Wording wording = read_wording(text, promotion);
  if (wording.to == no_square) return parse_castling(board, text, whole);

  Move found;
  if (wording.piece == no_piece && !several(wording.origins)) {
    found = coordinate_move(board, Move(first_square(wording.origins), wording.to, promotion));
  } else if (!contains(board[board.turn], wording.to)) {
    for (const Square from : SquaresOf(fitting_origins(board, wording))) {
      const Move move(from, wording.to, promotion);
      if (!leaves_king_safe(board, move)) continue;
      if (found) reject("ambiguous move", whole);
      found = move;
    }
  }
  if (!found) reject(illegal_move, whole);
  return found;
}

bool looks_like_uci(std::string_view text) {
  return (text.size() == 4 || (text.size() == 5 && is_letter(text[4]))) && to_square(text[0], text[1]) != no_square &&
         to_square(text[2], text[3]) != no_square;
}

std::string to_san(const Position& position, Move move) {
  const Piece piece = piece_on(position, move.from());
  std::string san;
  if (is_castling(position, move)) {
    san = move.to() > move.from() ? "O-O" : "O-O-O";
  } else {
    if (piece != Piece::pawn) san = letter_of(Color::white, piece) + distinction(position, move);
    else if (is_capture(position, move)) san = square_name(move.from()).substr(0, 1);
    if (is_capture(position, move)) san += 'x';
    san += square_name(move.to());
    if (move.promotes()) (san += '=') += letter_of(Color::white, move.promotion());
  }
  if (const Position next = after(position, move); in_check(next)) san += has_legal_move(next) ? '+' : '#';
  return san;
}

std::string to_uci(const Board& board, Move move) {
  const bool two_steps = is_castling(board, move) && castles_as_standard(board);
  std::string uci = square_name(move.from()) + square_name(two_steps ? castling_landings(move).king : move.to());
  if (move.promotes()) uci += letter_of(Color::black, move.promotion());
  return uci;
}

}  // namespace forkscan
