#include "packing/seal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/checksums.hpp"
#include "base/errors.hpp"
#include "base/json.hpp"

namespace forkscan {
namespace {

constexpr std::size_t closing_zeros = 24;
// Where the covered bytes begin, where the table does, and the CRC.
constexpr std::size_t footer_size = 8 + 8 + 4, crc_size = 4;

std::string bytes_at(const File& file, std::uint64_t begin, std::uint64_t end) {
  std::string bytes(end - begin, '\0');
  file.seek(begin);
  bytes.resize(file.read(bytes.data(), bytes.size()));
  return bytes;
}

// In steps, as a damaged footer can ask for the whole file.
std::uint32_t crc_between(const File& file, std::uint64_t begin, std::uint64_t end) {
  constexpr std::uint64_t step = 1 << 18;
  std::uint32_t crc = 0;
  for (std::uint64_t at = begin; at < end; at += step) {
    const std::string block = bytes_at(file, at, std::min(at + step, end));
    crc = crc32(std::as_bytes(std::span(block)), crc);
  }
  return crc;
}

// From a superblock of version 3 with 64-bit addresses, which is what forkscan writes.
std::optional<std::uint64_t> end_of_hdf5(const File& file) {
  constexpr std::size_t end_address_at = 28, superblock_size = 48;
  const std::string superblock = bytes_at(file, 0, superblock_size);
  if (superblock.size() < superblock_size || !superblock.starts_with("\x89HDF\r\n\x1A\n\3\10\10")) return std::nullopt;
  return load_little<std::uint64_t>(superblock, end_address_at);
}

}  // namespace

std::optional<Seal> Seal::of_file(const fs::path& path) {
  const auto fail = [&](std::string_view cause) {
    throw Failure(fmt::format("{}: is damaged or cut: {}", path.string(), cause));
  };
  const File file(path, O_RDONLY);
  const std::uint64_t size = file.size(), end = end_of_hdf5(file).value_or(size);
  if (end >= size || size - end > closing_zeros) return std::nullopt;
  if (end < footer_size || bytes_at(file, end, size) != std::string(closing_zeros, '\0'))
    fail(fmt::format("it does not end as it was written, from byte {} on", end));

  const std::string footer = bytes_at(file, end - footer_size, end);
  const auto covered_from = load_little<std::uint64_t>(footer, 0), table_from = load_little<std::uint64_t>(footer, 8);
  if (covered_from >= table_from || table_from > end - footer_size ||
      crc_between(file, covered_from, end - crc_size) != load_little<std::uint32_t>(footer, footer_size - crc_size))
    fail("its attributes and lists of inputs do not have their checksum");

  Seal seal;
  try {
    Json::from_cbor(bytes_at(file, table_from, end - footer_size)).at("chunks").get_to(seal.chunk_crcs_);
  } catch (const Json::exception& error) {
    fail(error.what());
  }
  return seal;
}

bool Seal::has_chunk(const std::string& column, std::size_t index, std::span<const std::byte> packed) const {
  const auto found = chunk_crcs_.find(column);
  return found != chunk_crcs_.end() && index < found->second.size() && found->second[index] == crc32(packed);
}

std::string Seal::table() const {
  std::string bytes;
  Json::to_cbor({{"chunks", chunk_crcs_}}, bytes);
  return bytes;
}

std::string Seal::fingerprint() const { return text_checksum(table()); }

std::size_t Seal::size() const { return table().size() + footer_size; }

void Seal::write(const File& file, std::uint64_t covered_from) const {
  std::string bytes = table();
  const std::uint64_t table_from = end_of_hdf5(file).value() - bytes.size() - footer_size;
  append_little(bytes, covered_from);
  append_little(bytes, table_from);
  append_little(bytes, crc32(std::as_bytes(std::span(bytes)), crc_between(file, covered_from, table_from)));
  bytes.append(closing_zeros, '\0');
  file.seek(table_from);
  file.write(bytes);
}

}  // namespace forkscan
