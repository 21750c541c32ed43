#include "dataset/column_reader.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/errors.hpp"
#include "packing/scratch.hpp"

namespace forkscan {
namespace {

// In a long read, the faults of small pages would cost as much as the inflating. The system may ignore the advice.
Buffer buffer_for_entries(std::size_t size) {
  Buffer buffer(size);
  if (size < 4 << 20) return buffer;
  const std::size_t page = sysconf(_SC_PAGESIZE);
  void* first_page = buffer.bytes.get();
  if (std::align(page, page, first_page, size) != nullptr) madvise(first_page, size, MADV_HUGEPAGE);
  return buffer;
}

}  // namespace

ColumnReader::ColumnReader(const Hdf5File& file, const std::string& name, const std::optional<Seal>& seal,
                           const Schema& schema)
    : file_(file), name_(name), seal_(seal), kept_(schema.columns().size()) {
  for (const Column& column : schema.columns()) columns_.push_back(open(column));
}

void ColumnReader::fail(std::string_view cause) const { throw Failure(fmt::format("{}: {}", name_, cause)); }

ColumnReader::Stored ColumnReader::open(const Column& column) const {
  const Hdf5File::Layout layout = file_.layout(column.path.c_str());
  const auto has_whole_entries = [&](std::span<const std::uint64_t> shape) {
    return !shape.empty() && std::ranges::equal(shape.subspan(1), column.shape);
  };
  if (!has_whole_entries(layout.shape) || layout.type != column.type)
    fail(fmt::format("/{} has the wrong type or shape", column.path));
  const std::optional<Filters> filters = filters_of(layout.filter_ids, column.type.size);
  if (!filters || !has_whole_entries(layout.chunk_shape)) return {&column, layout.shape[0]};
  return {&column, layout.shape[0], layout.chunk_shape[0], *filters};
}

std::vector<Buffer> ColumnReader::read(std::span<const Request> requests, PartChunks parts) const {
  std::vector<Buffer> buffers;
  std::vector<Piece> pieces;
  for (const Request& request : requests) {
    const Stored& stored = columns_[request.column];
    if (request.begin > request.end || request.end > stored.entries)
      fail(fmt::format("the offsets point outside /{}", stored.column->path));
    const std::uint64_t count = request.end - request.begin;
    const Buffer& out = buffers.emplace_back(buffer_for_entries(count * stored.column->entry_size()));
    if (stored.chunk_entries != 0) add_pieces(request, out, pieces);
    else if (count != 0) file_.read({stored.column->path.c_str(), request.begin, count}, out.as<std::byte>());
  }
  if (parts == PartChunks::keep) std::erase_if(pieces, [&](const Piece& piece) { return fill_from_kept(piece); });

  // Enough for all the chunks of a stretch, and a bound on the memory that a long read needs beside its result.
  constexpr std::size_t bytes_at_once = 2 << 20;
  for (std::span<const Piece> rest = pieces; !rest.empty();) {
    std::vector<Hdf5File::Entries> chunks;
    for (std::size_t bytes = 0; chunks.size() < rest.size() && bytes < bytes_at_once;) {
      const Piece& piece = rest[chunks.size()];
      chunks.push_back(
          {columns_[piece.column].column->path.c_str(), piece.first, columns_[piece.column].chunk_entries});
      bytes += piece.out.size();
    }
    const std::vector<Buffer> packed = file_.packed(chunks);
    for (std::size_t at = 0; at < chunks.size(); ++at) fill(rest[at], packed[at], parts);
    rest = rest.subspan(chunks.size());
  }
  return buffers;
}

void ColumnReader::add_pieces(const Request& request, const Buffer& out, std::vector<Piece>& pieces) const {
  const Stored& stored = columns_[request.column];
  const std::size_t entry_size = stored.column->entry_size();
  for (std::uint64_t at = request.begin, next = 0; at < request.end; at = next) {
    const std::uint64_t first = at - at % stored.chunk_entries;
    next = std::min(first + stored.chunk_entries, request.end);
    pieces.push_back({request.column, first, (at - first) * entry_size,
                      out.as<std::byte>().subspan((at - request.begin) * entry_size, (next - at) * entry_size)});
  }
}

bool ColumnReader::fill_from_kept(const Piece& piece) const {
  const std::scoped_lock lock(kept_mutex_);
  const Kept& kept = kept_[piece.column];
  if (!kept.plain.bytes || kept.first != piece.first) return false;
  std::memcpy(piece.out.data(), kept.plain.bytes.get() + piece.skipped, piece.out.size());
  return true;
}

void ColumnReader::fill(const Piece& piece, const Buffer& packed, PartChunks parts) const {
  const Stored& stored = columns_[piece.column];
  const std::string& path = stored.column->path;
  const auto unpack_into = [&](std::span<std::byte> plain) {
    const std::span<const std::byte> bytes = packed.as<std::byte>();
    const bool is_intact =
        !bytes.empty() && (!seal_ || seal_->has_chunk(path, piece.first / stored.chunk_entries, bytes));
    if (!is_intact || !undo_filters(stored.filters, bytes, plain))
      fail(fmt::format("/{} is damaged from entry {} on", path, piece.first));
  };
  const std::size_t size = stored.chunk_entries * stored.column->entry_size();
  if (piece.out.size() == size) return unpack_into(piece.out);

  thread_local Scratch<std::byte> scratch;
  const Buffer to_keep = parts == PartChunks::keep ? Buffer(size) : Buffer();
  std::byte* const plain = to_keep.bytes ? to_keep.bytes.get() : scratch.room_for(size);
  unpack_into({plain, size});
  std::memcpy(piece.out.data(), plain + piece.skipped, piece.out.size());
  if (!to_keep.bytes) return;
  const std::scoped_lock lock(kept_mutex_);
  kept_[piece.column] = {piece.first, to_keep};
}

}  // namespace forkscan
