#include "shuffle/spill_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/staged_file.hpp"

namespace forkscan {

SpillFile::SpillFile(const fs::path& folder, std::size_t block_rows)
    : file_(nameless_file(folder, fmt::format("{} (the temporary file of --shuffle, {} bytes a position)",
                                              folder.string(), sizeof(KeyedRow)))),
      slot_bytes_(block_rows * sizeof(KeyedRow)) {}

SpillFile::Slot SpillFile::put(std::span<const KeyedRow> block) {
  if (free_slots_.empty()) free_slots_.push_back(slots_++);
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  file_.write_at(slot * slot_bytes_, std::array{std::as_bytes(block)});
  return slot;
}

void SpillFile::take(Slot slot, std::span<KeyedRow> block) {
  file_.read_at(slot * slot_bytes_, std::as_writable_bytes(block));
  free_slots_.push_back(slot);
}

void SpillFile::expect(Slot slot) const {
  posix_fadvise(file_.descriptor(), static_cast<off_t>(slot * slot_bytes_), static_cast<off_t>(slot_bytes_),
                POSIX_FADV_WILLNEED);
}

}  // namespace forkscan
