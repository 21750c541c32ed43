#include <algorithm>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <string>

#include "dispatch.hpp"
#include "proof.hpp"

namespace forkscan {
namespace {

using internal::tile_size;
using internal::TileTactic;

// Room for the worst tile. Only the first few pages of each array are ever touched in practice.
struct TileScratch {
  std::array<TileTactic, tile_size * max_tactics + internal::overshoot> tactics;
  std::array<std::uint16_t, tile_size * max_fork_indices + internal::overshoot> indices;
  std::array<std::uint32_t, tile_size> tactic_ends, index_ends;
};

TileScratch& tile_scratch() {
  thread_local const auto scratch = std::make_unique_for_overwrite<TileScratch>();
  return *scratch;
}

template <class T>
void append_ends(std::span<std::uint32_t> ends, Ragged<T>& out) {
  const std::uint32_t base = out.offsets.back();
  for (std::uint32_t& end : ends) end += base;
  out.offsets.append_range(ends);
}

}  // namespace

void Batch::push_back(const Board& board) {
  if (size_ % tile_size == 0) tiles_.emplace_back();
  internal::put_board(board, tiles_.back(), size_++ % tile_size);
}

void Batch::clear() noexcept {
  tiles_.clear();
  size_ = 0;
}

std::span<const internal::BoardTile> internal::tiles_of(const Batch& batch) noexcept { return batch.tiles_; }

void evaluate(const Batch& batch, const Request& request, Results& results) {
  const internal::Kernels& kernels = internal::kernels_for(request.isa);
  if (batch.size() > Batch::max_size)
    throw std::length_error("a batch holds at most " + std::to_string(Batch::max_size) + " boards");

  results.planes.tiles_.resize(request.planes ? batch.tiles_.size() : 0);
  results.tactics.clear();
  results.forks.clear();
  results.payoffs.clear();
  const unsigned required = internal::required_flags(request.tactics);
  TileScratch& scratch = tile_scratch();
  const internal::TileRows<TileTactic> tactics{scratch.tactics.data(), scratch.tactic_ends.data()};

  for (std::size_t number = 0; number < batch.tiles_.size(); ++number) {
    const internal::BoardTile& tile = batch.tiles_[number];
    const std::size_t count = std::min(tile_size, batch.size() - number * tile_size);
    if (request.planes) kernels.planes(tile, count, results.planes.tiles_[number]);
    if (request.forks) {
      kernels.forks(tile, count, required, tactics, {scratch.indices.data(), scratch.index_ends.data()});
      const std::span indices(scratch.indices.data(), scratch.index_ends[count - 1]);
      const auto to_both_views = [](std::uint16_t white) { return internal::both_views(white); };
      results.forks.values.append_range(indices | std::views::transform(to_both_views));
      append_ends({scratch.index_ends.data(), count}, results.forks);
    }
    if (request.tactics != Level::none) {
      if (!request.forks) kernels.tactics(tile, count, required, tactics);
      results.tactics.values.append_range(std::span(tactics.values, tactics.ends[count - 1]));
      append_ends({tactics.ends, count}, results.tactics);
    }
  }
  if (request.prove) internal::prove(batch, request.isa, results);
}

}  // namespace forkscan
