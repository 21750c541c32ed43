// What the trainers' formats share.
#pragma once

#include "base/bytes.hpp"
#include "formats/reader.hpp"

namespace forkscan {

inline constexpr const char* lost_ply_note = "stored ply disagrees with the move number, and is lost";

// Throws Failure: the container is damaged, and nothing after `offset` can be trusted.
[[noreturn]] void fail_at(const Readable& source, std::uint64_t offset, std::string_view cause);

// Reports that the source ends within the record at `offset`: throws Failure, or counts a bad record under --lenient.
void report_truncation(const Readable& source, std::uint64_t offset, std::string_view cause, ParsedRows& out);

// Calls `visit(square, code)` for each occupied square. The sixteen bytes at `at` hold four bits for each, from a1.
template <class Visit>
void for_each_nibble(Bitboard occupied, std::string_view bytes, std::size_t at, Visit visit) {
  if (count(occupied) > 32) reject("more than 32 pieces");
  std::size_t half = 2 * at;
  for (const Square square : SquaresOf(occupied)) {
    visit(square, static_cast<unsigned>(bytes[half / 2]) >> (4 * (half % 2)) & 15U);
    ++half;
  }
}

// `promotion` counts from the knight. Origin and destination are the same for no move.
constexpr Move packed_move(unsigned from, unsigned to, bool promotes, unsigned promotion) {
  return from == to ? Move() : Move(from, to, promotes ? Piece(promotion + 1) : Piece::pawn);
}

// Throws BadRecord unless `move` is legal, or none.
void require_legal(const Board& board, Move move);

// Gives the row the ply that its record holds beside the position, for the filters. A file keeps only the move number.
inline void keep_stored_ply(Row& row, unsigned ply, Tally& tally) {
  if (ply == tree_sample_ply) {
    row.position.fullmove = tree_sample_fullmove;
    row.result = no_result;
  } else if (ply != ply_of(row.position)) {
    ++tally.notes[lost_ply_note];
  }
  row.stored_ply = ply;
}

// From 0 for a loss, 1 for a draw and 2 for a win.
std::int8_t result_from_points(std::uint8_t half_points);

// The kind of piece, after the king, of a rook that may castle.
inline constexpr unsigned marlin_castling_rook = 6;

// Reads marlinformat's 32 bytes, which also begin each game of viriformat.
void read_marlin_record(std::string_view bytes, Row& row);

// A format of records of one size.
class RecordReader : public ByteReader {
 public:
  explicit RecordReader(std::size_t record_size) : record_size_(record_size) {}

  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override;
  [[nodiscard]] std::size_t slice_size() const final { return 4096 * record_size_; }
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const override;
  [[nodiscard]] Slice sample(const Readable& source, std::string_view head, std::size_t size,
                             bool /*is_whole*/) const final {
    return {&source, 0, std::string(head.substr(0, std::min(size, head.size()) / record_size_ * record_size_))};
  }
  void parse(const Slice& slice, ParsedRows& out) const override;

 protected:
  virtual void parse_record(std::string_view bytes, Row& row, Tally& tally) const = 0;

 private:
  std::size_t record_size_;
};

}  // namespace forkscan
