#include "packing/deflate/method.hpp"

#include "packing/deflate/byte_vectors.hpp"
#include "packing/deflate/tokens.hpp"

namespace forkscan {
namespace {

// Both are percentages of bytes that differ from the entry before.
// A change costs a literal and a match. Boards from games have 2% of their bytes changed and their densest planes 18%.
// Boards in random order have 22%, and come out smaller as repeats of words.
constexpr std::size_t few_changes = 20;
// Moves, scores and the low bytes of most offsets have more changes than this.
constexpr std::size_t noise = 75;

// The percentage of bytes that differ from those `distance` back, in an even sample.
std::size_t changed_percent(std::span<const std::byte> plain, std::size_t distance, Tuning tuning) {
  constexpr std::size_t most_samples = 64;
  if (plain.size() < distance + mask_width) return 100;
  const std::size_t samples = std::min((plain.size() - distance) / mask_width, most_samples);
  // An odd stride meets every part of a row.
  const std::size_t stride = ((plain.size() - distance) / samples - 1) | 1;
  return with_vectors(tuning, [&]<class Vectors>(Vectors) {
    std::size_t changed = 0;
    for (std::size_t at = 0; at < samples * stride; at += stride)
      changed += std::popcount(~Vectors::equal_bytes(&plain[at], &plain[at + distance]));
    return 100 * changed / (samples * mask_width);
  });
}

}  // namespace

Method method_for(std::span<const std::byte> plain, std::size_t entry_size, Tuning tuning) {
  using enum Method::Kind;
  const std::size_t changed = changed_percent(plain, entry_size, tuning);
  if (changed < few_changes && entry_size <= longest_row) return {changes, entry_size};
  // The side to move and the result alternate.
  if (entry_size == 1 && changed_percent(plain, 2, tuning) < few_changes) return {changes, 2};
  if (entry_size == 2 && changed > noise) return {literals};
  for (const std::size_t word_size : {8, 4, 2})
    if (entry_size % word_size == 0) return {repeats, word_size};
  return {search};
}

Method method_for_padded(std::span<const std::byte> plain, std::size_t used, std::size_t entry_size) {
  constexpr std::size_t worth_a_block = 1 << 14;
  Method method = method_for(plain.first(used), entry_size);
  if (plain.size() - used >= worth_a_block) method.padding = plain.size() - used;
  return method;
}

Method method_for_shuffled(std::span<const std::byte> shuffled) {
  // The low bytes of a running sum take all values equally often, so no code can shorten them, unless they stand still.
  const std::span<const std::byte> low_bytes = shuffled.first(shuffled.size() / 8);
  const std::size_t stored = changed_percent(low_bytes, 1, Tuning::this_cpu) > noise ? low_bytes.size() : 0;
  Method method = method_for(shuffled.subspan(stored), 1);
  method.stored = stored;
  return method;
}

}  // namespace forkscan
