// The checksums of forkscan's files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/file.hpp"

namespace forkscan {

// The CRC-32 of gzip. `before` is that of the bytes which these continue.
std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t before = 0);
// What ends a zlib stream.
std::uint32_t adler32(std::span<const std::byte> bytes);
// What HDF5's filter of that name appends to a chunk.
std::uint32_t fletcher32(std::span<const std::byte> bytes);

// CRC-64/XZ, as sixteen hexadecimal digits.
std::string text_checksum(std::string_view text);
std::string file_checksum(const fs::path& path);

}  // namespace forkscan
