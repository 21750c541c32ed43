// A resumed run begins with the slice in which an earlier one ended a file, and leaves out what that one has written.
#pragma once

#include <algorithm>
#include <vector>

#include "chess/row.hpp"

namespace forkscan {

class Resumption {
 public:
  // What the earlier run has done of one slice.
  struct Done {
    std::size_t rows = 0;
    bool is_counted = false;  // A slice is counted with the file that gets its last row, or else with the one open.
  };

  explicit Resumption(std::uint64_t rows_written) : rows_left_(rows_written), is_catching_up_(rows_written > 0) {}

  // For every slice, in order.
  Done remove_written(std::vector<Row>& rows) {
    is_catching_up_ = is_catching_up_ && rows.size() <= rows_left_;
    const std::size_t written = std::min<std::uint64_t>(rows_left_, rows.size());
    rows_left_ -= written;
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(written));
    return {written, is_catching_up_};
  }

 private:
  std::uint64_t rows_left_;
  bool is_catching_up_;
};

}  // namespace forkscan
