// Stockfish's binpack. A row that follows from the one before costs a few bits; any other begins a chain.
#include "formats/exporter.hpp"

#include <utility>

#include "base/bytes.hpp"
#include "formats/binpack/codes.hpp"

namespace forkscan {
namespace {

unsigned stem_nibble(const Position& position, Square square) {
  const Color color = color_on(position, square);
  const Piece piece = piece_on(position, square);
  if (position.en_passant == (square ^ 8)) return binpack::passed_pawn;
  if (contains(position.castling, square)) return binpack::white_castling_rook + std::to_underlying(color);
  if (piece == Piece::king && color == Color::black && position.turn == color) return binpack::black_king_to_move;
  return 2 * std::to_underlying(piece) + std::to_underlying(color);
}

std::uint16_t stem_move(const Position& position, Move move) {
  const unsigned squares = move.from() << 8 | move.to() << 2;
  if (move.promotes()) return binpack::promotion << 14 | squares | (std::to_underlying(move.promotion()) - 1);
  if (is_castling(position, move)) return binpack::castling << 14 | squares;
  return (is_en_passant(position, move) ? binpack::en_passant : binpack::ordinary) << 14 | squares;
}

class BinpackExporter final : public Exporter {
  void add(const Row& row, const Origin& origin, std::string& out) override {
    if (entries_ < 0xFFFF && continues_game(previous_, row, origin)) {
      add_entry(row);
    } else {
      if (chunk_.size() >= 1 << 20) finish(out);
      begin_chain(row);
    }
    previous_ = row;
  }

  void finish(std::string& out) override {
    if (chunk_.empty()) return;
    append_little(out += "BINP", static_cast<std::uint32_t>(chunk_.size()));
    out += chunk_;
    chunk_.clear();
  }

  [[nodiscard]] bool joins_rows() const override { return true; }

  void begin_chain(const Row& row) {
    const Position& position = row.position;
    append_big(chunk_, position.occupied());
    append_nibbles(chunk_, position.occupied(), [&](Square square) { return stem_nibble(position, square); });
    append_big(chunk_, stem_move(position, row.move));
    append_big(chunk_, binpack::fold(stockfish_score(row)));
    append_big<std::uint16_t>(chunk_, binpack::fold(get_stockfish_result(row)) << 14 | get_stockfish_ply(row));
    append_big(chunk_, position.halfmove);
    count_at_ = chunk_.size();
    chunk_.append(2, '\0');
    entries_ = free_bits_ = 0;
  }

  void add_entry(const Row& row) {
    const Position& position = row.position;
    const Square from = row.move.from();
    const binpack::Options options(position, piece_on(position, from), from);
    put(count_below(position[position.turn], from), binpack::width(count(position[position.turn])));
    put(options.index(row.move), binpack::width(options.size()));
    unsigned rest = binpack::fold(static_cast<std::int16_t>(stockfish_score(row) + stockfish_score(previous_)));
    for (; rest > 15; rest >>= 4) put(16 | (rest & 15), 5);
    put(rest, 5);
    ++entries_;
    chunk_[count_at_] = static_cast<char>(entries_ >> 8);
    chunk_[count_at_ + 1] = static_cast<char>(entries_);
  }

  void put(unsigned value, unsigned width) {
    while (width > 0) {
      if (free_bits_ == 0) chunk_ += '\0', free_bits_ = 8;
      chunk_.back() = static_cast<char>(chunk_.back() | (value >> --width & 1) << --free_bits_);
    }
  }

  std::string chunk_;
  Row previous_;
  std::size_t count_at_ = 0;
  unsigned entries_ = 0, free_bits_ = 0;
};

}  // namespace

std::unique_ptr<Exporter> binpack::open_exporter() { return std::make_unique<BinpackExporter>(); }

}  // namespace forkscan
