#include "formats/table/frame.hpp"

#include "base/text.hpp"
#include "chess/spelling.hpp"

namespace forkscan {

Frame::Frame(TableServer::Answer answer, std::uint64_t first_row, std::vector<std::size_t> columns)
    : buffers_(std::move(answer.buffers)),
      columns_(std::move(columns)),
      begin_(first_row),
      end_(first_row + answer.facts.at("rows").get<std::uint64_t>()) {}

std::uint64_t Frame::size_up_to(std::uint64_t row) const {
  std::uint64_t size = 0;
  for (std::size_t own = 0; row > begin_ && own < columns_.size(); ++own) size += start_of(own, row) + (row - begin_);
  return size;
}

std::string_view Frame::own_cell(std::size_t own_column, std::uint64_t row) const {
  const std::size_t start = start_of(own_column, row);
  return std::string_view(buffers_[2 * own_column + 1]).substr(start, start_of(own_column, row + 1) - start);
}

std::string_view Frame::cell(std::uint64_t row, std::size_t column) const {
  return trim(own_cell(std::ranges::find(columns_, column) - columns_.begin(), row));
}

void Frame::fill(Cells& cells, std::uint64_t row, std::deque<std::string>& respellings) const {
  for (std::size_t own = 0; own < columns_.size(); ++own) {
    const std::string_view text = own_cell(own, row);
    cells[columns_[own]] = trim(is_all_ascii(text) ? text : respellings.emplace_back(respelled(text)));
  }
}

}  // namespace forkscan
