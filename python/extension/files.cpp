#include "files.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <ranges>

#include "arrays.hpp"
#include "base/text.hpp"
#include "dataset/dataset.hpp"
#include "h5py_file.hpp"
#include "input/datasets.hpp"

namespace forkscan {
namespace {

using Strings = std::vector<std::string>;

void make_dataset(Dataset* place, const fs::path& path, std::size_t most_open, const Strings& checked) {
  new (place) Dataset(path, std::make_shared<OpenFiles>(open_with_h5py, most_open), {checked.begin(), checked.end()});
}

Strings column_paths(const Dataset& dataset) {
  const std::shared_ptr<const FileReader> first = dataset.file(0);
  Strings paths;
  for (const Column& column : first->schema().columns()) paths.push_back(column.path);
  return paths;
}

std::vector<std::uint64_t> rows_of_files(const Dataset& dataset) {
  if (dataset.shards().empty()) return {dataset.header().rows};
  std::vector<std::uint64_t> rows;
  for (const Shard& shard : dataset.shards()) rows.push_back(shard.rows);
  return rows;
}

nb::list source_paths(const Dataset& dataset) {
  nb::list paths;
  for (const Origin& origin : dataset.header().origins) paths.append(nb::bytes(origin.path.data(), origin.path.size()));
  return paths;
}

// For each source, whether its plies are true, its scores' unit, and their scale.
nb::list source_kinds(const Dataset& dataset) {
  nb::list kinds;
  for (const Origin& origin : dataset.header().origins)
    kinds.append(nb::make_tuple(origin.has_plies, printable(origin.score_unit), origin.score_scale));
  return kinds;
}

std::size_t place_of_column(const FileReader& file, const std::string& path) {
  const std::vector<Column>& columns = file.schema().columns();
  const auto found = std::ranges::find(columns, path, &Column::path);
  if (found == columns.end())
    throw Failure(fmt::format("{}: lacks /{}, which the dataset had when it was opened", file.name(), path));
  return found - columns.begin();
}

// Rows `begin` up to `end` of one file.
nb::dict read_arrays(const Dataset& dataset, std::size_t index, std::uint64_t begin, std::uint64_t end,
                     const Strings& paths) {
  std::shared_ptr<const FileReader> file;
  std::vector<std::size_t> columns;
  const std::vector<Buffer> buffers = without_gil([&] {
    file = dataset.file(index);
    for (const std::string& path : paths) columns.push_back(place_of_column(*file, path));
    return file->read_columns(begin, end, columns, PartChunks::keep);
  });
  nb::dict arrays;
  for (const auto& [path, buffer, column] : std::views::zip(paths, buffers, columns))
    arrays[path.c_str()] = to_numpy(buffer, file->schema().columns()[column]);
  return arrays;
}

}  // namespace

DatasetOpener h5py_dataset_opener() {
  constexpr std::size_t most_open = 32;
  return random_access_dataset_opener(open_with_h5py, most_open);
}

void bind_files(nb::module_& core) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  core.attr("rows_per_chunk") = rows_per_chunk;
  nb::class_<Dataset>(core, "Dataset")
      .def("__init__", make_dataset, Released())
      .def("features", [](const Dataset& dataset) { return dataset.header().content.features; })
      .def("sources", source_paths)
      .def("source_kinds", source_kinds)
      .def("rows_of_files", rows_of_files)
      .def("checked", &Dataset::checked)
      .def("columns", column_paths, Released())
      .def("size", &Dataset::bytes, Released())
      .def("fingerprint", &Dataset::fingerprint, Released())
      .def("check", &Dataset::check, Released())
      .def("close", &Dataset::close, Released())
      .def("read", read_arrays);
}

}  // namespace forkscan
