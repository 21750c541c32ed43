// Reads one forkscan file. Threads may share it, and inflate its chunks in parallel.
#pragma once

#include "dataset/column_reader.hpp"
#include "dataset/header.hpp"

namespace forkscan {

bool is_hdf5(const fs::path& path);

class FileReader {
 public:
  // Throws Failure unless the file is complete, of a known version, and has every column at its right length. A newer
  // column may be absent, and is then not in the schema.
  FileReader(const fs::path& path, Hdf5Opener open);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Schema& schema() const { return *schema_; }
  // Nothing if it is older, edited or repacked. Some damage cannot be seen then.
  [[nodiscard]] const std::optional<Seal>& seal() const { return seal_; }

  // Rows `begin` up to `end` of the first `columns` columns. A missing or damaged chunk throws Failure.
  [[nodiscard]] Block read(std::uint64_t begin, std::uint64_t end, std::size_t columns = Schema::row_columns) const;
  // The same for any columns, by their places in the schema. A ragged one needs its offsets among them.
  [[nodiscard]] std::vector<Buffer> read_columns(std::uint64_t begin, std::uint64_t end,
                                                 std::span<const std::size_t> columns, PartChunks parts) const;
  // The rows of a block that was read from `begin`.
  [[nodiscard]] std::vector<Row> rows(const Block& block, std::uint64_t begin) const;
  // Reads the metadata of those rows, and points them into it. Its tags are `tags`, and empty where the file lacks one.
  [[nodiscard]] MetadataTable metadata(std::span<Row> rows, std::uint64_t begin,
                                       std::span<const std::string> tags) const;

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  void open_columns();
  void check_values(std::size_t column, const Buffer& values, std::uint64_t begin) const;

  std::string name_;
  std::optional<Seal> seal_;
  std::unique_ptr<const Hdf5File> file_;
  Header header_;
  std::optional<Schema> schema_;
  std::optional<ColumnReader> columns_;
};

}  // namespace forkscan
