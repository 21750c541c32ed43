// What the report takes from a dataset: some rows of each source, and some of its positions, in bounded memory.
#pragma once

#include "dataset/dataset.hpp"

namespace forkscan::report {

// Many games share their openings and their barest endings. Between those, a position seldom comes twice by chance.
inline constexpr int fewest_telling_pieces = 7, most_telling_pieces = 26;

// A hash of the pieces as the mover sees them, which is all that every format keeps. Its lowest bit says whether the
// number of pieces is a telling one.
using PositionKey = std::uint64_t;
constexpr bool is_telling(PositionKey key) { return (key & 1) != 0; }

// The labels and the material are the mover's.
struct SampledRow {
  PositionKey key;
  std::uint64_t number;  // In the dataset.
  std::uint64_t offset;  // In its source.
  std::uint32_t ply;
  std::int16_t score, material_lead;
  std::int8_t result;
  std::uint8_t pieces;
  Color turn;

  [[nodiscard]] bool has_score() const { return score != no_score; }
  [[nodiscard]] bool has_result() const { return result != no_result; }
};

struct SourceSample {
  std::uint64_t rows = 0, telling_rows = 0;  // Of the whole source.
  std::vector<SampledRow> taken;             // At random, and in the dataset's order.
  PositionKey highest_key = 0;               // Its positions up to this one are all in Sample::positions.

  // How many rows each one that was taken stands for.
  [[nodiscard]] double weight() const {
    return static_cast<double>(rows) / static_cast<double>(std::max<std::size_t>(taken.size(), 1));
  }
};

struct HeldPosition {
  PositionKey key;
  std::uint32_t source;

  friend auto operator<=>(const HeldPosition&, const HeldPosition&) = default;
};

struct Sample {
  std::vector<SourceSample> sources;  // One for each of the header's origins.
  // Sorted, and each once. They are chosen by their keys, so two sources that hold a position both give it.
  std::vector<HeldPosition> positions;
  std::vector<std::uint64_t> first_rows;  // Of each stretch.
};

// Reads every row. The sources share about `rows` rows and twice as many positions equally, so a small one is taken
// whole. The result does not depend on the threads.
Sample take_sample(const Dataset& dataset, std::uint64_t rows);

}  // namespace forkscan::report
