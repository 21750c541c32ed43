#include "packing/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/checksums.hpp"
#include "base/errors.hpp"
#include "packing/deflate/coded_block.hpp"
#include "packing/scratch.hpp"

namespace forkscan {
namespace {

using ByteSpan = std::span<const std::byte>;

// ISA-L takes its input through a pointer that is not const, and does not write to it.
std::uint8_t* for_isal(const std::byte* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes));
}

// ISA-L 2.30 hashes the first bytes of a stream together with the address of its state, so equal chunks would come
// out different from thread to thread. It skips that step if it has a dictionary. So at least these first bytes go out
// in a stored block, and are the dictionary for the rest.
constexpr std::size_t dictionary_size = 8;

ByteSpan searched_blocks(ByteSpan dictionary, ByteSpan plain) {
  thread_local const auto stream = std::make_unique<isal_zstream>();
  thread_local Bytes tables(ISAL_DEF_LVL1_DEFAULT);
  thread_local Scratch<std::byte> scratch;
  const std::size_t room = plain.size() + plain.size() / 8 + 1024;
  std::byte* const blocks = scratch.room_for(room);
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = for_isal(tables.data());
  stream->level_buf_size = tables.size();
  stream->end_of_stream = 1;
  stream->next_in = for_isal(plain.data());
  stream->avail_in = plain.size();
  stream->next_out = for_isal(blocks);
  stream->avail_out = room;
  if (isal_deflate_set_dict(stream.get(), for_isal(dictionary.data()), dictionary.size()) != COMP_OK ||
      after_isal(isal_deflate(stream.get())) != COMP_OK || stream->internal_state.state != ZSTATE_END)
    throw Failure("ISA-L cannot compress a chunk");
  return {blocks, stream->total_out};
}

// What follows `stored`. With a search that is all the rest of the stream.
ByteSpan compressed_blocks(ByteSpan stored, ByteSpan plain, Method method, bool ends_stream, Tuning tuning) {
  switch (method.kind) {
    case Method::Kind::literals: return coded_block(literal_tokens(plain), ends_stream, tuning);
    case Method::Kind::changes: return coded_block(change_tokens(plain, method.step, tuning), ends_stream, tuning);
    case Method::Kind::repeats: return coded_block(repeat_tokens(plain, method.step, tuning), ends_stream, tuning);
    default: return searched_blocks(stored.last(dictionary_size), plain);
  }
}

constexpr std::size_t longest_stored_block = 0xFFFF, stored_header_size = 5;

void append_stored_blocks(ByteSpan plain, bool ends_stream, Bytes& out) {
  if (plain.empty() && !ends_stream) return;
  do {
    const ByteSpan block = plain.first(std::min(plain.size(), longest_stored_block));
    plain = plain.subspan(block.size());
    const auto low = std::byte(block.size()), high = std::byte(block.size() >> 8);
    out.insert(out.end(), {std::byte(ends_stream && plain.empty()), low, high, ~low, ~high});
    out.append_range(block);
  } while (!plain.empty());
}

}  // namespace

Bytes deflate(std::span<const std::byte> plain, Method method, Tuning tuning) {
  const bool searches = method.kind == Method::Kind::search;
  const ByteSpan padding = plain.last(searches ? 0 : method.padding),
                 entries = plain.first(plain.size() - padding.size());
  ByteSpan stored = entries.first(std::min(std::max(method.stored, searches ? dictionary_size : 0), entries.size()));
  const ByteSpan rest = entries.subspan(stored.size());
  ByteSpan compressed = rest.empty() ? rest : compressed_blocks(stored, rest, method, padding.empty(), tuning);
  if (compressed.size() >= rest.size()) {
    stored = entries;
    compressed = {};
  }

  const std::uint32_t sum = adler32(plain);
  constexpr std::array header{std::byte{0x78}, std::byte{0x01}};  // Deflate with a window of 32 KiB.
  const std::size_t stored_size = stored.size() + (stored.size() / longest_stored_block + 1) * stored_header_size;
  Bytes packed;
  packed.reserve(header.size() + stored_size + compressed.size() + sizeof sum);
  packed.append_range(header);
  append_stored_blocks(stored, compressed.empty() && padding.empty(), packed);
  packed.append_range(compressed);
  if (!padding.empty()) packed.append_range(coded_block(change_tokens(padding, 1, tuning), true, tuning));
  for (const int shift : {24, 16, 8, 0}) packed.push_back(std::byte(sum >> shift));
  return packed;
}

bool inflate(std::span<const std::byte> packed, std::span<std::byte> plain) {
  thread_local const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = for_isal(packed.data());
  state->avail_in = packed.size();
  state->next_out = for_isal(plain.data());
  state->avail_out = plain.size();
  return after_isal(isal_inflate_stateless(state.get())) == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH &&
         state->avail_out == 0;
}

}  // namespace forkscan
