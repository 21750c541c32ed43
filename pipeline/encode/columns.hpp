// The datasets of a forkscan file. Each is named, typed, described and filled here, once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "chess/metadata.hpp"
#include "encode/buffer.hpp"
#include "forkscan/batch.hpp"

namespace forkscan {

inline constexpr std::uint64_t format_version = 1;

// What a file holds beside its positions and labels.
struct Content {
  std::vector<std::string> features{"forks"};
  Level tactics = Level::winning;
  bool planes = false, mate_threats = false, prove = false;
  bool metadata = false;
  std::vector<std::string> tags;  // Only with the metadata.

  friend bool operator==(const Content&, const Content&) = default;
};

// Throws UsageError for an unknown or repeated feature set, an unfit tag, and a proof without tactics.
void validate(const Content& content);

constexpr bool is_stored_result(std::int8_t result) { return result == no_result || (result >= -1 && result <= 1); }

struct NumberType {
  std::size_t size;
  bool is_signed;

  friend bool operator==(const NumberType&, const NumberType&) = default;
};

struct Computed;

struct Column {
  std::string path, meaning;
  NumberType type;
  std::vector<std::size_t> shape;      // Of one entry.
  bool is_offsets = false;             // It has an entry for each row, and one more.
  std::optional<std::size_t> offsets;  // For a ragged column, the one that divides it into rows.
  std::function<void(const Computed&, GrowingBuffer&)> append;
  bool is_newer = false;  // The first release did not have it, so a file that lacks it is still whole.

  [[nodiscard]] std::size_t entry_size() const;
};

// Some rows of every column. Offsets count from the block's first row.
struct Block {
  std::size_t rows = 0;
  std::vector<Buffer> columns;
};

class Schema {
 public:
  // The first columns are always these, and hold a Row.
  enum RowColumn : std::uint8_t {
    pieces,
    turn,
    castling,
    en_passant,
    halfmove,
    fullmove,
    score,
    result,
    move,
    file,
    offset,
    row_columns
  };

  // Throws as validate() does.
  // For a file that is read, `is_stored` tells by its path whether a newer column is there, or is to be left out.
  explicit Schema(Content content, const std::function<bool(const std::string&)>& is_stored = nullptr);

  [[nodiscard]] const Content& content() const { return content_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  // Those of the metadata and the tags come last, from this one on.
  [[nodiscard]] std::size_t first_metadata_column() const;
  [[nodiscard]] Block compute(std::span<const Row> rows, Isa isa, const MetadataTable& metadata = {}) const;

  // The inverse of compute() for one row. Throws BadRecord if no reader could have given it.
  static Row row_of(const Block& block, std::size_t at);

 private:
  Content content_;
  std::vector<Column> columns_;
};

}  // namespace forkscan
