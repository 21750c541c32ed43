// Stockfish's binpack: chunks of chains, each a whole position and then a few bits for each further one.
//
// A chain's end is known only by decoding it, and a chunk holds some 400,000 positions: far too many for a slice.
// So several chunks at a time are unpacked, in parallel, into chains of plain moves and scores. Those are cut into
// slices, and played again by parse(). A segment is whole chunks for one thread, so read_segment() plays each move
// once.
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <deque>
#include <ranges>
#include <utility>

#include "base/clock.hpp"
#include "base/cpu.hpp"
#include "formats/binpack/chains.hpp"
#include "formats/binpack/chunks.hpp"
#include "formats/format.hpp"
#include "formats/labels/placeholders.hpp"
#include "formats/labels/values.hpp"
#include "formats/records.hpp"

namespace forkscan {
namespace {

constexpr std::size_t chain_head_size = binpack::stem_size + 2;  // With the number of entries.

// In a slice, each chain is one of these and then its entries.
struct Chain {
  std::uint64_t offset;
  std::array<char, binpack::stem_size> stem;
  std::uint64_t entries;
};

// Decodes the chain's entries into `out`, and says where they end. Throws BadRecord if they cannot be followed.
std::size_t unpack_entries(const Chain& chain, binpack::HighBitsFirst bits, char* out) {
  const Row stem = binpack::read_stem({chain.stem.data(), chain.stem.size()});
  Position position = binpack::after_stem(stem);
  binpack::Entry entry{stem.move, stem.score};
  for (const char* const end = out + chain.entries * sizeof entry; out != end; out += sizeof entry) {
    entry = binpack::take_entry(bits, position, entry.score);
    std::memcpy(out, &entry, sizeof entry);
  }
  bits.refill();
  return bits.end();
}

Chain chain_at(const Readable& source, const binpack::Chunk& chunk, std::size_t at) {
  const std::string_view bytes = chunk.payload();
  if (bytes.size() - at < chain_head_size) fail_at(source, chunk.offset + at, "stray bytes end the chunk");
  return {chunk.offset + at, load_little<decltype(Chain::stem)>(bytes, at),
          load_big<std::uint16_t>(bytes, at + binpack::stem_size)};
}

struct PackedChunk : binpack::Chunk {
  std::vector<Slice> slices;

  // Keeps the chains that begin in `range`.
  void unpack(const Readable& source, Range range) {
    const double start = thread_seconds();
    const std::size_t size = payload().size();
    constexpr std::size_t slice_rows = 4096;
    std::size_t rows = slice_rows;
    for (std::size_t at = 0; at < size && offset + at < range.end;) {
      const Chain chain = chain_at(source, *this, at);
      if (rows >= slice_rows) {
        slices.push_back({&source, chain.offset, {}, progress - (size - at)});
        rows = 0;
      }
      std::string& out = slices.back().bytes;
      append_little(out, chain);
      out.resize(out.size() + chain.entries * sizeof(binpack::Entry));
      at += chain_head_size;
      try {
        char* const entries = out.data() + out.size() - chain.entries * sizeof(binpack::Entry);
        if (chain.entries > 0) at = tuned_to_cpu([&] { return unpack_entries(chain, {payload(), at}, entries); });
      } catch (const BadRecord& bad) {
        fail_at(source, chain.offset, bad.what());
      }
      rows += chain.entries + 1;
      if (chain.offset < range.begin) {
        slices.clear();
        rows = slice_rows;
      }
    }
    if (!slices.empty()) slices[0].parse_seconds = thread_seconds() - start;
  }
};

class ChunkSlicer {
 public:
  ChunkSlicer(const Readable& source, Range range) : source_(&source), chunks_(source, range), range_(range) {}

  bool operator()(Slice& slice) {
    while (ready_.empty())
      if (!unpack_round()) return false;
    slice = std::move(ready_.front());
    ready_.pop_front();
    return true;
  }

 private:
  bool unpack_round() {
    const std::size_t budget = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()) << 21;
    std::vector<PackedChunk> chunks;
    for (std::size_t size = 0; size < budget; size += chunks.back().payload().size() + 1024) {
      std::optional<binpack::Chunk> chunk = chunks_.next();
      if (!chunk) break;
      chunks.push_back({std::move(*chunk), {}});
    }
    // Isolated, so that this thread takes up no slice's work while the others wait for it.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for_each(chunks, [&](PackedChunk& chunk) { chunk.unpack(*source_, range_); }); });
    for (PackedChunk& chunk : chunks) ready_.append_range(chunk.slices | std::views::as_rvalue);
    if (chunks.empty() && !chunks_.truncation.empty())
      ready_.push_back(
          {.source = source_, .offset = chunks_.get_offset(), .truncation = std::exchange(chunks_.truncation, {})});
    return !ready_.empty() || !chunks.empty();
  }

  const Readable* source_;
  binpack::ChunkReader chunks_;
  Range range_;
  std::deque<Slice> ready_;
};

// The labels that a row of a chain gets from its place there.
class ChainLabels {
 public:
  ChainLabels(const Chain& chain, Tally& tally)
      : ply_(load_big<std::uint16_t>({chain.stem.data(), chain.stem.size()}, 28) & 0x3FFF),
        first_(binpack::read_stem({chain.stem.data(), chain.stem.size()})) {
    accept(first_.position);
    require_legal(first_.position, first_.move);
    first_.offset = chain.offset;
    if (ply_ == tree_sample_ply) result_ = no_result;
    else if (ply_ % 2 != std::to_underlying(first_.position.turn)) tally.notes[lost_ply_note] += chain.entries + 1;
  }

  // As it is stored, and not yet labelled.
  [[nodiscard]] const Row& first() const { return first_; }

  // For each row in turn.
  void label(Row& row, binpack::Entry entry) {
    row.move = entry.move;
    row.score = mover_score(entry.score, Side::mover, row.position.turn);
    row.result = std::exchange(result_, static_cast<std::int8_t>(-result_));  // no_result stays.
    row.stored_ply = ply_++;
    row.position.fullmove = row.stored_ply / 2 + 1;
    placeholders_.mark(row, row.stored_ply);
  }

 private:
  unsigned ply_;
  Row first_;
  std::int8_t result_ = first_.result;
  PlaceholderFinder placeholders_;
};

// From unpacked entries.
void replay_chain(const Chain& chain, std::string_view entries, ParsedRows& out) {
  ChainLabels labels(chain, out.tally);
  labels.label(out.rows.emplace_back(labels.first()), {labels.first().move, labels.first().score});
  for (std::size_t entry = 0; entry < chain.entries; ++entry) {
    Row* const row = &out.add_row(chain.offset);
    const Row& before = row[-1];
    if (is_plain(before.position, before.move))
      play_plain(before.position, {before.move.from(), before.move.to()}, row->position);
    else row->position = after(before.position, before.move);
    labels.label(*row, load_little<binpack::Entry>(entries, entry * sizeof(binpack::Entry)));
  }
}

// Straight from the bits, and says where those end. Throws BadRecord.
std::size_t decode_chain(const Chain& chain, binpack::HighBitsFirst bits, ParsedRows& out) {
  ChainLabels labels(chain, out.tally);
  binpack::Entry entry{labels.first().move, labels.first().score};
  labels.label(out.rows.emplace_back(labels.first()), entry);
  if (chain.entries == 0) return bits.end();
  Position position = binpack::after_stem(labels.first());
  unsigned halfmove = position.halfmove;
  for (std::size_t left = chain.entries; left > 0; --left) {
    Row& row = out.add_row(chain.offset);
    row.position = position;
    row.position.halfmove = halfmove;
    const Bitboard pawns = position[Piece::pawn], enemies = position[!position.turn];
    entry = binpack::take_entry(bits, position, entry.score);
    const bool resets_clock = ((pawns >> entry.move.from() | enemies >> entry.move.to()) & 1) != 0;
    halfmove = either(resets_clock, 0, std::min(halfmove + 1, highest_counter));
    labels.label(row, entry);
  }
  bits.refill();
  return bits.end();
}

std::string_view first_chunk(std::string_view head) {
  return head.substr(binpack::chunk_header_size, load_little<std::uint32_t>(head, 4));
}

class BinpackReader final : public Reader {
  [[nodiscard]] Slicer slicer(const Readable& source, Range range) const override { return ChunkSlicer(source, range); }

  // Two processes may both unpack the chunk that they share; each keeps the chains that begin on its side.
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& /*source*/, std::uint64_t offset) const override {
    return offset;
  }

  // The head holds only the start of a chunk, and nothing of it may be trusted if that is damaged.
  [[nodiscard]] Slice sample(const Readable& source, std::string_view head, std::size_t /*size*/,
                             bool /*is_whole*/) const override {
    if (head.size() <= binpack::chunk_header_size) return {&source};
    PackedChunk chunk{{binpack::chunk_header_size, head.size(), std::string(first_chunk(head))}, {}};
    try {
      chunk.unpack(source, {.end = 1 << 12});
    } catch (const Failure&) {
      return {&source};  // The run meets the same fault, and reports it.
    }
    return chunk.slices.empty() ? Slice{&source} : chunk.slices[0];
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    for (std::string_view rest = slice.bytes; !rest.empty();) {
      const auto chain = load_little<Chain>(rest, 0);
      rest.remove_prefix(sizeof chain);
      out.attempt(chain.offset, [&] { tuned_to_cpu([&] { replay_chain(chain, rest, out); }); });
      rest.remove_prefix(chain.entries * sizeof(binpack::Entry));
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> entry_point(const Readable& source, std::uint64_t offset) const override {
    return binpack::next_chunk_start(source, offset);
  }

  void read_segment(const Readable& source, Range range, const TakeRows& take) const override {
    constexpr std::size_t rows_in_cache = 1024;
    binpack::ChunkReader chunks(source, range, range.begin);
    ParsedRows parsed;
    while (const std::optional<binpack::Chunk> chunk = chunks.next()) {
      if (chunk->offset + chunk->payload().size() > range.end)
        fail_at(source, chunk->offset, "the chunk runs into a later one");
      for (std::size_t at = 0, size = chunk->payload().size(); at < size;) {
        const Chain chain = chain_at(source, *chunk, at);
        at += chain_head_size;
        const auto decode = [&] {
          at = tuned_to_cpu([&] { return decode_chain(chain, {chunk->payload(), at}, parsed); });
        };
        try {
          // What follows a bad stem can be found only if it has no entries.
          if (chain.entries == 0) parsed.attempt(chain.offset, decode);
          else decode();
        } catch (const BadRecord& bad) {
          fail_at(source, chain.offset, bad.what());
        }
        if (parsed.rows.size() < rows_in_cache && at < size) continue;
        take({&source, chain.offset}, parsed);
        parsed.clear();
      }
    }
    if (!chunks.truncation.empty())
      take({.source = &source, .offset = chunks.get_offset(), .truncation = chunks.truncation}, parsed);
  }
};

// A binpack that was made from a format without moves or plies has no chains, and stand-ins in each stem.
void look_for_stand_ins(std::string_view chunk, Origin& origin) {
  constexpr std::size_t lone_size = chain_head_size;  // Of a chain without entries.
  bool has_move = false, has_ply = false, has_left_opening = false;
  if (chunk.size() < lone_size) return;
  for (; chunk.size() >= lone_size; chunk.remove_prefix(lone_size)) {
    if (load_big<std::uint16_t>(chunk, binpack::stem_size) != 0) return;
    has_move = has_move || load_big<std::uint16_t>(chunk, 24) != 0;
    has_ply = has_ply || (load_big<std::uint16_t>(chunk, 28) & 0x3FFF) > 1;
    has_left_opening = has_left_opening || count(load_big<Bitboard>(chunk, 0)) < 32;
  }
  origin.has_moves = has_move;
  origin.has_plies = has_ply || !has_left_opening;
}

bool is_binpack(const Head& head) { return binpack::begins_chunk(head.bytes); }

ReaderPointer open_binpack(Head& head) {
  if (head.bytes.size() > binpack::chunk_header_size) look_for_stand_ins(first_chunk(head.bytes), head.origin);
  return std::make_shared<BinpackReader>();
}

}  // namespace

extern const Format binpack_format{"binpack",
                                   "stockfish",
                                   Format::moves | Format::games,
                                   is_binpack,
                                   open_binpack,
                                   {binpack::open_exporter, "stockfish",
                                    ExportFormat::needs_result | ExportFormat::needs_standard_castling |
                                        ExportFormat::keeps_tree_samples | ExportFormat::omits_rows_without_move,
                                    0x3FFF}};

}  // namespace forkscan
