// The header lists the length of every symbol's code. That list is itself shortened by runs, and Huffman coded.
#include "packing/deflate/block_header.hpp"

#include <algorithm>

namespace forkscan {
namespace {

// Symbols up to 15 stand for one length, and these for a run.
struct RunSymbol {
  std::uint8_t symbol, extra_bits;
  std::size_t shortest, longest;
};
constexpr RunSymbol same_again{16, 2, 3, 6}, few_zeros{17, 3, 3, 10}, many_zeros{18, 7, 11, 138};

// The header gives the lengths of its own code in this order, in three bits each, and may leave out the last ones.
constexpr std::array<std::uint8_t, 19> header_order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
constexpr unsigned header_length_limit = 7;

constexpr std::size_t most_lengths = 2 * HuffmanCode::most_symbols;

class LengthList {
 public:
  struct Item {
    std::uint16_t symbol, extra, extra_bits;
  };

  void add(std::span<const std::uint8_t> lengths) {
    for (const std::uint8_t *at = lengths.data(), *const end = at + lengths.size(); at < end;) {
      const std::uint8_t length = *at;
      // One test for four equal lengths, as shorter runs save next to nothing and come unpredictably.
      if (end - at < 4 || ((at[1] ^ length) | (at[2] ^ length) | (at[3] ^ length)) != 0) {
        add_item({*at++, 0, 0});
        continue;
      }
      const std::size_t run = std::find_if(at, end, [=](std::uint8_t next) { return next != length; }) - at;
      at += run - add_run(length, run);
    }
  }

  [[nodiscard]] std::span<const Item> items() const { return std::span(items_).first(size_); }
  [[nodiscard]] std::span<const std::uint32_t> counts() const { return counts_; }

 private:
  void add_item(Item item) {
    items_[size_++] = item;
    ++counts_[item.symbol];
  }

  // These two return what is left of the run.
  std::size_t add_run(std::uint8_t length, std::size_t run) {
    if (length == 0) return add_runs(few_zeros, add_runs(many_zeros, run));
    add_item({length, 0, 0});
    return add_runs(same_again, run - 1);
  }

  std::size_t add_runs(const RunSymbol& kind, std::size_t run) {
    while (run >= kind.shortest) {
      const std::size_t taken = std::min(run, kind.longest);
      add_item({kind.symbol, static_cast<std::uint16_t>(taken - kind.shortest), kind.extra_bits});
      run -= taken;
    }
    return run;
  }

  std::array<Item, most_lengths> items_;
  std::size_t size_ = 0;
  std::array<std::uint32_t, header_order.size()> counts_{};
};

}  // namespace

BitWriter begin_block(const HuffmanCode& literals_and_lengths, const HuffmanCode& distances, bool is_last,
                      std::byte* start) {
  LengthList list;
  list.add(literals_and_lengths.lengths());
  list.add(distances.lengths());
  const HuffmanCode code(list.counts(), header_length_limit);
  std::size_t listed = header_order.size();
  while (code[header_order[listed - 1]].count == 0) --listed;

  BitWriter out(start);
  constexpr Bits has_own_codes{2, 2};
  out.put(Bits{is_last ? 1U : 0U, 1}.followed_by(has_own_codes));
  // Each of the three lists' sizes, less the least that it can be.
  out.put({literals_and_lengths.lengths().size() - 257, 5});
  out.put({distances.lengths().size() - 1, 5});
  out.put({listed - 4, 4});
  for (const std::uint8_t symbol : std::span(header_order).first(listed)) out.put({code[symbol].count, 3});
  for (const auto [symbol, extra, extra_bits] : list.items()) out.put(code[symbol].followed_by({extra, extra_bits}));
  return out;
}

}  // namespace forkscan
