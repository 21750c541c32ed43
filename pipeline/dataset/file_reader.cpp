#include "dataset/file_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "base/errors.hpp"
#include "encode/metadata_columns.hpp"

namespace forkscan {

bool is_hdf5(const fs::path& path) {
  std::string head(8, '\0');
  File(path, O_RDONLY).read(head.data(), head.size());
  return head == "\x89HDF\r\n\x1A\n";
}

FileReader::FileReader(const fs::path& path, Hdf5Opener open) : name_(path) {
  if (!is_hdf5(path)) fail("is not a forkscan file; `forkscan extract` makes one");
  seal_ = Seal::of_file(path);
  file_ = open(path);
  file_->in_one_turn([&] {
    header_ = read_header(*file_, name_);
    open_columns();
  });
}

void FileReader::fail(std::string_view cause) const { throw Failure(fmt::format("{}: {}", name_, cause)); }

void FileReader::open_columns() {
  try {
    schema_.emplace(header_.content, [&](const std::string& path) { return file_->has_array(path.c_str()); });
  } catch (const UsageError& error) {
    fail(error.what());
  }
  columns_.emplace(*file_, name_, seal_, *schema_);

  const std::uint64_t rows = header_.rows;
  std::uint64_t last_offset = 0;  // Of the group whose offsets came last.
  for (std::size_t at = 0; at < schema_->columns().size(); ++at) {
    const Column& column = schema_->columns()[at];
    const std::uint64_t needed = column.offsets ? last_offset : rows + (column.is_offsets ? 1 : 0);
    if (columns_->entries(at) != needed)
      fail(fmt::format("/{} has {} entries, not {}", column.path, columns_->entries(at), needed));
    if (!column.is_offsets) continue;
    const ColumnReader::Request last{at, rows, rows + 1};
    last_offset = columns_->read({&last, 1}, PartChunks::drop)[0].as<std::uint64_t>()[0];
  }
}

Block FileReader::read(std::uint64_t begin, std::uint64_t end, std::size_t columns) const {
  const auto first_columns = std::views::iota(0UZ, columns) | std::ranges::to<std::vector>();
  return {end - begin, read_columns(begin, end, first_columns, PartChunks::drop)};
}

std::vector<Buffer> FileReader::read_columns(std::uint64_t begin, std::uint64_t end,
                                             std::span<const std::size_t> columns, PartChunks parts) const {
  const std::vector<Column>& all = schema_->columns();
  std::vector<Buffer> by_column(all.size());
  std::vector<ColumnReader::Request> requests;
  const auto read_requested = [&] {
    for (auto&& [request, values] : std::views::zip(requests, columns_->read(requests, parts))) {
      check_values(request.column, values, begin);
      by_column[request.column] = std::move(values);
    }
    requests.clear();
  };

  for (const std::size_t at : columns)
    if (!all[at].offsets) requests.push_back({at, begin, end + (all[at].is_offsets ? 1 : 0)});
  read_requested();
  for (const std::size_t at : columns) {
    if (!all[at].offsets) continue;
    const auto offsets = by_column[*all[at].offsets].as<std::uint64_t>();
    if (offsets.empty()) throw std::logic_error("a ragged column is read without its offsets");
    requests.push_back({at, offsets.front(), offsets.back()});
  }
  read_requested();

  std::vector<Buffer> buffers;
  for (const std::size_t at : columns) {
    buffers.push_back(by_column[at]);
    if (!all[at].is_offsets) continue;
    const auto offsets = by_column[at].as<std::uint64_t>();
    for (const std::uint64_t first_entry = offsets.front(); std::uint64_t& offset : offsets) offset -= first_entry;
  }
  for (const std::size_t at : columns) {
    if (at < schema_->first_metadata_column() || all[at].is_offsets) continue;
    const std::optional<std::size_t> offsets = all[at].offsets;
    if (const auto row =
            offsets ? first_bad_text(by_column[*offsets], by_column[at]) : first_bad_number(all[at], by_column[at]))
      fail(fmt::format("row {} is damaged: bad value in /{}", begin + *row, all[at].path));
  }
  return buffers;
}

// What a column shows by itself. The rest of a row needs its board, and is checked where that is made.
void FileReader::check_values(std::size_t column, const Buffer& values, std::uint64_t begin) const {
  const auto require_each = [&](auto entries, auto is_sound, const char* cause) {
    if (const auto bad = std::ranges::find_if_not(entries, is_sound); bad != entries.end())
      fail(fmt::format("row {} is damaged: {}", begin + (bad - entries.begin()), cause));
  };
  if (column == Schema::file) {
    const auto is_listed = [&](std::uint32_t file) { return file - header_.first_origin < header_.origins.size(); };
    require_each(values.as<std::uint32_t>(), is_listed, "its file is not in /source/paths");
  } else if (column == Schema::result) {
    require_each(values.as<std::int8_t>(), is_stored_result, "bad result");
  } else if (schema_->columns()[column].is_offsets) {
    const auto offsets = values.as<std::uint64_t>();
    if (!std::ranges::is_sorted(offsets) || (begin == 0 && offsets[0] != 0))
      fail(fmt::format("/{} does not rise from 0, near row {}", schema_->columns()[column].path, begin));
  }
}

std::vector<Row> FileReader::rows(const Block& block, std::uint64_t begin) const {
  std::vector<Row> rows;
  rows.reserve(block.rows);
  try {
    while (rows.size() < block.rows) {
      Row row = Schema::row_of(block, rows.size());
      row.has_ply = header_.origins[row.file - header_.first_origin].has_plies;
      rows.push_back(row);
    }
  } catch (const BadRecord& bad) {
    fail(fmt::format("row {} is damaged: {}", begin + rows.size(), bad.what()));
  }
  return rows;
}

MetadataTable FileReader::metadata(std::span<Row> rows, std::uint64_t begin, std::span<const std::string> tags) const {
  if (!header_.content.metadata) return {};
  std::vector<std::size_t> columns(metadata_column_count(header_.content.tags.size()));
  std::ranges::iota(columns, schema_->first_metadata_column());
  return metadata_in(read_columns(begin, begin + rows.size(), columns, PartChunks::drop), header_.content.tags, tags,
                     rows);
}

}  // namespace forkscan
