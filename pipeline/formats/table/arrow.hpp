// Parquet files, and Arrow tables in memory. Their cells come as text, and are read as those of any other table.
#pragma once

#include "formats/format.hpp"
#include "formats/table/frame.hpp"
#include "formats/table/grid.hpp"

namespace forkscan {

// What a table says of itself, and its first rows.
class TableStart : public Grid {
 public:
  // Throws as TableServer::ask() does.
  TableStart(std::shared_ptr<TableServer> server, const std::string& name, const ReadOptions& options);
  TableStart(const TableStart&) = delete;
  TableStart& operator=(const TableStart&) = delete;
  ~TableStart() = default;

  // Whether it has positions or games, or the options name a column for them.
  [[nodiscard]] bool holds_chess(const Head& head) const;
  // Of a file, in the offsets of its reader: these count rows, each as about as long as it is stored.
  [[nodiscard]] std::uint64_t size_in_offsets(std::uint64_t file_size) const;
  [[nodiscard]] bool is_whole() const { return rows.size() == all_rows_; }

  // `source` has its size. Throws as find_columns() does.
  [[nodiscard]] ReaderPointer open(const Readable& source, Head& head) const;
  // Its first rows, for that reader to parse.
  [[nodiscard]] Slice sample(const Readable& source) const;

 private:
  void follow_own_convention(Head& head) const;

  std::shared_ptr<TableServer> server_;
  std::vector<std::string> headings_;
  std::optional<std::uint64_t> all_rows_;  // Of a table in memory, known only if its end has been seen.
  Json own_facts_;                         // An object if forkscan has written the table.
  std::shared_ptr<const Frame> frame_;
  std::deque<std::string> respellings_;
};

}  // namespace forkscan
