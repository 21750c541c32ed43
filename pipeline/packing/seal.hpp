// The checksums that HDF5 lacks. It keeps strings in a heap that has none, and can loop or crash on a damaged one; and
// Fletcher's sum takes a chunk of zeros for sound. So a file ends like this:
//
//   ... chunks | strings and lists of inputs | table | footer | 24 zeros
//              `--------- under the footer's CRC -------'     ^ the end of the file, as HDF5 knows it
//
// The table has a CRC for each chunk. The zeros say that the seal holds: HDF5 cuts them off when it closes a file that
// it has opened for writing, and does not copy them. So an edited or repacked file has no seal, and not a broken one.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "base/file.hpp"

namespace forkscan {

class Seal {
 public:
  // An empty one, to be filled and written.
  Seal() = default;
  // Call this before HDF5 opens the file. Gives nothing if the file has no seal, and throws Failure if it is broken.
  static std::optional<Seal> of_file(const fs::path& path);

  // Each column's chunks come in order.
  void add_chunk(const std::string& column, std::uint32_t crc) { chunk_crcs_[column].push_back(crc); }
  [[nodiscard]] bool has_chunk(const std::string& column, std::size_t index, std::span<const std::byte> packed) const;
  // Files with the same chunks have the same.
  [[nodiscard]] std::string fingerprint() const;

  // The room that HDF5 must leave at the end of the file.
  [[nodiscard]] std::size_t size() const;
  // Into that room, once HDF5 has closed the file. It covers the bytes from `covered_from` on.
  void write(const File& file, std::uint64_t covered_from) const;

 private:
  [[nodiscard]] std::string table() const;

  std::map<std::string, std::vector<std::uint32_t>> chunk_crcs_;  // By the column's path.
};

}  // namespace forkscan
