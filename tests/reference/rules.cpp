#include "reference/rules.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace reference {
namespace {

constexpr std::string_view types = "pnbrqk";

// -1 beyond the board.
int step(int square, Direction direction) {
  const int file = square % 8 + direction.east, rank = square / 8 + direction.north;
  return file < 0 || file > 7 || rank < 0 || rank > 7 ? -1 : 8 * rank + file;
}

char letter(char type, int side) { return side == white ? static_cast<char>(std::toupper(type)) : type; }
int ahead(int side) { return side == white ? 1 : -1; }

std::vector<Direction> steps_of(char piece, int side) {
  if (piece == 'p') return {{-1, ahead(side)}, {1, ahead(side)}};
  if (piece == 'n') return {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
  return slides_of(piece == 'k' ? 'q' : piece);
}

Squares from_to(int one, int other) {
  Squares squares;
  for (int square = std::min(one, other); square <= std::max(one, other); ++square) squares.push_back(square);
  return squares;
}

int kings_landing(Move castling) { return castling.from / 8 * 8 + (castling.to > castling.from ? 6 : 2); }

bool castling_is_open(const Game& game, Move move) {
  for (const Squares& path : {from_to(move.from, kings_landing(move)), from_to(move.to, game.landing(move))})
    for (const int square : path)
      if (square != move.from && square != move.to && game.color(square) != nobody) return false;
  return std::ranges::all_of(from_to(move.from, kings_landing(move)),
                             [&](int square) { return game.attackers(1 - game.turn, square).empty(); });
}

Squares destinations(const Game& game, int from) {
  Squares squares;
  const bool pawn = game.type(from) == 'p';
  for (const int to : game.attacks(from))
    if (pawn ? game.color(to) == 1 - game.turn || to == game.en_passant : game.color(to) != game.turn)
      squares.push_back(to);
  const int one = from + 8 * ahead(game.turn), two = one + 8 * ahead(game.turn);
  if (pawn && game.color(one) == nobody) {
    squares.push_back(one);
    if (from / 8 == (game.turn == white ? 1 : 6) && game.color(two) == nobody) squares.push_back(two);
  }
  return squares;
}

Game scattered(std::mt19937& random) {
  while (true) {
    Game game{.turn = static_cast<int>(random() % 2)};
    const auto drop = [&](char type, int side, unsigned first, unsigned count) {
      int square = 0;
      do square = static_cast<int>(first + random() % count);
      while (game.color(square) != nobody);
      game.letters[square] = letter(type, side);
      return square;
    };
    const bool castles = random() % 2 == 0;
    for (const int side : {white, black}) {
      const int king = castles ? drop('k', side, 56 * side, 8) : drop('k', side, 0, 64);
      if (!castles) continue;
      const int rook = drop('r', side, 56 * side, 8), other = drop('r', side, 56 * side, 8);
      game.castling_rooks.push_back(rook);
      if ((rook < king) != (other < king)) game.castling_rooks.push_back(other);
    }
    for (unsigned left = random() % 27; left > 0; --left) {
      const char type = "ppppnbrq"[random() % 8];
      drop(type, static_cast<int>(random() % 2), type == 'p' ? 8 : 0, type == 'p' ? 48 : 64);
    }
    if (!game.in_check(1 - game.turn)) return game;
  }
}

Game shuffled_start(std::mt19937& random) {
  std::string rank = "rnbqkbnr";
  do std::ranges::shuffle(rank, random);
  while (rank.find('r') > rank.find('k') || rank.rfind('r') < rank.find('k'));
  Game game;
  for (int file = 0; file < 8; ++file) {
    for (const int side : {white, black}) {
      game.letters[56 * side + file] = letter(rank[file], side);
      game.letters[8 + 40 * side + file] = letter('p', side);
      if (rank[file] == 'r') game.castling_rooks.push_back(56 * side + file);
    }
  }
  return game;
}

}  // namespace

std::vector<Direction> slides_of(char piece) {
  if (piece == 'b') return {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  if (piece == 'r') return {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  if (piece == 'q') return {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  return {};
}

bool has(const Squares& squares, int square) { return std::ranges::contains(squares, square); }

forkscan::Bitboard bits(const Squares& squares) {
  forkscan::Bitboard set = 0;
  for (const int square : squares) set |= forkscan::Bitboard{1} << square;
  return set;
}

Squares named(const std::string& names) {
  Squares squares;
  std::istringstream words(names);
  for (std::string name; words >> name;) squares.push_back(name[0] - 'a' + 8 * (name[1] - '1'));
  return squares;
}

int Game::color(int square) const { return letters[square] == '.' ? nobody : letters[square] < 'a' ? white : black; }
char Game::type(int square) const { return static_cast<char>(std::tolower(letters[square])); }
int Game::value(int square) const { return std::array{1, 3, 3, 5, 9, 100}.at(types.find(type(square))); }
int Game::king(int side) const { return static_cast<int>(letters.find(letter('k', side))); }

Squares Game::pieces(int side) const {
  Squares squares;
  for (int square = 0; square < 64; ++square)
    if (color(square) == side) squares.push_back(square);
  return squares;
}

Squares Game::line_up(int square, Direction direction) const {
  Squares met;
  while ((square = step(square, direction)) >= 0)
    if (color(square) != nobody) met.push_back(square);
  return met;
}

Squares Game::attacks(char piece, int side, int square) const {
  Squares squares;
  const bool slides = piece == 'b' || piece == 'r' || piece == 'q';
  for (const Direction direction : steps_of(piece, side)) {
    for (int to = step(square, direction); to >= 0; to = step(to, direction)) {
      squares.push_back(to);
      if (!slides || color(to) != nobody) break;
    }
  }
  return squares;
}

Squares Game::attackers(int side, int square) const {
  Squares found;
  // A piece attacks the square if one of its type, but of the other colour, would attack it from there.
  for (const char piece : types)
    for (const int from : attacks(piece, 1 - side, square))
      if (letters[from] == letter(piece, side)) found.push_back(from);
  return found;
}

std::vector<Move> Game::legal_moves() const {
  std::vector<Move> moves;
  for (const int from : pieces(turn))
    for (const int to : destinations(*this, from))
      for (const char promotion : std::string_view(type(from) == 'p' && (to < 8 || to > 55) ? "nbrq" : " "))
        moves.push_back({from, to, promotion});
  for (const int rook : castling_rooks)
    if (color(rook) == turn && castling_is_open(*this, {king(turn), rook})) moves.push_back({king(turn), rook});
  std::erase_if(moves, [&](Move move) { return after(move).in_check(turn); });
  return moves;
}

int Game::landing(Move move) const {
  return color(move.to) == turn ? move.from / 8 * 8 + (move.to > move.from ? 5 : 3) : move.to;
}

Game Game::passed() const { return {letters, 1 - turn, castling_rooks, -1}; }

Game Game::after(Move move) const {
  Game next = passed();
  next.letters[move.from] = next.letters[move.to] = '.';
  if (color(move.to) == turn) {
    next.letters[kings_landing(move)] = letter('k', turn);
    next.letters[landing(move)] = letter('r', turn);
  } else {
    next.letters[move.to] = move.promotion == ' ' ? letters[move.from] : letter(move.promotion, turn);
  }
  if (type(move.from) == 'p' && move.to == en_passant) next.letters[move.to - 8 * ahead(turn)] = '.';
  if (type(move.from) == 'p' && std::abs(move.to - move.from) == 16) next.en_passant = (move.from + move.to) / 2;
  std::erase_if(next.castling_rooks, [&](int rook) {
    return rook == move.from || rook == move.to || (type(move.from) == 'k' && color(rook) == turn);
  });
  return next;
}

forkscan::Board Game::board() const {
  forkscan::Board board{.by_color = {bits(pieces(white)), bits(pieces(black))},
                        .castling = bits(castling_rooks),
                        .en_passant = en_passant < 0 ? forkscan::no_square : static_cast<forkscan::Square>(en_passant),
                        .turn = static_cast<forkscan::Color>(turn)};
  for (int square = 0; square < 64; ++square)
    if (color(square) != nobody) board.by_piece.at(types.find(type(square))) |= bits({square});
  return board;
}

std::string Game::fen() const {
  std::string text;
  for (int rank = 7; rank >= 0; --rank) {
    for (const char there : letters.substr(std::size_t{8} * rank, 8)) {
      if (there != '.') text += there;
      else if (!text.empty() && std::isdigit(text.back()) != 0) ++text.back();
      else text += '1';
    }
    text += rank > 0 ? "/" : turn == white ? " w " : " b ";
  }
  for (const int rook : castling_rooks) text += letter(static_cast<char>('a' + rook % 8), color(rook));
  text += castling_rooks.empty() ? "- " : " ";
  if (en_passant < 0) return text + '-';
  return text + static_cast<char>('a' + en_passant % 8) + static_cast<char>('1' + en_passant / 8);
}

Game from_fen(const std::string& fen) {
  std::string placement, turn, rights, passed;
  std::istringstream(fen) >> placement >> turn >> rights >> passed;
  Game game{.turn = turn == "w" ? white : black, .en_passant = passed == "-" ? -1 : named(passed)[0]};
  int square = 56;
  for (const char there : placement) {
    if (there == '/') square -= 16;
    else if (std::isdigit(there) != 0) square += there - '0';
    else game.letters[square++] = there;
  }
  for (const char right : rights == "-" ? "" : rights) {
    const int name = std::tolower(right), file = name == 'k' ? 7 : name == 'q' ? 0 : name - 'a';
    game.castling_rooks.push_back(file + (right == name ? 56 : 0));
  }
  return game;
}

std::size_t test_positions() {
  const char* const asked = std::getenv("FORKSCAN_TEST_POSITIONS");
  return asked != nullptr ? std::stoul(asked) : 4000;
}

std::vector<Game> random_games(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Game> games;
  while (games.size() < count) {
    const bool from_start = random() % 40 == 0;
    Game game = from_start ? shuffled_start(random) : scattered(random);
    for (int plies = from_start ? 60 : 3; plies > 0 && games.size() < count; --plies) {
      games.push_back(game);
      std::vector<Move> moves = game.legal_moves();
      if (moves.empty()) break;
      std::ranges::shuffle(moves, random);
      const auto offers_en_passant = std::ranges::find_if(moves, [&](Move move) {
        const Game next = game.after(move);
        return next.en_passant >= 0 && std::ranges::any_of(next.attackers(next.turn, next.en_passant),
                                                           [&](int taker) { return next.type(taker) == 'p'; });
      });
      game = game.after(offers_en_passant == moves.end() ? moves[0] : *offers_en_passant);
    }
  }
  return games;
}

}  // namespace reference
