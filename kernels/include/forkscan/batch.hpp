// Evaluates many boards at once on SIMD kernels. Separate Results may be filled from separate threads.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "forkscan/chess.hpp"
#include "forkscan/internal/tile.hpp"

namespace forkscan {

enum class Isa : std::uint8_t { scalar, sse2, avx2, avx512, neon };

[[nodiscard]] std::string_view name(Isa isa) noexcept;
// The instruction sets that this build has and this CPU runs, narrowest first.
[[nodiscard]] std::span<const Isa> supported_isas() noexcept;
[[nodiscard]] Isa best_isa() noexcept;

struct Request {
  bool planes = false;
  Level tactics = Level::none;
  bool forks = false;
  Isa isa = best_isa();
  bool prove = false;  // Search each of the `tactics` for its payoff and flag::proven. See docs/proof.md.
};

// Rows of different lengths, laid end to end.
template <class T>
struct Ragged {
  std::vector<std::uint32_t> offsets{0};  // Row i is values[offsets[i]] up to values[offsets[i + 1]].
  std::vector<T> values;

  [[nodiscard]] std::span<const T> operator[](std::size_t row) const noexcept {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }
  void end_row() { offsets.push_back(static_cast<std::uint32_t>(values.size())); }
  void clear() {
    offsets.assign(1, 0);
    values.clear();
  }
};

class Batch;
struct Results;

namespace internal {
std::span<const BoardTile> tiles_of(const Batch& batch) noexcept;
}

// Replaces `results` with what `request` asks for, reusing their memory.
// Throws std::invalid_argument if the ISA is not supported, and std::length_error beyond Batch::max_size.
void evaluate(const Batch& batch, const Request& request, Results& results);

// Boards as a structure of arrays. A few thousand keep the kernels busy and stay in cache.
class Batch {
 public:
  static constexpr std::size_t max_size = std::size_t{1} << 21;  // Keeps Ragged offsets within 32 bits.

  void push_back(const Board& board);
  void clear() noexcept;
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  friend void evaluate(const Batch&, const Request&, Results&);
  friend std::span<const internal::BoardTile> internal::tiles_of(const Batch&) noexcept;
  std::vector<internal::BoardTile> tiles_;
  std::size_t size_ = 0;
};

class Planes {
 public:
  [[nodiscard]] Bitboard at(std::size_t row, Color color, Plane plane) const noexcept {
    const auto& block = tiles_[row / internal::tile_size].blocks[row % internal::tile_size / internal::block_size];
    return block[static_cast<std::size_t>(color)][static_cast<std::size_t>(plane)][row % internal::block_size];
  }

 private:
  friend void evaluate(const Batch&, const Request&, Results&);
  std::vector<internal::PlaneTile> tiles_;
};

struct Results {
  Planes planes;
  Ragged<Tactic> tactics;              // White's, then Black's, in an order that no ISA changes.
  Ragged<Views<std::uint16_t>> forks;  // Ascending in White's view.
  Ragged<std::uint8_t> payoffs;        // With Request::prove, one for each of the tactics.
};

}  // namespace forkscan
