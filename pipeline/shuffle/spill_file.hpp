// Holds the rows for which a shuffle has no memory, in blocks of one size.
#pragma once

#include "base/file.hpp"
#include "shuffle/keyed_row.hpp"

namespace forkscan {

// The file has no name, so nothing can leave it behind.
class SpillFile {
 public:
  using Slot = std::uint64_t;

  SpillFile(const fs::path& folder, std::size_t block_rows);

  [[nodiscard]] Slot put(std::span<const KeyedRow> block);
  // A slot can be taken once. Its space then goes to a later put().
  void take(Slot slot, std::span<KeyedRow> block);
  // Lets the disk begin to read a slot that is soon to be taken.
  void expect(Slot slot) const;

 private:
  File file_;
  std::uint64_t slot_bytes_;
  Slot slots_ = 0;
  std::vector<Slot> free_slots_;
};

}  // namespace forkscan
