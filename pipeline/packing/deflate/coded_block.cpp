#include "packing/deflate/coded_block.hpp"

#include <algorithm>
#include <numeric>

#include "packing/deflate/block_header.hpp"
#include "packing/scratch.hpp"

namespace forkscan {
namespace {

// Deflate has one symbol for a whole range of lengths or distances. Extra bits after its code say which is meant.
struct SymbolRange {
  std::size_t first, end;
  unsigned extra_bits;
};

// The first ranges hold one value each. After that, they double in size with every `group` symbols.
template <std::size_t count>
constexpr std::array<SymbolRange, count> doubling_ranges(std::size_t first, unsigned group) {
  std::array<SymbolRange, count> ranges{};
  for (unsigned symbol = 0; symbol < count; ++symbol) {
    const unsigned extra_bits = std::max(symbol / group, 1U) - 1;
    ranges[symbol] = {first, first + (1U << extra_bits), extra_bits};
    first = ranges[symbol].end;
  }
  return ranges;
}

constexpr auto distance_ranges = doubling_ranges<30>(1, 2);
constexpr auto length_ranges = [] {
  auto ranges = doubling_ranges<29>(shortest_match, 4);
  ranges[27].end = longest_match;  // The longest match has a symbol to itself.
  ranges[28] = {longest_match, longest_match + 1, 0};
  return ranges;
}();

// Literals and lengths share a code: first come the 256 bytes, and then these.
constexpr std::size_t end_of_block = 256, first_length_symbol = 257;

std::size_t farthest_steps(const Tokens& tokens) { return std::max<std::size_t>(tokens.most_steps, 1); }
std::size_t token_kinds(const Tokens& tokens) { return distance_token(farthest_steps(tokens)) + 1; }

// Distance symbol `n` stands for `bounds[n]` up to `bounds[n + 1]` steps. That is none, if `tokens` cannot need it.
using StepBounds = std::array<std::uint32_t, distance_ranges.size() + 1>;

StepBounds step_bounds(const Tokens& tokens) {
  const std::uint32_t step = tokens.step, end = farthest_steps(tokens) + 1;
  StepBounds bounds;
  bounds.fill(end);
  for (std::size_t symbol = 0; symbol < distance_ranges.size(); ++symbol) {
    const std::uint32_t steps = (static_cast<std::uint32_t>(distance_ranges[symbol].first) + step - 1) / step;
    if (steps >= end) break;
    bounds[symbol] = steps;
  }
  return bounds;
}

struct SymbolCounts {
  std::array<std::uint32_t, first_length_symbol + length_ranges.size()> literals_and_lengths{};
  std::array<std::uint32_t, distance_ranges.size()> distances{};
};

// Of a long list only a sample is counted. Then every symbol that could occur needs a code, seen or not.
SymbolCounts count_symbols(const Tokens& tokens, const StepBounds& bounds) {
  constexpr std::size_t stripe = 64, least_sample = 8192, sparsest_sample = 8;
  const std::span<const Token> list = tokens.list;
  const std::size_t one_in = std::clamp<std::size_t>(list.size() / least_sample, 1, sparsest_sample);
  thread_local Scratch<std::uint32_t> scratch;
  std::uint32_t* const seen = scratch.room_for(token_kinds(tokens));
  std::fill_n(seen, token_kinds(tokens), 0);
  for (std::size_t at = 0; at < list.size(); at += one_in * stripe) {
#pragma GCC unroll 8
    for (const Token token : list.subspan(at, std::min(stripe, list.size() - at))) ++seen[token];
  }

  const std::uint32_t least = one_in > 1 ? 1 : 0;
  const auto count_of = [&](Token first, Token end) {
    return std::max(std::accumulate(seen + first, seen + end, 0U), least);
  };
  SymbolCounts counts;
  for (std::size_t byte = 0; byte < end_of_block; ++byte)
    counts.literals_and_lengths[byte] = std::max(seen[byte], least);
  counts.literals_and_lengths[end_of_block] = 1;
  for (std::size_t symbol = first_length_symbol; const SymbolRange& range : length_ranges)
    counts.literals_and_lengths[symbol++] = count_of(length_token(range.first), length_token(range.end));
  for (std::size_t symbol = 0; symbol < distance_ranges.size(); ++symbol) {
    const std::size_t first = bounds[symbol], end = bounds[symbol + 1];
    if (first == end) continue;
    counts.distances[symbol] = tokens.most_steps == 0 ? 1 : count_of(distance_token(first), distance_token(end));
  }
  return counts;
}

// The bits of every token, with the extra bits in place. None has more than 28: a code and 13 for a distance, or a
// code, 5 for a length and 8 for the row before, whose distance has a code of one bit and up to seven extra bits.
static_assert(longest_row <= 512);
class TokenTable {
 public:
  static constexpr unsigned most_bits = 28;

  TokenTable(const Tokens& tokens, const StepBounds& bounds, const HuffmanCode& literals_and_lengths,
             const HuffmanCode& distances) {
    thread_local Scratch<std::uint32_t> values;
    thread_local Scratch<std::uint8_t> counts;
    values_ = values.room_for(token_kinds(tokens));
    counts_ = counts.room_for(token_kinds(tokens));

    std::ranges::copy(literals_and_lengths.codes().first(end_of_block), values_);
    std::ranges::copy(literals_and_lengths.lengths().first(end_of_block), counts_);
    for (std::size_t symbol = 0; symbol < distance_ranges.size(); ++symbol) {
      const SymbolRange& range = distance_ranges[symbol];
      const std::size_t first = bounds[symbol], end = bounds[symbol + 1];
      if (first == end) continue;
      const Bits code = distances[symbol];
      fill(distance_token(first), end - first, code.followed_by({first * tokens.step - range.first, range.extra_bits}),
           tokens.step << code.count);
    }
    const Bits implied_distance = tokens.most_steps == 0 ? (*this)[distance_token(1)] : Bits();
    fill(length_token(0), 1, Bits(), 0);
    for (std::size_t symbol = first_length_symbol; const SymbolRange& range : length_ranges) {
      const Bits code = literals_and_lengths[symbol++];
      if (code.count == 0) continue;
      fill(length_token(range.first), range.end - range.first,
           code.followed_by({0, range.extra_bits}).followed_by(implied_distance), 1 << code.count);
    }
  }

  Bits operator[](Token token) const { return {values_[token], counts_[token]}; }

 private:
  // The tokens of one symbol differ only in their extra bits, which rise evenly.
  void fill(std::size_t first, std::size_t size, Bits bits, std::uint32_t rise) {
    auto value = static_cast<std::uint32_t>(bits.value);
    for (std::size_t at = first; at < first + size; ++at, value += rise) values_[at] = value;
    std::fill_n(counts_ + first, size, bits.count);
  }

  std::uint32_t* values_;
  std::uint8_t* counts_;
};

// All by value, so that it stays in registers: a store of bytes could change anything that is behind a reference.
BitWriter write_tokens(std::span<const Token> list, TokenTable table, BitWriter out) {
  static_assert(2 * TokenTable::most_bits <= BitWriter::most_bits);
  const auto pair_at = [&](std::size_t at) { return table[list[at]].followed_by(table[list[at + 1]]); };
  std::size_t at = 0;
#pragma GCC unroll 2
  for (; at + 4 <= list.size(); at += 4) {
    const Bits first = pair_at(at), second = pair_at(at + 2);
    if (first.count + second.count <= BitWriter::most_bits) [[likely]] {
      out.put(first.followed_by(second));
    } else {
      out.put(first);
      out.put(second);
    }
  }
  for (const Token token : list.subspan(at)) out.put(table[token]);
  return out;
}

// A stored block goes on at the next whole byte, so an empty one brings the stream to a byte's end.
constexpr std::size_t empty_block_size = 5;
std::byte* add_empty_block(BitWriter out) {
  constexpr Bits not_last_and_stored{0, 3}, no_length_and_its_complement{0xFFFF'0000, 32};
  out.put(not_last_and_stored);
  BitWriter aligned(out.end());
  aligned.put(no_length_and_its_complement);
  return aligned.end();
}

}  // namespace

std::span<const std::byte> coded_block(const Tokens& tokens, bool is_last, Tuning tuning) {
  const StepBounds bounds = step_bounds(tokens);
  const SymbolCounts counts = tuned_to_cpu([&] { return count_symbols(tokens, bounds); }, tuning);
  const HuffmanCode literals_and_lengths(counts.literals_and_lengths), distances(counts.distances);
  const TokenTable table =
      tuned_to_cpu([&] { return TokenTable(tokens, bounds, literals_and_lengths, distances); }, tuning);

  thread_local Scratch<std::byte> scratch;
  const std::size_t most_bytes = (tokens.list.size() + 1) * TokenTable::most_bits / 8;
  std::byte* const block = scratch.room_for(longest_block_header + most_bytes + empty_block_size + BitWriter::overrun);
  BitWriter out = begin_block(literals_and_lengths, distances, is_last, block);
  out = tuned_to_cpu([&] { return write_tokens(tokens.list, table, out); }, tuning);
  out.put(literals_and_lengths[end_of_block]);
  return {block, is_last ? out.end() : add_empty_block(out)};
}

}  // namespace forkscan
