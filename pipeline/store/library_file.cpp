#include "store/library_file.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "base/errors.hpp"
#include "store/hdf5.hpp"

namespace forkscan {
namespace {

class LibraryFile final : public Hdf5File {
 public:
  explicit LibraryFile(const std::string& name) : name_(name), check_(name + ": is damaged or cut") {
    const auto lock = h5::enter();
    file_ = check_.own(H5Fopen(name.c_str(), H5F_ACC_RDONLY, h5::file_access(check_)));
  }

  void in_one_turn(const std::function<void()>& work) const override {
    const auto lock = h5::enter();
    work();
  }

  [[nodiscard]] bool has_attribute(Attribute attribute) const override {
    const auto lock = h5::enter();
    return check_(H5Aexists_by_name(file_, attribute.owner, attribute.name, H5P_DEFAULT)) != 0;
  }

  [[nodiscard]] std::uint64_t whole_number(Attribute attribute) const override {
    const auto lock = h5::enter();
    return value_of<std::uint64_t>(attribute, H5T_NATIVE_UINT64);
  }

  [[nodiscard]] std::string text(Attribute attribute) const override {
    const auto lock = h5::enter();
    return adopt(value_of<char*>(attribute, h5::string_type(check_)));
  }

  // HDF5 fails for a path whose group is missing, so each step of it is tried.
  [[nodiscard]] bool has_array(const char* path) const override {
    const auto lock = h5::enter();
    return *path == '\0' ||
           (has_array(fs::path(path).parent_path().c_str()) && check_(H5Lexists(file_, path, H5P_DEFAULT)) != 0);
  }

  [[nodiscard]] Layout layout(const char* path) const override {
    const auto lock = h5::enter();
    const hid_t dataset = array(path);
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int rank = check_(H5Sget_simple_extent_dims(check_.own(H5Dget_space(dataset)), sizes.data(), nullptr));
    Layout layout{{sizes.begin(), sizes.begin() + rank}, number_type(check_.own(H5Dget_type(dataset)))};

    const h5::Handle creation = check_.own(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) != H5D_CHUNKED) return layout;
    check_(H5Pget_chunk(creation, rank, sizes.data()));
    layout.chunk_shape.assign(sizes.begin(), sizes.begin() + rank);
    for (int at = 0; at < check_(H5Pget_nfilters(creation)); ++at)
      layout.filter_ids.push_back(check_(H5Pget_filter2(creation, at, nullptr, nullptr, nullptr, 0, nullptr, nullptr)));
    return layout;
  }

  [[nodiscard]] std::vector<std::string> texts(Entries entries) const override {
    const auto lock = h5::enter();
    std::vector<char*> values(entries.count);
    read_as(h5::string_type(check_), entries, values.data());
    return values | std::views::transform(adopt) | std::ranges::to<std::vector>();
  }

  [[nodiscard]] std::vector<double> numbers(Entries entries) const override {
    const auto lock = h5::enter();
    std::vector<double> values(entries.count);
    read_as(H5T_NATIVE_DOUBLE, entries, values.data());
    return values;
  }

  [[nodiscard]] std::vector<Buffer> packed(std::span<const Entries> chunks) const override {
    const auto lock = h5::enter();
    std::vector<Buffer> buffers;
    for (const Entries& chunk : chunks) buffers.push_back(packed_chunk(array(chunk.path), chunk.first));
    return buffers;
  }

  void read(Entries entries, std::span<std::byte> out) const override {
    const auto lock = h5::enter();
    read_as(check_.own(H5Dget_type(array(entries.path))), entries, out.data());
  }

 private:
  static std::string adopt(char* text) {
    std::string copy = text == nullptr ? "" : text;
    H5free_memory(text);
    return copy;
  }

  template <class T>
  [[nodiscard]] T value_of(Attribute named, hid_t type) const {
    const h5::Handle attribute = check_.own(H5Aopen_by_name(file_, named.owner, named.name, H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(check_.own(H5Aget_space(attribute))) != 1)
      throw Failure(fmt::format("{}: its attribute {} is not one value", name_, named.name));
    T value{};
    check_(H5Aread(attribute, type, &value));
    return value;
  }

  [[nodiscard]] hid_t array(const char* path) const {
    h5::Handle& dataset = arrays_[path];
    if (!dataset.is_open()) dataset = check_.own(H5Dopen2(file_, path, H5P_DEFAULT));
    return dataset;
  }

  [[nodiscard]] std::optional<NumberType> number_type(hid_t stored) const {
    for (const bool is_signed : {false, true})
      if (const NumberType type{H5Tget_size(stored), is_signed}; check_(H5Tequal(stored, h5::type_of(type))) != 0)
        return type;
    return std::nullopt;
  }

  void read_as(hid_t type, Entries entries, void* out) const {
    if (entries.count == 0) return;
    const hid_t dataset = array(entries.path);
    const auto [in_memory, in_file] = h5::select_entries(check_, dataset, entries.first, entries.count);
    check_(H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, out));
  }

  [[nodiscard]] Buffer packed_chunk(hid_t dataset, hsize_t first) const {
    const std::array<hsize_t, 3> corner{first, 0, 0};
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &size) < 0 || size == 0) return {};
    Buffer chunk(size);
    std::uint32_t skipped_filters = 0;
#if H5_VERS_MAJOR >= 2
    std::size_t room = size;
    check_(H5Dread_chunk2(dataset, H5P_DEFAULT, corner.data(), &skipped_filters, chunk.bytes.get(), &room));
#else
    check_(H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped_filters, chunk.bytes.get()));
#endif
    return chunk;
  }

  std::string name_;
  h5::Checker check_;
  h5::Handle file_;
  mutable std::map<std::string, h5::Handle> arrays_;  // Under HDF5's lock.
};

}  // namespace

std::unique_ptr<const Hdf5File> open_with_libhdf5(const fs::path& path) { return std::make_unique<LibraryFile>(path); }

}  // namespace forkscan
