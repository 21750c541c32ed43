// The start of a deflate block, which tells the decoder its two Huffman codes.
#pragma once

#include "packing/deflate/huffman.hpp"

namespace forkscan {

inline constexpr std::size_t longest_block_header = 320;  // In bytes.

// Writes the header at `start`, and returns the writer with which to go on.
BitWriter begin_block(const HuffmanCode& literals_and_lengths, const HuffmanCode& distances, bool is_last,
                      std::byte* start);

}  // namespace forkscan
