// marlinformat: 32 bytes, with White's score and result.
#include "formats/format.hpp"
#include "formats/labels/values.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

class MarlinformatReader final : public RecordReader {
 public:
  MarlinformatReader() : RecordReader(32) {}

 private:
  void parse_record(std::string_view bytes, Row& row, Tally& /*tally*/) const override {
    read_marlin_record(bytes, row);
  }
};

}  // namespace

void read_marlin_record(std::string_view bytes, Row& row) {
  Position& position = row.position;
  for_each_nibble(load_little<Bitboard>(bytes, 0), bytes, 8, [&](Square square, unsigned code) {
    if (code % 8 > marlin_castling_rook) reject("unknown piece code");
    if (code % 8 == marlin_castling_rook) position.castling |= bit(square);
    put_piece(position, Color(code / 8), code % 8 == marlin_castling_rook ? Piece::rook : Piece(code % 8), square);
  });
  const auto turn_and_passed = load_little<std::uint8_t>(bytes, 24);
  position.turn = Color(turn_and_passed >> 7);
  position.en_passant = turn_and_passed & 127;
  if (position.en_passant != no_square && rank_of(position.en_passant) != 2 && rank_of(position.en_passant) != 5)
    reject("bad en-passant square");
  accept(position);
  position.halfmove = load_little<std::uint8_t>(bytes, 25);
  position.fullmove = load_little<std::uint16_t>(bytes, 26);
  row.has_ply = position.fullmove != 0;
  if (!row.has_ply) position.fullmove = 1;
  row.score = mover_score(load_little<std::int16_t>(bytes, 28), Side::white, position.turn);
  row.result = mover_result(result_from_points(bytes[30]), position.turn);
}

extern const Format marlin_format{"marlin", "marlinformat", 0, nullptr, make_reader<MarlinformatReader>};

}  // namespace forkscan
