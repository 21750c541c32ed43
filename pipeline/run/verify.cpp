#include "run/verify.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "base/errors.hpp"
#include "chess/fen.hpp"

namespace forkscan {
namespace {

// The first row in which the two differ in one column.
std::optional<std::size_t> first_difference(const Block& stored, const Block& right, const Column& column,
                                            std::size_t at) {
  const auto one = stored.columns[at].as<std::byte>(), other = right.columns[at].as<std::byte>();
  if (std::ranges::equal(one, other)) return std::nullopt;
  const std::size_t entry = (std::ranges::mismatch(one, other).in1 - one.begin()) / column.entry_size();
  if (!column.offsets) return column.is_offsets ? entry - 1 : entry;
  const auto offsets = right.columns[*column.offsets].as<std::uint64_t>();
  return std::ranges::upper_bound(offsets, entry) - offsets.begin() - 1;
}

}  // namespace

std::uint64_t verify(const Dataset& dataset, std::uint64_t rows, Isa isa) {
  const std::vector<std::size_t> sample = dataset.sample(rows);
  std::atomic<std::uint64_t> recomputed = 0;
  tbb::parallel_for(std::size_t{0}, dataset.stretches(), [&](std::size_t number) {
    const auto [file, begin, end] = dataset.stretch(number);
    if (file->header().content != dataset.header().content)
      throw Failure(fmt::format("{}: this shard holds other features than the first", file->name()));
    const std::vector<Column>& columns = file->schema().columns();
    const Block stored = file->read(begin, end, columns.size());
    std::vector<Row> positions = file->rows(stored, begin);
    if (!std::ranges::binary_search(sample, number)) return;

    const std::vector<std::string>& tags = file->header().content.tags;
    const Block right = file->schema().compute(positions, isa, file->metadata(positions, begin, tags));
    for (std::size_t at = 0; at < columns.size(); ++at)
      if (const std::optional<std::size_t> row = first_difference(stored, right, columns[at], at))
        throw Failure(fmt::format("{}: /{} is wrong in row {}: {}", file->name(), columns[at].path, begin + *row,
                                  to_fen(positions[*row].position)));
    recomputed += end - begin;
  });
  return recomputed;
}

}  // namespace forkscan
