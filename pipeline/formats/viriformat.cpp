// viriformat: games, each a marlinformat record, four bytes for each move and White's score, and four zero bytes.
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/format.hpp"
#include "formats/labels/values.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

// Zero bytes occur in headers too, so only from the start of the file does their place alone tell where a game ends.
class ViriformatReader final : public ByteReader {
  static constexpr std::size_t header_size = 32, entry_size = 4;
  static constexpr std::size_t sure_moves = 4, shortest_sure_game = sure_moves * (header_size + 2 * entry_size);

  // An extension record has an occupancy of 0, a 16-bit ID, a 16-bit length, that many bytes, and four zero bytes.
  static constexpr std::size_t extension_header_size = 12;
  static bool is_extension(std::string_view bytes, std::size_t start) {
    return start + extension_header_size <= bytes.size() && load_little<Bitboard>(bytes, start) == 0;
  }

  // Returns the end of the game or extension record at `start`, or npos if `bytes` ends first.
  static std::size_t game_end(std::string_view bytes, std::size_t start) {
    if (is_extension(bytes, start)) {
      const std::size_t end =
          start + extension_header_size + load_little<std::uint16_t>(bytes, start + 10) + entry_size;
      return end <= bytes.size() ? end : npos;
    }
    for (std::size_t at = start + header_size; at + entry_size <= bytes.size(); at += entry_size)
      if (load_little<std::uint32_t>(bytes, at) == 0) return at + entry_size;
    return npos;
  }

  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override {
    std::size_t at = 0;
    while (at < from) at = game_end(bytes, at);
    return at;
  }
  // The general way would search a head in which no game ends again and again, and every text is such a head.
  [[nodiscard]] Slice sample(const Readable& source, std::string_view head, std::size_t size,
                             bool is_whole) const override {
    std::size_t first_game = 0;
    while (first_game != npos && is_extension(head, first_game)) first_game = game_end(head, first_game);
    if (first_game != npos && size != npos) size += first_game;
    return head.contains(std::string_view("\0\0\0\0", entry_size)) ? ByteReader::sample(source, head, size, is_whole)
                                                                   : Slice{&source};
  }
  [[nodiscard]] std::size_t slice_size() const override { return 1 << 14; }

  // After four zero bytes, a sound header and some legal moves are a game. If they ever were not, the segment before
  // would end within a game, and fail.
  [[nodiscard]] std::optional<std::uint64_t> entry_point(const Readable& source, std::uint64_t offset) const override {
    const std::uint64_t start = offset - offset % entry_size;
    const std::unique_ptr<Stream> stream = source.open();
    stream->skip(start);
    std::string bytes;
    for (std::size_t at = 0; bytes.size() < longest_stretch;) {
      const bool more = stream->append_to(bytes, std::max<std::size_t>(bytes.size(), 1 << 12));
      for (; at + entry_size + shortest_sure_game <= bytes.size(); ++at)  // An extension record may have any length.
        if (load_little<std::uint32_t>(bytes, at) == 0 && begins_game(std::string_view(bytes).substr(at + entry_size)))
          return start + at + entry_size;
      if (!more) return source.size;
    }
    return std::nullopt;
  }

  // A game that is cut short by its end must be followed by another.
  static bool begins_game(std::string_view bytes) {
    ParsedRows parsed;
    for (std::size_t start = 0, end = 0; parsed.rows.size() < sure_moves; start = end) {
      if (is_extension(bytes, start)) return false;
      end = game_end(bytes.substr(0, shortest_sure_game), start);
      const std::size_t size =
          std::min(end - entry_size - start, header_size + (sure_moves - parsed.rows.size()) * entry_size);
      if (start + size > shortest_sure_game || size == header_size) return false;
      parsed.attempt(0, [&] { add_game(bytes.substr(start, size), 0, parsed); });
      if (!parsed.faults.empty()) return false;
    }
    return true;
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    const std::string_view bytes = slice.bytes;
    for (std::size_t start = 0, end = 0; start < bytes.size(); start = end) {
      const std::uint64_t offset = slice.offset + start;
      end = game_end(bytes, start);
      if (end == npos) return report_truncation(*slice.source, offset, "the last game has no end", out);
      out.attempt(offset, [&] {
        if (!is_extension(bytes, start)) return add_game(bytes.substr(start, end - start - entry_size), offset, out);
        if (load_little<std::uint32_t>(bytes, end - entry_size) != 0) reject("an extension record has no terminator");
        ++out.tally.notes["extension record, ignored"];
      });
    }
  }

  static void add_game(std::string_view game, std::uint64_t offset, ParsedRows& out) {
    if (game.size() > header_size + most_plies * entry_size) reject(too_many_plies);
    Row row{.offset = offset};
    read_marlin_record(game, row);
    for (std::size_t at = header_size; at < game.size(); at += entry_size) {
      const unsigned move = load_little<std::uint16_t>(game, at);
      row.move = packed_move(move & 63, move >> 6 & 63, move >> 14 == 3, move >> 12 & 3);
      if (!row.move) reject("illegal move");
      require_legal(row.position, row.move);
      row.score = mover_score(load_little<std::int16_t>(game, at + 2), Side::white, row.position.turn);
      out.rows.push_back(row);
      play(row.position, row.move);
      row.result = static_cast<std::int8_t>(-row.result);
    }
  }
};

// A row that follows from the one before costs four bytes; any other begins a game.
class ViriformatExporter final : public Exporter {
  enum MoveKind : std::uint8_t { ordinary, en_passant, castling, promotion };

  void add(const Row& row, const Origin& origin, std::string& out) override {
    if (plies_ == most_plies || !continues_game(previous_, row, origin)) {
      finish(out);
      append_header(row, out);
    }
    append_little(out, coded_move(row.position, row.move));
    append_little(out, whites_score(row));
    ++plies_;
    previous_ = row;
  }

  void finish(std::string& out) override {
    if (plies_ > 0) out.append(4, '\0');
    plies_ = 0;
  }

  [[nodiscard]] bool joins_rows() const override { return true; }

  // Its score and its spare byte are not used, and are 0 as in the format's own library.
  static void append_header(const Row& row, std::string& out) {
    const Position& position = row.position;
    append_little(out, position.occupied());
    append_nibbles(out, position.occupied(), [&](Square square) {
      const unsigned kind =
          contains(position.castling, square) ? marlin_castling_rook : std::to_underlying(piece_on(position, square));
      return 8 * std::to_underlying(color_on(position, square)) + kind;
    });
    out += static_cast<char>(std::to_underlying(position.turn) << 7 | position.en_passant);
    out += static_cast<char>(position.halfmove);
    append_little(out, position.fullmove);
    out.append(2, '\0');
    out += static_cast<char>(for_side(position.turn, row.result) + 1);
    out += '\0';
  }

  static std::uint16_t coded_move(const Position& position, Move move) {
    const unsigned squares = move.from() | move.to() << 6;
    if (move.promotes()) return promotion << 14 | (std::to_underlying(move.promotion()) - 1) << 12 | squares;
    if (is_castling(position, move)) return castling << 14 | squares;
    return (is_en_passant(position, move) ? en_passant : ordinary) << 14 | squares;
  }

  // The format has no mark for a missing score. Its library's default filter drops one as large as Stockfish's.
  static std::int16_t whites_score(const Row& row) {
    return row.score == no_score ? stockfish_no_score
                                 : static_cast<std::int16_t>(for_side(row.position.turn, row.score));
  }

  Row previous_;
  std::size_t plies_ = 0;  // Of the game that is open.
};

const char* viri_objection(const Row& row) {
  if (!row.move) return "no move";
  if (row.position.halfmove > 255) return "a halfmove clock above 255";
  if (for_side(row.position.turn, row.score) == stockfish_no_score) return "a score of 32002 for White";
  return nullptr;
}

}  // namespace

extern const Format viri_format{
    "viri",
    "marlinformat",
    Format::moves | Format::games,
    nullptr,
    make_reader<ViriformatReader>,
    {make_exporter<ViriformatExporter>, "centipawns", ExportFormat::needs_result, 2 * highest_counter, viri_objection}};

}  // namespace forkscan
