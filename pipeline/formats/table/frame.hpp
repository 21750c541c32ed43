// Successive rows of some columns of a Parquet file or an Arrow table, as the TableServer has given them.
#pragma once

#include <deque>

#include "base/bytes.hpp"
#include "formats/table/cells.hpp"
#include "io/table_server.hpp"

namespace forkscan {

class Frame {
 public:
  // `columns` are the places in the table of those that the answer has.
  Frame(TableServer::Answer answer, std::uint64_t first_row, std::vector<std::size_t> columns);

  // Rows have their numbers in the table.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  // The bytes of its rows from the first up to `row`, with one for each cell's end.
  [[nodiscard]] std::uint64_t size_up_to(std::uint64_t row) const;

  // `column` must be among its own.
  [[nodiscard]] std::string_view cell(std::uint64_t row, std::size_t column) const;
  // Puts each of its columns at its place in `cells`, as the text readers would give it. `respellings` owns some.
  void fill(Cells& cells, std::uint64_t row, std::deque<std::string>& respellings) const;

 private:
  [[nodiscard]] std::size_t start_of(std::size_t own_column, std::uint64_t row) const {
    return load_little<std::uint64_t>(buffers_[2 * own_column], sizeof(std::uint64_t) * (row - begin_));
  }
  [[nodiscard]] std::string_view own_cell(std::size_t own_column, std::uint64_t row) const;

  std::vector<std::string> buffers_;
  std::vector<std::size_t> columns_;
  std::uint64_t begin_, end_;
};

}  // namespace forkscan
