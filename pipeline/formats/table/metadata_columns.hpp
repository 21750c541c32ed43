// Which columns of a table state facts and tags.
#pragma once

#include <utility>

#include "formats/format.hpp"
#include "formats/metadata/record_metadata.hpp"
#include "formats/table/grid.hpp"

namespace forkscan {

// The folded headings of the columns that JSON's first records lack, each with the place that it would get.
using LateKeys = std::vector<std::pair<std::string, std::size_t>>;

// It has no column unless the run asks for metadata.
class MetadataColumns {
 public:
  MetadataColumns() = default;
  // `kind` is games, positions or puzzles.
  MetadataColumns(const Grid& grid, FactName::Where kind, const MetadataRequest& request);
  // Lichess's puzzles without their header are told by the order of their columns.
  void find_in_bare_puzzles(const Grid& grid, std::size_t fen);
  // Gives the columns that may yet turn up the places from `next` on.
  void expect_late_keys(const MetadataRequest& request, std::size_t next, LateKeys& late);

  [[nodiscard]] bool reads(std::size_t column) const;
  // But for what the cell of a game may say.
  [[nodiscard]] PossibleMetadata possible() const;
  // Quotes may be doubled in the cells.
  void state(const Cells& cells, bool doubles_quotes, RecordMetadata& metadata) const;

 private:
  [[nodiscard]] bool has(Fact fact) const { return facts_[std::to_underlying(fact)].has_value(); }
  [[nodiscard]] bool may_state(const FactName& known) const;

  FactName::Where kind_ = FactName::positions;
  std::array<std::optional<std::size_t>, fact_count> facts_;
  std::vector<std::optional<std::size_t>> tags_;
  bool is_from_lichess_api_ = false, has_titles_ = false;
};

}  // namespace forkscan
