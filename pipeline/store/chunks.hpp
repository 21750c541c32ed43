// Cuts the stream of blocks into the whole, aligned chunks that HDF5 takes, and compresses those.
#pragma once

#include "dataset/header.hpp"
#include "encode/columns.hpp"
#include "packing/filters.hpp"

namespace forkscan {

struct Chunk {
  // Part of a block's column. Nothing is copied until the chunk is packed, which happens in parallel.
  struct Piece {
    Buffer buffer;
    std::size_t begin, end;     // In bytes.
    std::uint64_t offset_base;  // To be added to each entry of an offsets column.
  };

  std::size_t column = 0;
  std::uint64_t first = 0;
  std::size_t entries = 0, capacity = 0;
  std::vector<Piece> pieces;
  Bytes packed;
  std::uint32_t crc = 0;  // Of that.

  void pack(const Column& of, bool compress);
};

// Offsets rise slowly, so their high bytes vanish when shuffled. Bitboards grow larger that way. Any HDF5 program
// checks deflate's own sum, or else Fletcher's.
inline Filters filters_for(const Column& column, bool compress) {
  return {.shuffle = compress && column.is_offsets, .deflate = compress, .fletcher = !compress};
}

class Chunker {
 public:
  explicit Chunker(const Schema& schema);

  // Takes rows `begin` up to `end` of `block`, and appends the chunks that they complete.
  void add(const Block& block, std::size_t begin, std::size_t end, std::vector<Chunk>& out);
  // Appends what is left, and starts again for a new file.
  void finish(std::vector<Chunk>& out);

 private:
  void restart();
  void append(std::size_t column, Chunk::Piece piece, std::vector<Chunk>& out);

  const std::vector<Column>& columns_;
  std::vector<Chunk> open_;
  std::vector<std::uint64_t> last_offsets_;
};

}  // namespace forkscan
