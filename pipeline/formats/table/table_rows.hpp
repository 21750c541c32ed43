// From the cells of a table's records to rows, whether they came as CSV or as JSON.
#pragma once

#include "formats/labels/label_reader.hpp"
#include "formats/pgn/comment_scores.hpp"
#include "formats/table/columns.hpp"

namespace forkscan {

// What the columns and their labels mean. It does not change once made.
class Table {
 public:
  // `grid` holds the first records. In its cells, and in all later ones, quotes may still be doubled.
  Table(TableColumns columns, const Grid& grid, bool doubles_quotes, Head& head);

  [[nodiscard]] const TableColumns& columns() const { return columns_; }
  // A position's search lines follow each other, and give one row. A slice must not end between them.
  [[nodiscard]] bool has_search_lines() const { return (columns_.depth || columns_.rank) && !columns_.puzzle; }
  [[nodiscard]] std::size_t slice_size() const { return columns_.game ? 1 << 15 : 1 << 18; }

  // Each throws BadRecord.
  [[nodiscard]] Row position_in(const Cells& cells, std::size_t place, ParsedRows& out) const;
  void add_puzzle(const Cells& cells, std::size_t place, ParsedRows& out) const;
  // A bad game is counted, and not thrown.
  void add_game(const Cells& cells, std::size_t place, ParsedRows& out) const {
    add_game(cells, place, apply_scores_, out);
  }

  void state_metadata(const Cells& cells, RecordMetadata& metadata) const {
    columns_.metadata.state(cells, doubles_quotes_, metadata);
  }

 private:
  void add_game(const Cells& cells, std::size_t place, const pgn::ScoreApplier& apply_scores, ParsedRows& out) const;
  [[nodiscard]] std::int8_t result_of_game(const Cells& cells, std::size_t place, ParsedRows& out) const;

  std::string name_;
  TableColumns columns_;
  bool doubles_quotes_;
  LabelReader labels_;
  pgn::ScoreApplier apply_scores_;
};

// Takes the records of one slice, in order.
class TableRows {
 public:
  TableRows(const Table& table, ParsedRows& out) : table_(table), out_(out) {
    if (out.request != nullptr) metadata_.emplace(out);
  }

  // To be called first for each record that has a FEN, even a bad one.
  void see_position(std::string_view fen);
  // Throws BadRecord.
  void add(const Cells& cells, std::size_t place);
  void finish();

 private:
  // Greater is better.
  using Merit = std::array<double, 3>;
  [[nodiscard]] Merit merit_of(const Cells& cells) const;
  void add_position(const Cells& cells, std::size_t place);
  void add_position_list(const Cells& cells, std::size_t place);
  void attach_metadata(const Cells& cells, std::size_t place, std::span<Row> rows);

  const Table& table_;
  ParsedRows& out_;
  std::optional<RecordMetadata> metadata_;
  std::string fen_;
  std::optional<Merit> best_;  // Of the row that this position has so far.
  std::uint64_t lesser_lines_ = 0, unread_labels_ = 0;
};

}  // namespace forkscan
