#include "shuffle/shuffler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace forkscan {
namespace {

constexpr unsigned bits_of_a_deal = 8;

// How the memory is shared. The open blocks of one deal take an eighth, and four deals within each other, which are
// enough for 2^44 rows, a half. The full blocks get the other half. Only a quarter may be filled by add(), so that the
// later deals find room and need not write their rows again.
constexpr std::size_t blocks_in_memory = 8 << bits_of_a_deal;
constexpr std::size_t blocks_read_ahead = 64;

// The `bits` of a key after its first `skipped`.
constexpr std::size_t key_digit(std::uint64_t key, unsigned skipped, unsigned bits) {
  return key << skipped >> (64 - bits);
}

}  // namespace

// Counting by the next bits leaves each row within a few places of its own, and insertion does the rest.
std::vector<Row> SmallPile::in_order(MetadataTable& metadata) const {
  const unsigned bits = std::bit_width(rows.size()) + 1;
  std::vector<std::uint32_t> ends(std::size_t{1} << bits);
  for (const KeyedRow& row : rows) ++ends[key_digit(row.key(), shared_bits, bits)];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<const KeyedRow*> order(rows.size());
  // From the back, so that a row's pieces stay in their order.
  for (std::size_t at = rows.size(); at-- > 0;) order[--ends[key_digit(rows[at].key(), shared_bits, bits)]] = &rows[at];
  for (std::size_t next = 1; next < order.size(); ++next)
    for (std::size_t at = next; at > 0 && order[at]->precedes(*order[at - 1]); --at)
      std::swap(order[at], order[at - 1]);

  std::vector<Row> ordered;
  ordered.reserve(rows.size());
  const bool has_metadata = std::ranges::any_of(rows, &KeyedRow::is_piece);
  std::string packed;
  for (auto next = order.begin(); next != order.end();) {
    Row& row = ordered.emplace_back((*next++)->row());
    if (!has_metadata) continue;
    for (packed.clear(); next != order.end() && (*next)->is_piece(); ++next) packed += (*next)->piece();
    metadata.unpack(row, packed);
  }
  return ordered;
}

Shuffler::Shuffler(std::uint64_t seed, Limits limits, fs::path folder)
    : keys_(seed, RandomWords::Purpose::order),
      limits_(limits),
      folder_(std::move(folder)),
      block_rows_(std::max<std::size_t>(limits.memory / blocks_in_memory / sizeof(KeyedRow), 1)),
      piles_(1 << bits_of_a_deal, {.shared_bits = bits_of_a_deal}) {}

void Shuffler::add(std::span<const Row> rows, const MetadataTable& metadata) {
  std::string packed;
  for (const Row& row : rows) {
    const std::uint64_t key = keys_.next();
    Pile& pile = piles_[key_digit(~key, 0, bits_of_a_deal)];
    put({row, key}, pile);
    if (metadata.empty()) continue;
    metadata.pack(row, packed);
    std::uint16_t pieces = 0;
    for (std::size_t at = 0; at < packed.size(); at += KeyedRow::piece_size)
      put({std::string_view(packed).substr(at), ++pieces, key}, pile);
  }
  rows_ += rows.size();
}

void Shuffler::put(const KeyedRow& row, Pile& pile) {
  if (pile.open.empty()) pile.open.reserve(block_rows_);
  pile.open.push_back(row);
  if (pile.open.size() == block_rows_) return close_block(pile);
  // The processor cannot follow 256 streams by itself. This is the line in which the pile's next row will end.
  __builtin_prefetch(reinterpret_cast<const char*>(&pile.open.back() + 2) - 1, 1);
}

void Shuffler::close_block(Pile& pile) {
  if (held_blocks_ < blocks_in_memory / (is_giving_ ? 2 : 4)) {
    ++held_blocks_;
    pile.held.push_back(std::exchange(pile.open, {}));
    return;
  }
  if (!file_) file_.emplace(folder_, block_rows_);
  pile.spilled.push_back(file_->put(pile.open));
  pile.open.clear();
}

// Each block's memory is free again as soon as it has been taken.
template <class Take>
void Shuffler::take_blocks(Pile pile, Take take) {
  for (; !pile.held.empty(); pile.held.pop_back(), --held_blocks_) take(pile.held.back());
  take(pile.open);
  for (std::size_t at = 0; at < pile.spilled.size(); ++at) {
    // A pile's blocks lie all over the file, so the system cannot guess which come next.
    if (at % blocks_read_ahead == 0)
      for (std::size_t ahead = at; ahead < std::min(at + 2 * blocks_read_ahead, pile.spilled.size()); ++ahead)
        file_->expect(pile.spilled[ahead]);
    pile.open.resize(block_rows_);
    file_->take(pile.spilled[at], pile.open);
    take(pile.open);
  }
}

void Shuffler::deal(Pile pile, unsigned bits) {
  const std::size_t first = piles_.size();
  const unsigned skipped = pile.shared_bits;
  piles_.resize(first + (std::size_t{1} << bits), {.shared_bits = skipped + bits});
  take_blocks(std::move(pile), [&](const Block& block) {
    for (const KeyedRow& row : block) put(row, piles_[first + key_digit(~row.key(), skipped, bits)]);
  });
}

bool Shuffler::next(SmallPile& small) {
  is_giving_ = true;
  const unsigned wanted_bits = std::bit_width(rows_ / limits_.pile_rows);
  for (small.rows.clear(); small.rows.empty() && !piles_.empty();) {
    Pile pile = std::move(piles_.back());
    piles_.pop_back();
    if (const unsigned bits = pile.shared_bits; bits < wanted_bits) {
      deal(std::move(pile), std::min(wanted_bits - bits, bits_of_a_deal));
      continue;
    }
    small.shared_bits = pile.shared_bits;
    take_blocks(std::move(pile), [&](const Block& block) { small.rows.append_range(block); });
  }
  return !small.rows.empty();
}

}  // namespace forkscan
