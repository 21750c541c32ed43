// The driver through which HDF5 writes a new file. HDF5 has no call that gives a chunk its address without also writing
// it, and serves one thread at a time. This driver can note the address and leave the writing to the caller.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <span>

#include "base/file.hpp"
#include "store/hdf5.hpp"

namespace forkscan::h5 {

class FileDriver {
 public:
  // `file` is empty. It must outlive this, as this must outlive HDF5's handle of it.
  explicit FileDriver(const File& file) : file_(file) {}
  FileDriver(const FileDriver&) = delete;
  FileDriver& operator=(const FileDriver&) = delete;

  // Makes H5Fcreate() use this driver and its file.
  void set_in(hid_t file_access, const Checker& check);

  // Runs some calls of HDF5, and then throws the file's first failure, if it has had one. HDF5 itself never hears of a
  // failed write, as it could then no longer close the file.
  void run(const std::function<void()>& calls) const;

  // Runs a call in which HDF5 writes `bytes`, but holds those back. Returns the address at which the caller must write
  // them; or nothing if HDF5 has passed on a copy, which is then written already.
  std::optional<std::uint64_t> hold_back(std::span<const std::byte> bytes, const std::function<void()>& call);

 private:
  struct Callbacks;

  void write(std::uint64_t address, std::span<const std::byte> bytes);
  void read(std::uint64_t address, std::span<char> out) const;
  void cut_to_allocated();

  const File& file_;
  std::exception_ptr failure_;
  std::uint64_t allocated_ = 0;  // Up to here HDF5 has given out addresses.
  std::uint64_t size_ = 0;       // Of the file, once all that was held back is written.
  std::span<const std::byte> held_back_;
  std::optional<std::uint64_t> held_back_at_;
};

}  // namespace forkscan::h5
