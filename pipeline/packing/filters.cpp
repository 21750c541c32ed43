#include "packing/filters.hpp"

#include <algorithm>

#include "base/checksums.hpp"
#include "packing/scratch.hpp"
#include "packing/shuffle.hpp"

namespace forkscan {

std::optional<Filters> filters_of(std::span<const int> ids, std::size_t number_size) {
  constexpr int deflate_id = 1, shuffle_id = 2, fletcher_id = 3;
  const auto take_id = [&](int id) {
    const bool is_next = !ids.empty() && ids[0] == id;
    if (is_next) ids = ids.subspan(1);
    return is_next;
  };
  const Filters filters{take_id(shuffle_id), take_id(deflate_id), take_id(fletcher_id)};
  if (!ids.empty() || (filters.shuffle && (number_size != 8 || !filters.deflate))) return std::nullopt;
  return filters;
}

Bytes apply_deflate(std::span<const std::byte> plain, std::size_t entries, std::size_t entry_size, bool shuffle) {
  if (!shuffle) return deflate(plain, method_for_padded(plain, entries * entry_size, entry_size));
  thread_local Scratch<std::byte> scratch;
  const std::span shuffled(scratch.room_for(plain.size()), plain.size());
  shuffle_bytes(plain, shuffled);
  return deflate(shuffled, method_for_shuffled(shuffled));
}

void apply_fletcher(Bytes& bytes) {
  const std::uint32_t sum = fletcher32(bytes);
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(std::byte(sum >> shift));
}

bool undo_filters(Filters filters, std::span<const std::byte> packed, std::span<std::byte> plain) {
  if (filters.fletcher) {
    if (packed.size() < sizeof(std::uint32_t)) return false;
    const std::span<const std::byte> stored_sum = packed.last(sizeof(std::uint32_t));
    packed = packed.first(packed.size() - stored_sum.size());
    const std::uint32_t sum = fletcher32(packed);
    if (!std::ranges::equal(stored_sum, std::as_bytes(std::span(&sum, 1)))) return false;
  }
  if (filters.shuffle) {
    thread_local Bytes shuffled;
    shuffled.resize(plain.size());
    if (!inflate(packed, shuffled)) return false;
    unshuffle_bytes(shuffled, plain);
    return true;
  }
  if (filters.deflate) return inflate(packed, plain);
  if (packed.size() != plain.size()) return false;
  std::ranges::copy(packed, plain.begin());
  return true;
}

}  // namespace forkscan
