// A row as it waits in a shuffle, with the key that decides its place.
#pragma once

#include <algorithm>
#include <string_view>

#include "chess/packed_row.hpp"

namespace forkscan {

// It keeps what a dataset keeps, and nothing that is for the filters alone.
//
// A row's metadata has no fixed length. So it is cut into pieces, and each travels as a further KeyedRow with the same
// key. They meet on one pile, and are sorted behind their row.
class KeyedRow {
 public:
  static constexpr std::size_t piece_size = 62;

  KeyedRow() = default;
  KeyedRow(const Row& row, std::uint64_t key)
      : key_(key), row_{0,          row.position.halfmove, row.position.fullmove, row.move.bits, row.file, row.has_ply,
                        row.offset, PackedRow(row, false)} {}
  // The piece that `bytes` begins with. They are numbered from 1.
  KeyedRow(std::string_view bytes, std::uint16_t number, std::uint64_t key) : key_(key), piece_{number, {}} {
    std::ranges::copy(bytes.substr(0, piece_size), piece_.bytes.begin());
  }

  [[nodiscard]] std::uint64_t key() const { return key_; }
  [[nodiscard]] bool is_piece() const { return piece_.number != 0; }
  [[nodiscard]] bool precedes(const KeyedRow& other) const {
    return key_ != other.key_ ? key_ < other.key_ : piece_.number < other.piece_.number;
  }

  [[nodiscard]] std::string_view piece() const { return {piece_.bytes.data(), piece_size}; }
  [[nodiscard]] Row row() const {
    Row row{.position = {row_.packed.board(), row_.halfmove, row_.fullmove},
            .offset = row_.offset,
            .file = row_.file,
            .score = row_.packed.score,
            .result = row_.packed.result,
            .has_ply = row_.has_ply};
    row.move.bits = row_.move;
    return row;
  }

 private:
  // Both begin with the number, which is 0 for a row.
  struct Fields {
    std::uint16_t number, halfmove, fullmove, move;
    std::uint32_t file;
    bool has_ply;
    std::uint64_t offset;
    PackedRow packed;
  };
  struct MetadataPiece {
    std::uint16_t number;
    std::array<char, piece_size> bytes;
  };
  static_assert(sizeof(Fields) == sizeof(MetadataPiece));

  std::uint64_t key_;
  union {
    Fields row_;
    MetadataPiece piece_;
  };
};

}  // namespace forkscan
