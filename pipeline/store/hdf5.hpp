// HDF5's C API, with owned handles and failures that name the file.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "encode/columns.hpp"

namespace forkscan::h5 {

// Hold this for every call: the library may be built without locks of its own.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enter();

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() { close(); }

  operator hid_t() const { return id_; }
  [[nodiscard]] bool is_open() const { return id_ >= 0; }
  herr_t close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// Turns HDF5's negative results into a Failure that begins with `context`.
class Checker {
 public:
  explicit Checker(std::string context) : context_(std::move(context)) {}

  template <class Status>
  Status operator()(Status status) const {
    if (status < 0) fail();
    return status;
  }
  [[nodiscard]] Handle own(hid_t id) const { return Handle((*this)(id)); }

 private:
  [[noreturn]] void fail() const;
  std::string context_;
};

hid_t type_of(NumberType type);
// Of any length, in UTF-8.
Handle string_type(const Checker& check);
// Without HDF5's own file lock, which NFS and Lustre often lack. StagedFile keeps writers apart.
Handle file_access(const Checker& check);

// The dataspaces with which to read or write some successive entries of a dataset.
struct Selection {
  Handle in_memory, in_file;
};
Selection select_entries(const Checker& check, hid_t dataset, hsize_t first, hsize_t count);

}  // namespace forkscan::h5
