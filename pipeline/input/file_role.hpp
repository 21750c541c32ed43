// Tells the data files in a directory or an archive from the files that accompany them.
#pragma once

#include <cstdint>
#include <string_view>

namespace forkscan {

enum class FileRole : std::uint8_t {
  data,      // A run fails if it cannot read the file.
  optional,  // The file is read if it has a known format.
  document,  // The file is never read, although it may quote positions or games.
};

// `prefix_size` is the number of bytes that have been peeked at.
FileRole get_file_role(std::string_view path, std::size_t prefix_size);

// Returns ".pgn", ".pgn.zst" or ".tar.gz", or an empty string if the path has no extension.
std::string_view get_extension(std::string_view path);

}  // namespace forkscan
