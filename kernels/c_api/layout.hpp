// The C API's structs and constants are those of C++, so values cross the boundary as plain bytes.
#pragma once

#include "forkscan/chess.hpp"
#include "forkscan/forkscan.h"

namespace forkscan::c_api {

using Input = Views<std::uint16_t>;

#define FORKSCAN_SAME_FIELD(c, cpp, field) \
  static_assert(offsetof(c, field) == offsetof(cpp, field) && sizeof(c::field) == sizeof(cpp::field))

static_assert(sizeof(forkscan_board) == sizeof(Board));
FORKSCAN_SAME_FIELD(forkscan_board, Board, by_color);
FORKSCAN_SAME_FIELD(forkscan_board, Board, by_piece);
FORKSCAN_SAME_FIELD(forkscan_board, Board, castling);
FORKSCAN_SAME_FIELD(forkscan_board, Board, en_passant);
FORKSCAN_SAME_FIELD(forkscan_board, Board, turn);

static_assert(sizeof(forkscan_tactic) == sizeof(Tactic));
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, color);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, origin);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, square);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, piece);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, flags);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, gain);
FORKSCAN_SAME_FIELD(forkscan_tactic, Tactic, targets);

#undef FORKSCAN_SAME_FIELD

static_assert(sizeof(forkscan_input) == sizeof(Input));

static_assert(Color(FORKSCAN_WHITE) == Color::white && Color(FORKSCAN_BLACK) == Color::black);
static_assert(Piece(FORKSCAN_PAWN) == Piece::pawn && Piece(FORKSCAN_KNIGHT) == Piece::knight &&
              Piece(FORKSCAN_BISHOP) == Piece::bishop && Piece(FORKSCAN_ROOK) == Piece::rook &&
              Piece(FORKSCAN_QUEEN) == Piece::queen && Piece(FORKSCAN_KING) == Piece::king);
static_assert(Level(FORKSCAN_LEVEL_WINNING) == Level::winning && Level(FORKSCAN_LEVEL_SAFE) == Level::safe &&
              Level(FORKSCAN_LEVEL_ALL) == Level::all);
static_assert(FORKSCAN_FLAG_FORK == flag::fork && FORKSCAN_FLAG_MULTIPLE == flag::multiple &&
              FORKSCAN_FLAG_LINE == flag::line && FORKSCAN_FLAG_VEE == flag::vee &&
              FORKSCAN_FLAG_CHECK == flag::check && FORKSCAN_FLAG_ROYAL == flag::royal &&
              FORKSCAN_FLAG_DISCOVERED == flag::discovered &&
              FORKSCAN_FLAG_DISCOVERED_CHECK == flag::discovered_check &&
              FORKSCAN_FLAG_DOUBLE_CHECK == flag::double_check && FORKSCAN_FLAG_DOUBLE_ATTACK == flag::double_attack &&
              FORKSCAN_FLAG_SKEWER == flag::skewer && FORKSCAN_FLAG_PIN == flag::pin &&
              FORKSCAN_FLAG_SAFE == flag::safe && FORKSCAN_FLAG_WINNING == flag::winning &&
              FORKSCAN_FLAG_PROVEN == flag::proven);
static_assert(FORKSCAN_NO_SQUARE == no_square && FORKSCAN_MATE_PAYOFF == mate_payoff &&
              FORKSCAN_FORKS_SIZE == forks_size && FORKSCAN_MAX_TACTICS == max_tactics &&
              FORKSCAN_MAX_FORK_INDICES == max_fork_indices);

}  // namespace forkscan::c_api
