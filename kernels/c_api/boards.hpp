// How the C API's boards and records become Boards. Each function returns a status, and sets `board` if that is OK.
#pragma once

#include "forkscan/chess.hpp"
#include "forkscan/forkscan.h"

namespace forkscan::c_api {

// bulletformat's ChessBoard, in bytes, so that it may lie at any address.
struct BulletRecord {
  std::uint8_t occupied[8];  // A byte for each rank.
  std::uint8_t nibbles[16];  // One for each piece, low nibble first: its type, plus 8 for the opponent's.
  std::uint8_t score_and_result[3];
  std::uint8_t movers_king, opponents_king;  // Each square is as that king's side sees it.
  std::uint8_t spare[3];
};
static_assert(sizeof(BulletRecord) == FORKSCAN_BULLET_RECORD_SIZE);

// Checks only that the turn and the en-passant square are in range.
[[nodiscard]] int trust_board(const forkscan_board& given, Board& board) noexcept;
[[nodiscard]] int accept_board(const forkscan_board& given, Board& board) noexcept;
// A bulletformat record has the board as the mover sees it, so it is read as White to move. It has no rights.
[[nodiscard]] int accept_record(const BulletRecord& record, Board& board) noexcept;

}  // namespace forkscan::c_api
