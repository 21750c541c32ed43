// bulletformat: 32 bytes, with the board as the mover sees it. Read as White to move, with no rights or counters.
#include <utility>

#include "formats/format.hpp"
#include "formats/labels/values.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

class BulletformatReader final : public RecordReader {
 public:
  BulletformatReader() : RecordReader(32) {}

 private:
  void parse_record(std::string_view bytes, Row& row, Tally& /*tally*/) const override {
    Position& position = row.position;
    for_each_nibble(load_little<Bitboard>(bytes, 0), bytes, 8, [&](Square square, unsigned code) {
      if (code % 8 > 5) reject("unknown piece code");
      put_piece(position, Color(code / 8), Piece(code % 8), square);
    });
    accept(position);
    if (load_little<Square>(bytes, 27) != king_of(position, Color::white) ||
        (load_little<Square>(bytes, 28) ^ 56) != king_of(position, Color::black))
      reject("the king squares disagree with the board");
    row.score = mover_score(load_little<std::int16_t>(bytes, 24), Side::mover, position.turn);
    row.result = result_from_points(bytes[26]);
    row.has_ply = false;
  }
};

class BulletformatExporter final : public Exporter {
  void add(const Row& row, const Origin& /*origin*/, std::string& out) override {
    const Position& position = row.position;
    const unsigned flip = 56 * std::to_underlying(position.turn);
    const Bitboard occupied = flip == 0 ? position.occupied() : flip_ranks(position.occupied());
    append_little(out, occupied);
    append_nibbles(out, occupied, [&](Square seen) {
      return std::to_underlying(piece_on(position, seen ^ flip)) +
             (contains(position[position.turn], seen ^ flip) ? 0 : 8);
    });
    append_little(out, row.score);
    out += static_cast<char>(row.result + 1);
    out += static_cast<char>(king_of(position, position.turn) ^ flip);
    out += static_cast<char>(king_of(position, !position.turn) ^ flip ^ 56);
    out.append(3, '\0');
  }
};

}  // namespace

extern const Format bullet_format{
    "bullet",
    "bulletformat",
    0,
    nullptr,
    make_reader<BulletformatReader>,
    {make_exporter<BulletformatExporter>, "centipawns", ExportFormat::needs_score | ExportFormat::needs_result}};

}  // namespace forkscan
