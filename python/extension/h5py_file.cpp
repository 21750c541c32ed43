#include "h5py_file.hpp"

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "base/errors.hpp"

namespace forkscan {

namespace nb = nanobind;

namespace {

std::string string_of(nb::handle bytes) {
  const auto held = nb::cast<nb::bytes>(bytes);
  return {held.c_str(), held.size()};
}

// forkscan/_hdf5.py does the work.
class H5pyFile final : public Hdf5File {
 public:
  explicit H5pyFile(const fs::path& path) : name_(path) {
    in_python([&] { file_ = module().attr("File")(path); });
  }

  ~H5pyFile() override {
    if (nb::is_alive()) {
      const nb::gil_scoped_acquire held;
      if (held.is_valid()) file_.reset();
    }
    file_.release();
  }

  void in_one_turn(const std::function<void()>& work) const override { in_python(work); }

  [[nodiscard]] bool has_attribute(Attribute attribute) const override {
    return ask<bool>("has_attribute", attribute.owner, attribute.name);
  }

  [[nodiscard]] std::uint64_t whole_number(Attribute attribute) const override {
    return ask<std::uint64_t>("whole_number", attribute.owner, attribute.name);
  }

  [[nodiscard]] std::string text(Attribute attribute) const override {
    return in_python([&] { return string_of(file_.attr("text")(attribute.owner, attribute.name)); });
  }

  [[nodiscard]] bool has_array(const char* path) const override { return ask<bool>("has_array", path); }

  [[nodiscard]] Layout layout(const char* path) const override {
    return in_python([&] {
      const nb::object parts = file_.attr("layout")(path);
      const auto type = nb::cast<std::optional<std::pair<std::size_t, bool>>>(parts[1]);
      return Layout{nb::cast<std::vector<std::uint64_t>>(parts[0]),
                    type ? std::optional(NumberType{type->first, type->second}) : std::nullopt,
                    nb::cast<std::vector<std::uint64_t>>(parts[2]), nb::cast<std::vector<int>>(parts[3])};
    });
  }

  [[nodiscard]] std::vector<std::string> texts(Entries entries) const override {
    return in_python([&] {
      std::vector<std::string> values;
      const nb::object list = file_.attr("texts")(entries.path, entries.first, entries.count);
      for (const nb::handle value : list) values.push_back(string_of(value));
      return values;
    });
  }

  [[nodiscard]] std::vector<double> numbers(Entries entries) const override {
    return ask<std::vector<double>>("numbers", entries.path, entries.first, entries.count);
  }

  [[nodiscard]] std::vector<Buffer> packed(std::span<const Entries> chunks) const override {
    return in_python([&] {
      std::vector<Buffer> buffers;
      for (const Entries& chunk : chunks) {
        const auto bytes = nb::cast<nb::bytes>(file_.attr("packed")(chunk.path, chunk.first));
        std::memcpy(buffers.emplace_back(bytes.size()).bytes.get(), bytes.data(), bytes.size());
      }
      return buffers;
    });
  }

  void read(Entries entries, std::span<std::byte> out) const override {
    in_python([&] {
      PyObject* const view = PyMemoryView_FromMemory(reinterpret_cast<char*>(out.data()), std::ssize(out), PyBUF_WRITE);
      if (view == nullptr) throw nb::python_error();
      file_.attr("read")(entries.path, entries.first, entries.count, nb::steal(view));
    });
  }

 private:
  static nb::module_ module() { return nb::module_::import_("forkscan._hdf5"); }

  template <class Work>
  std::invoke_result_t<Work> in_python(const Work& work) const {
    const nb::gil_scoped_acquire held;
    // Once the interpreter is ending, other threads ask for the GIL in vain.
    if (!held.is_valid()) throw Failure(fmt::format("{}: cannot be read, as Python is ending", name_));
    try {
      return work();
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_MemoryError)) throw std::bad_alloc();
      if (!error.matches(PyExc_Exception)) throw;  // Ctrl-C, which only the main thread gets.
      throw Failure(fmt::format("{}: {}", name_, string_of(module().attr("cause_of")(error.value()))));
    }
  }

  template <class Answer, class... Arguments>
  Answer ask(const char* method, Arguments... arguments) const {
    return in_python([&] { return nb::cast<Answer>(file_.attr(method)(arguments...)); });
  }

  std::string name_;
  nb::object file_;
};

}  // namespace

std::unique_ptr<const Hdf5File> open_with_h5py(const fs::path& path) { return std::make_unique<H5pyFile>(path); }

}  // namespace forkscan
