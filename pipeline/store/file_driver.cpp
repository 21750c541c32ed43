#include "store/file_driver.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include "base/errors.hpp"

// HDF5 1.14 moved the interface for drivers to a header of its own.
#if __has_include(<H5FDdevelop.h>)
#include <H5FDdevelop.h>
#endif

namespace forkscan::h5 {

// The functions that HDF5 calls. No exception may leave them.
struct FileDriver::Callbacks {
  struct OpenFile : H5FD_t {
    FileDriver* driver;
  };

  static FileDriver& driver_of(const H5FD_t* file) { return *static_cast<const OpenFile*>(file)->driver; }

  // After one failure the file is lost, so nothing more is tried.
  template <class Step>
  static bool attempt(H5FD_t* file, Step step) noexcept {
    FileDriver& driver = driver_of(file);
    try {
      if (!driver.failure_) step(driver);
    } catch (...) {
      driver.failure_ = std::current_exception();
    }
    return !driver.failure_;
  }

  static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t file_access, haddr_t /*most*/) {
    return new (std::nothrow) OpenFile{{}, *static_cast<FileDriver* const*>(H5Pget_driver_info(file_access))};
  }
  static herr_t close(H5FD_t* file) {
    delete static_cast<OpenFile*>(file);
    return 0;
  }

  // With the aggregation of HDF5's default driver, everything gets the address that it would get there.
  // H5Fincrement_filesize() asks for the last feature, which any driver without a buffer of its own has.
  static herr_t query(const H5FD_t* /*file*/, unsigned long* features) {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_SUPPORTS_SWMR_IO;
    return 0;
  }

  static haddr_t get_eof(const H5FD_t* file, H5FD_mem_t /*kind*/) { return driver_of(file).size_; }
  static haddr_t get_eoa(const H5FD_t* file, H5FD_mem_t /*kind*/) { return driver_of(file).allocated_; }
  static herr_t set_eoa(H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
    driver_of(file).allocated_ = end;
    return 0;
  }

  static herr_t read(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t at, size_t size, void* out) {
    return attempt(file, [&](FileDriver& driver) { driver.read(at, {static_cast<char*>(out), size}); }) ? 0 : -1;
  }
  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t at, size_t size, const void* in) {
    attempt(file, [&](FileDriver& driver) { driver.write(at, {static_cast<const std::byte*>(in), size}); });
    return 0;
  }
  static herr_t truncate(H5FD_t* file, hid_t /*transfer*/, hbool_t /*closing*/) {
    attempt(file, [](FileDriver& driver) { driver.cut_to_allocated(); });
    return 0;
  }

  static hid_t register_class() {
    const H5FD_class_t description{
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED,  // The first number that HDF5 does not keep for itself. No file holds it.
#endif
        .name = "forkscan",
        .maxaddr = std::numeric_limits<off_t>::max(),
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof(FileDriver*),
        .open = open,
        .close = close,
        .query = query,
        .get_eoa = get_eoa,
        .set_eoa = set_eoa,
        .get_eof = get_eof,
        .read = read,
        .write = write,
        .truncate = truncate,
        .fl_map = H5FD_FLMAP_DICHOTOMY};
    return H5FDregister(&description);
  }
};

void FileDriver::set_in(hid_t file_access, const Checker& check) {
  static const hid_t registered = check(Callbacks::register_class());
  FileDriver* const self = this;
  check(H5Pset_driver(file_access, registered, static_cast<const void*>(&self)));
}

void FileDriver::run(const std::function<void()>& calls) const {
  try {
    calls();
  } catch (const Failure&) {
    if (!failure_) throw;  // Otherwise HDF5's complaint is only a consequence.
  }
  if (failure_) std::rethrow_exception(failure_);
}

std::optional<std::uint64_t> FileDriver::hold_back(std::span<const std::byte> bytes,
                                                   const std::function<void()>& call) {
  held_back_ = bytes;
  call();
  held_back_ = {};
  return std::exchange(held_back_at_, std::nullopt);
}

void FileDriver::write(std::uint64_t address, std::span<const std::byte> bytes) {
  size_ = std::max(size_, address + bytes.size());
  if (bytes.data() == held_back_.data() && bytes.size() == held_back_.size()) held_back_at_ = address;
  else file_.write_at(address, std::span(&bytes, 1));
}

// HDF5 expects zeros beyond the end.
void FileDriver::read(std::uint64_t address, std::span<char> out) const {
  file_.seek(address);
  std::ranges::fill(out.subspan(file_.read(out.data(), out.size())), '\0');
}

void FileDriver::cut_to_allocated() {
  if (size_ != allocated_) file_.resize(size_ = allocated_);
}

}  // namespace forkscan::h5
