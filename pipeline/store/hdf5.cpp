#include "store/hdf5.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace forkscan::h5 {

std::unique_lock<std::recursive_mutex> enter() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // After a failed close, HDF5 1.10 crashes in its clean-up at exit.
  [[maybe_unused]] static const herr_t no_clean_up = H5dont_atexit();
  // HDF5 reads this when it starts, and would put it above what file_access() asks for.
  [[maybe_unused]] static const int no_forced_locks = unsetenv("HDF5_USE_FILE_LOCKING");
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

herr_t Handle::close() {
  if (!is_open()) return 0;
  const auto lock = enter();
  return H5Idec_ref(std::exchange(id_, H5I_INVALID_HID));
}

void Checker::fail() const {
  // A copy could fail for lack of memory, and an exception that passes through HDF5 leaves it locked for good.
  std::string_view cause = "HDF5 gives no cause, as when it is out of memory";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* out) noexcept -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string_view*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // The system's own words lie in the middle of a long report.
  if (constexpr std::string_view lead = "error message = '"; cause.contains(lead)) {
    cause.remove_prefix(cause.find(lead) + lead.size());
    cause = take_until(cause, '\'');
  }
  throw Failure(fmt::format("{}: {}", context_, take_until(cause, '\n')));
}

hid_t type_of(NumberType type) {
  switch (type.size) {
    case 1: return type.is_signed ? H5T_STD_I8LE : H5T_STD_U8LE;
    case 2: return type.is_signed ? H5T_STD_I16LE : H5T_STD_U16LE;
    case 4: return type.is_signed ? H5T_STD_I32LE : H5T_STD_U32LE;
    default: return type.is_signed ? H5T_STD_I64LE : H5T_STD_U64LE;
  }
}

Handle string_type(const Checker& check) {
  Handle type = check.own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle file_access(const Checker& check) {
  Handle access = check.own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Selection select_entries(const Checker& check, hid_t dataset, hsize_t first, hsize_t count) {
  Handle in_file = check.own(H5Dget_space(dataset));
  std::array<hsize_t, H5S_MAX_RANK> corner{first}, sizes{};
  const int rank = check(H5Sget_simple_extent_dims(in_file, sizes.data(), nullptr));
  sizes[0] = count;
  check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner.data(), nullptr, sizes.data(), nullptr));
  return {check.own(H5Screate_simple(rank, sizes.data(), nullptr)), std::move(in_file)};
}

}  // namespace forkscan::h5
