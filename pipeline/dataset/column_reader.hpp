// Reads the entries of a file's columns. HDF5 only finds the chunks: they are checked and inflated outside its lock.
#pragma once

#include <mutex>

#include "dataset/hdf5_file.hpp"
#include "packing/filters.hpp"
#include "packing/seal.hpp"

namespace forkscan {

// What becomes of a chunk that a read needs only in part. Keeping each column's latest serves many small reads.
enum class PartChunks : std::uint8_t { drop, keep };

class ColumnReader {
 public:
  struct Request {
    std::size_t column;
    std::uint64_t begin, end;  // Entries.
  };

  // Throws Failure unless each column has its type and the shape of its entries. The arguments must outlive it.
  ColumnReader(const Hdf5File& file, const std::string& name, const std::optional<Seal>& seal, const Schema& schema);

  [[nodiscard]] std::uint64_t entries(std::size_t column) const { return columns_[column].entries; }
  // A buffer for each request. A missing or damaged chunk throws Failure.
  [[nodiscard]] std::vector<Buffer> read(std::span<const Request> requests, PartChunks parts) const;

 private:
  struct Stored {
    const Column* column = nullptr;
    std::uint64_t entries = 0;
    std::uint64_t chunk_entries = 0;  // 0 where another tool has given it a layout that only HDF5 can read.
    Filters filters;
  };
  // What a request needs of one chunk.
  struct Piece {
    std::size_t column;
    std::uint64_t first;  // The chunk's first entry.
    std::size_t skipped;  // Its bytes before the piece.
    std::span<std::byte> out;
  };
  struct Kept {
    std::uint64_t first = 0;
    Buffer plain;
  };

  [[noreturn]] void fail(std::string_view cause) const;
  [[nodiscard]] Stored open(const Column& column) const;
  void add_pieces(const Request& request, const Buffer& out, std::vector<Piece>& pieces) const;
  [[nodiscard]] bool fill_from_kept(const Piece& piece) const;
  void fill(const Piece& piece, const Buffer& packed, PartChunks parts) const;

  const Hdf5File& file_;
  const std::string& name_;
  const std::optional<Seal>& seal_;
  std::vector<Stored> columns_;
  mutable std::mutex kept_mutex_;
  mutable std::vector<Kept> kept_;  // For each column.
};

}  // namespace forkscan
