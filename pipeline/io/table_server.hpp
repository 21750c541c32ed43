// Parquet files and Arrow tables are read by pyarrow, in python/forkscan/_table_server.py. This is the way to it.
//
// A question is a line of JSON, which names a `table` by the bytes of its path:
//
//   ask        with                         the answer has
//   describe   rows                         headings, all_rows, forkscan (its schema's key), and the first rows
//   cells      cursor, columns, row, rows   those rows, or fewer at the end; a cursor's `row` never falls
//   close      cursor                       nothing
//
// An answer is a 64-bit length, so much JSON, and buffers of the `sizes` that it lists. Each column has two: the 64-bit
// places where its cells begin and end, and their text. Instead there may be an `error`, or `unavailable`.
#pragma once

#include <atomic>
#include <memory>

#include "base/errors.hpp"
#include "base/json.hpp"

namespace forkscan {

// There is no Python, or it lacks pyarrow. The message says what to do, and names no file.
struct NoTableServer : Failure {
  using Failure::Failure;
};

// Threads may share it. A forked process gets a server of its own.
class TableServer {
 public:
  struct Answer {
    Json facts;
    std::vector<std::string> buffers;
  };

  // `way` is JSON: the descriptor of a socket that a server listens to, or the command that starts one. Call it before
  // the first question.
  static void configure(const std::string& way);
  // Whether the path stands for a table in the memory of the Python that has started this program.
  static bool holds_in_memory(std::string_view path);
  // It starts with its first question, and ends with its last user.
  static std::shared_ptr<TableServer> shared();

  TableServer() = default;
  TableServer(const TableServer&) = delete;
  TableServer& operator=(const TableServer&) = delete;
  ~TableServer();

  // Throws Failure, which begins with `table`, or NoTableServer.
  Answer ask(const std::string& table, Json question);
  std::uint64_t new_cursor() { return cursors_++; }

 private:
  class Connection;
  Connection& own_connection();

  std::atomic<Connection*> connection_ = nullptr;
  std::atomic<std::uint64_t> cursors_ = 0;
};

}  // namespace forkscan
