#include "store/chunks.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/checksums.hpp"
#include "base/cpu.hpp"

namespace forkscan {
namespace {

// Joins the pieces, and pads them to `size` bytes.
void gather(std::span<const Chunk::Piece> pieces, std::size_t size, Bytes& plain) {
  plain.clear();
  plain.reserve(size + sizeof(std::uint32_t));  // With room for Fletcher's sum.
  for (const Chunk::Piece& piece : pieces) {
    const std::span added(reinterpret_cast<std::uint64_t*>(plain.data() + plain.size()),
                          (piece.end - piece.begin) / sizeof(std::uint64_t));
    plain.insert(plain.end(), piece.buffer.bytes.get() + piece.begin, piece.buffer.bytes.get() + piece.end);
    if (piece.offset_base == 0) continue;
    tuned_to_cpu([added, base = piece.offset_base] {
      for (std::uint64_t& offset : added) offset += base;
    });
  }
  plain.resize(size);
}

// A chunk that lies ready in one block is not copied.
std::span<const std::byte> bytes_of(std::span<const Chunk::Piece> pieces, std::size_t size) {
  if (pieces.size() == 1 && pieces[0].end - pieces[0].begin == size && pieces[0].offset_base == 0)
    return {pieces[0].buffer.bytes.get() + pieces[0].begin, size};
  thread_local Bytes gathered;
  gather(pieces, size, gathered);
  return gathered;
}

}  // namespace

void Chunk::pack(const Column& of, bool compress) {
  const std::size_t size = capacity * of.entry_size();
  if (const Filters filters = filters_for(of, compress); filters.deflate) {
    packed = apply_deflate(bytes_of(pieces, size), entries, of.entry_size(), filters.shuffle);
  } else {
    gather(pieces, size, packed);
    apply_fletcher(packed);
  }
  pieces.clear();
  crc = crc32(packed);
}

Chunker::Chunker(const Schema& schema) : columns_(schema.columns()) { restart(); }

void Chunker::restart() {
  open_.clear();
  last_offsets_.assign(columns_.size(), 0);
  for (const Column& column : columns_) {
    Chunk& chunk = open_.emplace_back(
        Chunk{.column = open_.size(), .capacity = column.offsets ? ragged_entries_per_chunk : rows_per_chunk});
    if (!column.is_offsets) continue;
    const Buffer zero(sizeof(std::uint64_t));
    zero.as<std::uint64_t>()[0] = 0;
    chunk.pieces.push_back({zero, 0, zero.size, 0});
    chunk.entries = 1;
  }
}

void Chunker::add(const Block& block, std::size_t begin, std::size_t end, std::vector<Chunk>& out) {
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Column& column = columns_[at];
    Chunk::Piece piece{block.columns[at], begin, end, 0};
    if (column.is_offsets) {
      const auto offsets = piece.buffer.as<std::uint64_t>();
      piece = {piece.buffer, begin + 1, end + 1, last_offsets_[at] - offsets[begin]};
      last_offsets_[at] += offsets[end] - offsets[begin];
    } else if (column.offsets) {
      const auto offsets = block.columns[*column.offsets].as<std::uint64_t>();
      piece = {piece.buffer, offsets[begin], offsets[end], 0};
    }
    append(at, std::move(piece), out);
  }
}

// Here the piece's bounds count entries.
void Chunker::append(std::size_t column, Chunk::Piece piece, std::vector<Chunk>& out) {
  const std::size_t entry_size = columns_[column].entry_size();
  for (Chunk& chunk = open_[column]; piece.begin < piece.end;) {
    const std::size_t taken = std::min(piece.end - piece.begin, chunk.capacity - chunk.entries);
    chunk.pieces.push_back(
        {piece.buffer, piece.begin * entry_size, (piece.begin + taken) * entry_size, piece.offset_base});
    piece.begin += taken;
    chunk.entries += taken;
    if (chunk.entries == chunk.capacity)
      out.push_back(
          std::exchange(chunk, {.column = column, .first = chunk.first + chunk.capacity, .capacity = chunk.capacity}));
  }
}

void Chunker::finish(std::vector<Chunk>& out) {
  for (Chunk& chunk : open_) {
    // A dataset is created with its first chunk, so a short one needs no padding, and an empty one needs that chunk.
    if (chunk.first == 0) chunk.capacity = std::max<std::size_t>(chunk.entries, 1);
    if (chunk.first == 0 || chunk.entries > 0) out.push_back(std::move(chunk));
  }
  restart();
}

}  // namespace forkscan
