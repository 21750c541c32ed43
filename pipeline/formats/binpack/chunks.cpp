#include "formats/binpack/chunks.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/binpack/chains.hpp"

namespace forkscan::binpack {
namespace {

constexpr std::uint32_t largest_chunk = 100 << 20;

// Into `bytes`, which has fewer only at the source's end.
void read_at(const Readable& source, std::uint64_t offset, std::size_t size, std::string& bytes) {
  const std::unique_ptr<Stream> stream = source.open();
  stream->skip(offset);
  bytes.resize(size);
  bytes.resize(stream->read(bytes.data(), size));
}

bool leads_to_chunk_end(const Readable& source, std::uint64_t offset, std::string_view header) {
  const auto size = load_little<std::uint32_t>(header, 4);
  const std::uint64_t end = offset + chunk_header_size + size;
  if (size > largest_chunk || end >= source.size) return end == source.size;
  std::string next;
  read_at(source, end, chunk_header_size, next);
  return begins_chunk(next);
}

}  // namespace

Chunk::Chunk(std::uint64_t its_offset, std::uint64_t its_progress, std::string payload)
    : offset(its_offset), progress(its_progress), padded_(std::move(payload)) {
  padded_.resize(padded_.size() + HighBitsFirst::padding);
}

std::string_view Chunk::payload() const { return {padded_.data(), padded_.size() - HighBitsFirst::padding}; }

ChunkReader::ChunkReader(const Readable& source, Range range, std::uint64_t known_start)
    : source_(&source), stream_(source.open()), range_(range), offset_(known_start) {
  stream_->skip(known_start);
}

std::nullopt_t ChunkReader::truncate_at(std::uint64_t offset, const std::string& cause) {
  if (!source_->is_lenient) fail_at(*source_, offset, fmt::format("{}{}", cause, truncation_hint));
  truncation = cause;
  range_.end = 0;
  return std::nullopt;
}

std::optional<Chunk> ChunkReader::next() {
  while (offset_ < range_.end) {
    std::string header, payload;
    const bool whole = stream_->append_to(header, chunk_header_size);
    if (header.empty() && stream_->get_error().empty()) break;
    if (header.empty()) return truncate_at(offset_, stream_->get_error());
    if (!whole || !begins_chunk(header)) return truncate_at(offset_, "no chunk begins here");
    const auto size = load_little<std::uint32_t>(header, 4);
    if (size > largest_chunk) return truncate_at(offset_, fmt::format("a chunk claims {} bytes", size));
    const std::uint64_t start = offset_ + header.size();
    offset_ = start + size;
    if (offset_ <= range_.begin && (!source_->seekable || offset_ <= source_->size)) {
      stream_->skip(size);
      continue;
    }
    payload.reserve(size + HighBitsFirst::padding);
    if (!stream_->append_to(payload, size))
      return truncate_at(start + payload.size(), fmt::format("the chunk has {} of its {} bytes", payload.size(), size));
    return Chunk(start, std::max<std::uint64_t>(stream_->progress(), size), std::move(payload));
  }
  return std::nullopt;
}

std::uint64_t next_chunk_start(const Readable& source, std::uint64_t offset) {
  constexpr std::size_t stride = 1 << 16;
  std::string window;
  for (std::uint64_t start = offset; start < source.size; start += stride) {
    if (start - offset > std::uint64_t{3} * largest_chunk) fail_at(source, offset, "no chunk begins within 300 MB");
    read_at(source, start, stride + chunk_header_size - 1, window);
    for (std::size_t at = 0; (at = window.find("BINP", at)) != npos && at + chunk_header_size <= window.size(); ++at)
      if (leads_to_chunk_end(source, start + at, std::string_view(window).substr(at))) return start + at;
  }
  return source.size;
}

}  // namespace forkscan::binpack
