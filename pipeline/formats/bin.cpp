// Stockfish's .bin: 40 bytes, of which 32 are the position as a stream of bits. Labels are the mover's.
#include <utility>

#include "formats/format.hpp"
#include "formats/labels/placeholders.hpp"
#include "formats/labels/values.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

// Takes bits from the least significant end of each byte.
class LowBitsFirst {
 public:
  explicit LowBitsFirst(std::string_view record) : record_(record) {}

  unsigned take(unsigned width) {
    if (at_ + width > 256) reject("more than 32 pieces");
    const auto value = static_cast<unsigned>(window() & ((1U << width) - 1));
    at_ += width;
    return value;
  }

  // Takes the zeros that come next, but no more than `most`, and returns how many.
  unsigned take_zeros(unsigned most) {
    const unsigned zeros = std::countr_zero(window() | std::uint64_t{1} << std::min(most, 56U));
    at_ = std::min(at_ + zeros, 256U);
    return zeros;
  }

 private:
  [[nodiscard]] std::uint64_t window() const { return load_little<std::uint64_t>(record_, at_ / 8) >> (at_ % 8); }

  std::string_view record_;
  unsigned at_ = 0;
};

// Leaves the move number 0 where the record has none.
void read_bin_position(std::string_view record, Position& position) {
  LowBitsFirst bits(record);
  position.turn = Color(bits.take(1));
  for (const Color color : both_colors) put_piece(position, color, Piece::king, bits.take(6));
  if (!several(position[Piece::king])) reject("both kings stand on one square");
  // The other squares follow from a8 to h1: a 0 for an empty one, and else a 1 and the piece.
  constexpr unsigned other_squares = 62;
  const Bitboard kings = flip_ranks(position[Piece::king]);
  const Square first_king = first_square(kings), second_king = first_square(kings & (kings - 1));
  for (unsigned index = 0; (index += bits.take_zeros(other_squares - index)) < other_squares; ++index) {
    if (bits.take(1) == 0) continue;  // The empty squares were too many to take at once.
    const unsigned code = bits.take(4);
    if (code % 8 >= std::to_underlying(Piece::king)) reject("unknown piece code");
    const unsigned past_one = index + (index >= first_king ? 1 : 0),
                   flipped = past_one + (past_one >= second_king ? 1 : 0);
    put_piece(position, Color(code / 8), Piece(code % 8), flipped ^ 56);
  }
  for (const unsigned corner : {7, 0, 63, 56}) position.castling |= Bitboard{bits.take(1)} << corner;
  if (bits.take(1) != 0) position.en_passant = bits.take(6);
  position.halfmove = bits.take(6);
  position.fullmove = bits.take(16);
  position.halfmove |= bits.take(1) << 6;
  accept(position);
}

class BinReader final : public RecordReader {
 public:
  BinReader() : RecordReader(record_size) {}

 private:
  static constexpr std::size_t record_size = 40;

  static unsigned ply_at(std::string_view bytes, std::size_t record) {
    return load_little<std::uint16_t>(bytes, record + 36);
  }

  // Placeholders are told by the records before them, so a slice begins only where the ply stops rising.
  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override {
    for (std::size_t at = RecordReader::slice_end(bytes, from); at != npos; at += record_size) {
      if (at + record_size > bytes.size()) return npos;
      if (ply_at(bytes, at) <= ply_at(bytes, at - record_size)) return at;
    }
    return npos;
  }

  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const override {
    const std::unique_ptr<Stream> stream = source.open();
    const std::uint64_t start = offset - offset % record_size;
    stream->skip(start);
    std::string bytes;
    for (bool more = true; more;) {
      more = stream->append_to(bytes, slice_size());
      if (const std::size_t end = slice_end(bytes, 1); end != npos) return start + end;
    }
    return source.size;
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    RecordReader::parse(slice, out);
    PlaceholderFinder placeholders;
    for (std::uint64_t expected = slice.offset; Row& row : out.rows) {
      if (row.offset != expected) placeholders = {};  // A bad record lies between.
      placeholders.mark(row, ply_at(slice.bytes, row.offset - slice.offset));
      expected = row.offset + record_size;
    }
  }

  void parse_record(std::string_view bytes, Row& row, Tally& tally) const override {
    Position& position = row.position;
    read_bin_position(bytes, position);
    const unsigned move = load_little<std::uint16_t>(bytes, 34), ply = ply_at(bytes, 0);
    row.move = packed_move(move >> 6 & 63, move & 63, move >> 14 == 1, move >> 12 & 3);
    require_legal(position, row.move);
    row.score = mover_score(load_little<std::int16_t>(bytes, 32), Side::mover, position.turn);
    row.result = load_little<std::int8_t>(bytes, 38);
    if (std::abs(row.result) > 1) reject("bad result", std::to_string(row.result));
    row.has_ply = position.fullmove != 0 || ply != 0;
    if (position.fullmove == 0) position.fullmove = ply / 2 + 1;
    if (row.has_ply) keep_stored_ply(row, ply, tally);
  }
};

}  // namespace

extern const Format bin_format{"bin", "stockfish", Format::moves, nullptr, make_reader<BinReader>};

}  // namespace forkscan
