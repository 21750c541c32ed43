// Compressed streams, known by their first bytes.
#pragma once

#include "io/stream.hpp"

namespace forkscan {

bool is_compressed(PeekStream& stream);

// Takes off every layer of gzip, bzip2, xz and zstd. With `is_lenient`, damage ends the stream instead of throwing.
std::unique_ptr<PeekStream> unpacked(std::unique_ptr<Stream> packed, const std::string& name, bool is_lenient = false);

}  // namespace forkscan
