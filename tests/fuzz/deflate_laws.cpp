#include "fuzz/deflate_laws.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <stdexcept>

#include "packing/deflate/tokens.hpp"

namespace forkscan {
namespace {

// std::ranges::equal takes one std::byte at a time, which is slow under a sanitizer.
bool same_bytes(std::span<const std::byte> one, std::span<const std::byte> other) {
  return one.size() == other.size() && (one.empty() || std::memcmp(one.data(), other.data(), one.size()) == 0);
}

// With little room for output at a time, zlib copies from its own window, and so refuses a match that reaches too far.
bool zlib_inflates_to(Bytes packed, std::span<const std::byte> plain) {
  constexpr std::size_t step = 1000;
  Bytes back(plain.size() + step);
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(back.data());
  int status = inflateInit(&stream);
  while (status == Z_OK && stream.total_out <= plain.size()) {
    stream.avail_out = step;
    status = ::inflate(&stream, Z_NO_FLUSH);
  }
  back.resize(stream.total_out);
  inflateEnd(&stream);
  return status == Z_STREAM_END && stream.avail_in == 0 && same_bytes(back, plain);
}

// The fuzzer's inputs are too short to fill the window. So each pair of bytes here appends a literal and a copy.
Bytes grown_from(std::span<const std::byte> seed) {
  auto grown = std::ranges::to<Bytes>(seed);
  for (std::size_t at = 0; at + 1 < seed.size() && grown.size() < 3 * window_size; at += 2) {
    const auto length = std::size_t(seed[at]), reach = std::size_t(seed[at + 1]);
    const std::size_t distance = std::min(1 + reach * reach * 3 / 4, grown.size());
    grown.push_back(seed[at] ^ seed[at + 1]);
    for (std::size_t copied = 0; copied < 2 * length; ++copied) grown.push_back(grown[grown.size() - distance]);
  }
  grown.shrink_to_fit();  // So that a sanitizer sees a read past its end.
  return grown;
}

}  // namespace

std::vector<Method> sample_methods() {
  using enum Method::Kind;
  return {{literals},   {changes, 1}, {changes, 2}, {changes, 7}, {changes, 96},    {changes, longest_row},
          {repeats, 2}, {repeats, 4}, {repeats, 8}, {search},     {changes, 1, 20}, {search, 1, 20}};
}

Bytes checked_deflate(std::span<const std::byte> plain, Method method) {
  const Bytes packed = deflate(plain, method);
  Bytes back(plain.size());
  const std::size_t stored_size = plain.size() + 5 * (plain.size() / 0xFFFF + 1) + 6;
  if (!zlib_inflates_to(packed, plain)) throw std::logic_error("zlib reads a stream back");
  if (!inflate(packed, back) || !same_bytes(back, plain)) throw std::logic_error("ISA-L reads a stream back");
  if (packed.size() > stored_size + 5) throw std::logic_error("a stream is at most a header longer than if stored");
  if (deflate(plain, method, Tuning::any_cpu) != packed) throw std::logic_error("every CPU writes the same stream");
  return packed;
}

void try_deflate(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const auto plain = std::as_bytes(std::span(bytes));
  const std::vector<Method> methods = sample_methods();
  for (const Method method : methods) checked_deflate(plain, method);

  const Bytes grown = grown_from(plain);
  const std::size_t entry_size = 1 + std::size_t(plain[0]);
  checked_deflate(grown, methods[std::size_t(plain[1]) % methods.size()]);
  checked_deflate(grown, {Method::Kind::changes, entry_size});
  const Method chosen = method_for(grown, entry_size);
  if (method_for(grown, entry_size, Tuning::any_cpu) != chosen) throw std::logic_error("every CPU chooses alike");
  checked_deflate(grown, chosen);

  auto padded = std::ranges::to<Bytes>(plain);
  padded.resize(plain.size() + window_size);
  checked_deflate(padded, method_for_padded(padded, plain.size(), entry_size));
}

}  // namespace forkscan
