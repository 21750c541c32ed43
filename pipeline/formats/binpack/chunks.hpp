// A binpack's chunks: "BINP", a size, and so many bytes of whole chains.
#pragma once

#include "formats/reader.hpp"

namespace forkscan::binpack {

inline bool begins_chunk(std::string_view bytes) { return bytes.starts_with("BINP"); }

class Chunk {
 public:
  Chunk(std::uint64_t its_offset, std::uint64_t its_progress, std::string payload);

  // The padding that HighBitsFirst needs lies behind it.
  [[nodiscard]] std::string_view payload() const;

  std::uint64_t offset;    // Of the payload.
  std::uint64_t progress;  // At its end.

 private:
  std::string padded_;
};

// Gives the chunks that overlap a range. Throws Failure for damage.
class ChunkReader {
 public:
  // It finds them by going from header to header, starting with the one at `known_start`.
  ChunkReader(const Readable& source, Range range, std::uint64_t known_start = 0);
  std::optional<Chunk> next();
  [[nodiscard]] std::uint64_t get_offset() const { return offset_; }

  std::string truncation;  // As Slice::truncation, once next() has reached the end.

 private:
  // Ends the source at `offset`. Throws Failure unless it is lenient.
  std::nullopt_t truncate_at(std::uint64_t offset, const std::string& cause);

  const Readable* source_;
  std::unique_ptr<Stream> stream_;
  Range range_;
  std::uint64_t offset_;
};

// The first header from `offset` on whose size leads to another header or to the end; or else the source's size. It
// passes over a damaged chunk and the one before, so whoever reads up to here meets the damage.
std::uint64_t next_chunk_start(const Readable& source, std::uint64_t offset);

}  // namespace forkscan::binpack
