// Writes tokens as a deflate block with Huffman codes of its own: RFC 1951, section 3.2.7.
#pragma once

#include "packing/deflate/tokens.hpp"

namespace forkscan {

// The result is whole bytes, so that another block may follow unless this `is_last`. It is valid until this thread
// makes the next.
std::span<const std::byte> coded_block(const Tokens& tokens, bool is_last, Tuning tuning);

}  // namespace forkscan
