// A move changes two or three of the 96 bytes of a board. Those bytes become literals, and what lies between them is
// copied from the row before. The work is split into short passes, so that no branch depends on where a change is.
#include <functional>
#include <numeric>

#include "packing/deflate/byte_vectors.hpp"
#include "packing/deflate/tokens.hpp"
#include "packing/scratch.hpp"

namespace forkscan {
namespace {

using Place = std::uint32_t;

// Marks the bytes that equal those of the row before. Those of the first row, and those past the end, do not.
template <class Vectors>
void mark_unchanged(std::span<const std::byte> plain, std::size_t row_size, std::span<ByteMask> masks) {
  const auto mark_singly = [&](std::size_t first, std::size_t end) {
    std::ranges::fill(masks.subspan(first, end - first), 0);
    for (std::size_t at = std::max(first * mask_width, row_size); at < std::min(end * mask_width, plain.size()); ++at)
      masks[at / mask_width] |= ByteMask{plain[at] == plain[at - row_size]} << at % mask_width;
  };
  const std::size_t end = plain.size() / mask_width, first = std::min(masks_for(row_size), end);
  mark_singly(0, first);
#pragma GCC unroll 4
  for (std::size_t at = first; at < end; ++at)
    masks[at] = Vectors::equal_bytes(&plain[at * mask_width], &plain[at * mask_width - row_size]);
  mark_singly(end, masks.size());
}

// A byte is a literal unless it lies in a run of three unchanged bytes, which is the shortest match:
//
//   unchanged   1 1 0 1 1 1 1 0
//   literals    1 1 1 0 0 0 0 1
ByteMask literals_among(ByteMask before, ByteMask unchanged, ByteMask after) {
  const ByteMask two_back = unchanged << 2 | before >> 62, one_back = unchanged << 1 | before >> 63;
  const ByteMask two_on = unchanged >> 2 | after << 62, one_on = unchanged >> 1 | after << 63;
  return ~(unchanged & ((two_back & one_back) | (one_back & one_on) | (one_on & two_on)));
}

// Writes places in groups, whether or not there are so many, as the end of an exact loop could not be predicted.
constexpr std::size_t place_group = 4;
template <class Vectors>
Place* list_places(ByteMask mask, Place first, Place* out) {
  Place* const end = out + std::popcount(mask);
  do {
    for (std::size_t at = 0; at < place_group; ++at, mask &= mask - 1) *out++ = first + Vectors::first_of(mask);
  } while (mask != 0);
  return end;
}

// Masks come in whole groups, which are passed over at once in the many columns that seldom change.
constexpr std::size_t mask_group = 4;

template <class Vectors>
std::span<const ByteMask> literal_masks(std::span<const std::byte> plain, std::size_t row_size) {
  thread_local Scratch<ByteMask> scratch;
  const std::size_t count = masks_for(plain.size());
  // The unchanged bytes have an empty mask on either side. Each result then takes the place of the mask before it.
  ByteMask* const masks = scratch.room_for(count + mask_group);
  masks[0] = masks[count + 1] = 0;
  mark_unchanged<Vectors>(plain, row_size, {masks + 1, count});
  for (std::size_t at = 0; at < count; ++at) masks[at] = literals_among(masks[at], masks[at + 1], masks[at + 2]);
  masks[count - 1] &= ~ByteMask{0} >> (count * mask_width - plain.size());
  std::fill_n(masks + count, mask_group, 0);
  return {masks, (count + mask_group - 1) / mask_group * mask_group};
}

template <class Vectors>
std::span<const Place> places_in(std::span<const ByteMask> masks) {
  thread_local Scratch<Place> scratch;
  Place* const places = scratch.room_for(masks.size() * mask_width + place_group);
  Place* out = places;
  for (std::size_t first = 0; first < masks.size(); first += mask_group) {
    const std::span<const ByteMask> group = masks.subspan(first, mask_group);
    if (std::accumulate(group.begin(), group.end(), ByteMask{0}, std::bit_or()) == 0) continue;
    for (std::size_t at = 0; at < mask_group; ++at)
      out = list_places<Vectors>(group[at], (first + at) * mask_width, out);
  }
  return {places, out};
}

// Copies any number of bytes but 1 or 2.
Token* add_copy(std::size_t length, Token* out) {
  while (length > longest_match) [[unlikely]] {
    const std::size_t part = std::min(longest_match, length - shortest_match);
    *out++ = length_token(part);
    length -= part;
  }
  *out++ = length_token(length);
  return out;
}

}  // namespace

Tokens change_tokens(std::span<const std::byte> plain, std::size_t row_size, Tuning tuning) {
  const std::span<const Place> places = with_vectors(
      tuning, [&]<class Vectors>(Vectors) { return places_in<Vectors>(literal_masks<Vectors>(plain, row_size)); });

  thread_local Scratch<Token> scratch;
  Token* const tokens = scratch.room_for(2 * plain.size() + 1);
  Token* out = tokens;
  std::size_t done = 0;
#pragma GCC unroll 2
  for (const std::size_t place : places) {
    out = add_copy(place - done, out);
    *out++ = literal_token(plain[place]);
    done = place + 1;
  }
  return {.list = {tokens, add_copy(plain.size() - done, out)}, .step = row_size};
}

}  // namespace forkscan
