// What reading needs of HDF5. The program has it from the C library, and Python from h5py, which brings its own.
#pragma once

#include <functional>
#include <memory>

#include "base/file.hpp"
#include "encode/columns.hpp"

namespace forkscan {

// An open file. Threads may share it. What HDF5 cannot do throws Failure, with the file and the cause.
class Hdf5File {
 public:
  struct Layout {
    std::vector<std::uint64_t> shape;
    std::optional<NumberType> type;          // Nothing unless it has whole numbers in little-endian order.
    std::vector<std::uint64_t> chunk_shape;  // Empty unless it is chunked.
    std::vector<int> filter_ids;
  };
  struct Attribute {
    const char* name;
    const char* owner = "/";
  };
  // Successive entries of one of its arrays.
  struct Entries {
    const char* path;
    std::uint64_t first, count;
  };

  Hdf5File() = default;
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  virtual ~Hdf5File() = default;

  // Every call waits for a lock. This takes it once, for all the calls of `work`.
  virtual void in_one_turn(const std::function<void()>& work) const = 0;

  [[nodiscard]] virtual bool has_attribute(Attribute attribute) const = 0;
  [[nodiscard]] virtual std::uint64_t whole_number(Attribute attribute) const = 0;
  [[nodiscard]] virtual std::string text(Attribute attribute) const = 0;

  [[nodiscard]] virtual bool has_array(const char* path) const = 0;
  [[nodiscard]] virtual Layout layout(const char* path) const = 0;
  // Of a list.
  [[nodiscard]] virtual std::vector<std::string> texts(Entries entries) const = 0;
  [[nodiscard]] virtual std::vector<double> numbers(Entries entries) const = 0;

  // Each of `chunks` is one whole chunk, and is given as it is stored. A missing one may be given as empty.
  [[nodiscard]] virtual std::vector<Buffer> packed(std::span<const Entries> chunks) const = 0;
  // HDF5's own read, in the stored type. It gives zeros for a missing chunk.
  virtual void read(Entries entries, std::span<std::byte> out) const = 0;
};

using Hdf5Opener = std::unique_ptr<const Hdf5File> (*)(const fs::path& path);

}  // namespace forkscan
