// What must hold of the compressor for any bytes at all. zlib is the judge.
#pragma once

#include <string_view>

#include "packing/deflate.hpp"

namespace forkscan {

// One of every kind and word size, and rows of several sizes.
std::vector<Method> sample_methods();

// As deflate(). Throws std::logic_error if the stream breaks a law.
Bytes checked_deflate(std::span<const std::byte> plain, Method method);

// Checks the methods on `bytes`, and on a longer chunk that is grown from them.
void try_deflate(std::string_view bytes);

}  // namespace forkscan
