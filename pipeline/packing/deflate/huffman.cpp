#include "packing/deflate/huffman.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace forkscan {
namespace {

struct Leaf {
  std::uint32_t count, symbol;
};

// How many codes have each length.
using LengthCounts = std::array<unsigned, HuffmanCode::most_bits + 1>;

// Most counts are small, and are dealt into buckets, as comparing would mispredict a branch at every other step.
void sort_by_count(std::span<Leaf> leaves) {
  constexpr std::uint32_t last_bucket = 127;
  const auto bucket_of = [&](Leaf leaf) { return std::min(leaf.count, last_bucket); };
  std::array<std::uint32_t, last_bucket + 1> places{};
  for (const Leaf leaf : leaves) ++places[bucket_of(leaf)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  const std::size_t small_counts = places[last_bucket];
  std::array<Leaf, HuffmanCode::most_symbols> dealt;
  for (const Leaf leaf : leaves) dealt[places[bucket_of(leaf)]++] = leaf;
  std::copy_n(dealt.begin(), leaves.size(), leaves.begin());
  std::ranges::sort(leaves.subspan(small_counts), {},
                    [](Leaf leaf) { return std::uint64_t{leaf.count} << 32 | leaf.symbol; });
}

// Huffman's method joins the two lightest trees until one is left. Joints arise in order of weight, so the lightest
// tree is always the next leaf or the next joint. Leaves that lie deeper than the limit are counted as at the limit.
LengthCounts leaf_depths(std::span<const Leaf> sorted, unsigned limit) {
  constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();
  std::array<std::uint32_t, HuffmanCode::most_symbols + 1> leaf_weights, joint_weights, parents;
  std::ranges::transform(sorted, leaf_weights.begin(), &Leaf::count);
  leaf_weights[sorted.size()] = absent;

  const std::size_t joints = sorted.size() - 1;
  for (std::size_t joint = 0, next_leaf = 0, next_joint = 0; joint < joints; ++joint) {
    joint_weights[joint] = absent;
    std::uint32_t weight = 0;
    for (int child = 0; child < 2; ++child) {
      const std::size_t takes_joint = joint_weights[next_joint] < leaf_weights[next_leaf];
      weight += std::min(joint_weights[next_joint], leaf_weights[next_leaf]);
      parents[next_joint] = joint;  // If it is not taken now, this is overwritten when it is.
      next_joint += takes_joint;
      next_leaf += 1 - takes_joint;
    }
    joint_weights[joint] = weight;
  }

  // From the root down. The children of one level's joints are the next level's joints and leaves.
  LengthCounts counts{};
  for (std::size_t first = joints - 1, width = 1, depth = 1; width > 0; ++depth) {
    const auto children = std::span(parents).first(first);
    const std::size_t first_child = std::ranges::lower_bound(children, first) - children.begin();
    counts[std::min<std::size_t>(depth, limit)] += 2 * width - (first - first_child);
    width = first - first_child;
    first = first_child;
  }
  return counts;
}

// Lifting leaves to the limit has made more codes than there is room for. Each step frees the room of one longest
// code, by moving it beside a shorter one, which grows by a bit.
void make_room(LengthCounts& counts, unsigned limit) {
  unsigned needed = 0;
  for (unsigned length = 1; length <= limit; ++length) needed += counts[length] << (limit - length);
  for (; needed > 1U << limit; --needed) {
    unsigned shorter = limit - 1;
    while (counts[shorter] == 0) --shorter;
    --counts[limit];
    --counts[shorter];
    counts[shorter + 1] += 2;
  }
}

// Unlike all other numbers in the stream, a code is written from its highest bit down.
std::uint16_t reversed_code(unsigned code, unsigned length) {
  static constexpr auto reversed_bytes = [] {
    std::array<std::uint8_t, 256> table{};
    for (unsigned byte = 1; byte < table.size(); ++byte) table[byte] = table[byte / 2] / 2 | byte % 2 << 7;
    return table;
  }();
  return (reversed_bytes[code % 256] << 8 | reversed_bytes[code / 256]) >> (16 - length);
}

}  // namespace

HuffmanCode::HuffmanCode(std::span<const std::uint32_t> counts, unsigned length_limit) {
  std::array<Leaf, most_symbols> leaves;
  std::size_t used = 0;
  for (std::uint32_t symbol = 0; symbol < counts.size(); ++symbol) {
    leaves[used] = {counts[symbol], symbol};
    used += counts[symbol] > 0 ? 1 : 0;
  }
  for (std::uint32_t symbol = 0; used < 2; ++symbol)
    if (counts[symbol] == 0) leaves[used++] = {0, symbol};
  sort_by_count(std::span(leaves).first(used));

  LengthCounts length_counts = leaf_depths(std::span(leaves).first(used), length_limit);
  make_room(length_counts, length_limit);
  const Leaf* rarest = leaves.data();
  for (unsigned length = length_limit; length > 0; --length)
    for (unsigned left = length_counts[length]; left > 0; --left) lengths_[rarest++->symbol] = length;

  // Shorter codes come first, and those of one length count up in the order of their symbols.
  LengthCounts next_codes{};
  for (unsigned length = 2; length <= length_limit; ++length)
    next_codes[length] = 2 * (next_codes[length - 1] + length_counts[length - 1]);
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    const unsigned length = lengths_[symbol];
    if (length == 0) continue;
    codes_[symbol] = reversed_code(next_codes[length]++, length);
    size_ = symbol + 1;
  }
}

}  // namespace forkscan
