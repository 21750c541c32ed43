#include "packing/deflate/tokens.hpp"
#include "packing/scratch.hpp"

namespace forkscan {

Tokens literal_tokens(std::span<const std::byte> plain) {
  thread_local Scratch<Token> scratch;
  Token* const tokens = scratch.room_for(plain.size());
  return {.list = {tokens, add_literals(plain, tokens)}};
}

}  // namespace forkscan
