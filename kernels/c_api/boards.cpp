#include "c_api/boards.hpp"

#include <bit>

#include "generic/pieces.hpp"

namespace forkscan::c_api {
namespace {

constexpr int most_pieces = 32;

// Every piece must have one colour and one type.
bool sets_agree(const Board& board) noexcept {
  generic::SquareCounts<Bitboard> types;
  for (const Bitboard squares : board.by_piece) types.add(squares);
  return types.once == board.occupied() && types.twice == 0 && (board[Color::white] & board[Color::black]) == 0;
}

bool may_take_king(const Board& board) noexcept {
  using enum Piece;
  const generic::Pieces<Bitboard> pieces{board.occupied(), board[Color::white], board[pawn],  board[knight],
                                         board[bishop],    board[rook],         board[queen], board[king]};
  const Bitboard black_moves = board.turn == Color::black ? generic::everywhere : 0;
  return (generic::attacks_of(board[board.turn], black_moves, pieces) & board[!board.turn] & board[king]) != 0;
}

// For a board whose sets agree.
int check_placement(const Board& board) noexcept {
  for (const Bitboard side : board.by_color)
    if (!std::has_single_bit(side & board[Piece::king])) return FORKSCAN_BAD_KINGS;
  if (std::popcount(board.occupied()) > most_pieces) return FORKSCAN_TOO_MANY_PIECES;
  if ((board[Piece::pawn] & generic::end_ranks) != 0) return FORKSCAN_PAWN_ON_END_RANK;
  return may_take_king(board) ? FORKSCAN_OPPONENT_IN_CHECK : FORKSCAN_OK;
}

bool supports_castling(const Board& board) noexcept {
  Bitboard supported = 0;
  generic::for_each_side([&]<class Us>(Us) {
    const Bitboard at_home = board.by_color[Us::index] & Us::home_rank;
    const Bitboard king = at_home & board[Piece::king], rooks = at_home & board[Piece::rook] & board.castling;
    const Bitboard west_of_king = king - 1;
    if (king != 0) supported |= generic::lowest(rooks & west_of_king) | generic::lowest(rooks & ~west_of_king);
  });
  return supported == board.castling;
}

bool supports_en_passant(const Board& board) noexcept {
  if (board.en_passant == no_square) return true;
  const bool white_stepped = board.turn == Color::black;
  const Bitboard passed = Bitboard{1} << board.en_passant, north = passed << 8, south = passed >> 8;
  const Bitboard origin = white_stepped ? south : north, landing = white_stepped ? north : south;
  return (passed & (white_stepped ? generic::White::third_rank : generic::Black::third_rank)) != 0 &&
         (landing & board[!board.turn] & board[Piece::pawn]) != 0 && ((origin | passed) & board.occupied()) == 0;
}

}  // namespace

int trust_board(const forkscan_board& given, Board& board) noexcept {
  if (given.turn > FORKSCAN_BLACK) return FORKSCAN_BAD_TURN;
  if (given.en_passant > no_square) return FORKSCAN_BAD_EN_PASSANT;
  board = std::bit_cast<Board>(given);
  return FORKSCAN_OK;
}

int accept_board(const forkscan_board& given, Board& board) noexcept {
  if (const int status = trust_board(given, board)) return status;
  if (!sets_agree(board)) return FORKSCAN_BAD_SETS;
  if (const int status = check_placement(board)) return status;
  if (!supports_castling(board)) return FORKSCAN_BAD_CASTLING;
  return supports_en_passant(board) ? FORKSCAN_OK : FORKSCAN_BAD_EN_PASSANT;
}

int accept_record(const BulletRecord& record, Board& board) noexcept {
  Bitboard unread = 0;
  for (std::size_t rank = 0; rank < 8; ++rank) unread |= Bitboard{record.occupied[rank]} << 8 * rank;

  board = Board();
  for (std::size_t nibble = 0; unread != 0; ++nibble, unread = generic::without_lowest(unread)) {
    if (nibble == most_pieces) return FORKSCAN_TOO_MANY_PIECES;
    const unsigned code = record.nibbles[nibble / 2] >> 4 * (nibble % 2) & 15U;
    if (code % 8 > FORKSCAN_KING) return FORKSCAN_BAD_PIECE_CODE;
    board.by_color[code / 8] |= generic::lowest(unread);
    board.by_piece[code % 8] |= generic::lowest(unread);
  }
  if (const int status = check_placement(board)) return status;

  const auto king_of = [&](Color color) { return std::countr_zero(board[color] & board[Piece::king]); };
  const bool agree =
      record.movers_king == king_of(Color::white) && (record.opponents_king ^ 56) == king_of(Color::black);
  return agree ? FORKSCAN_OK : FORKSCAN_BAD_KING_SQUARES;
}

}  // namespace forkscan::c_api
