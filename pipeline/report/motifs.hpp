// The page's chess: how common each motif is, where forks land, and example boards.
#pragma once

#include "report/html.hpp"
#include "report/sample.hpp"
#include "run/census.hpp"

namespace forkscan::report {

inline constexpr std::size_t most_motif_rows = 20'000;

// Whole rows, and their numbers in the dataset.
struct NumberedRows {
  std::vector<Row> rows;
  std::vector<std::uint64_t> numbers;
};

// For each of these sources, up to `most_motif_rows` of its sampled rows, spread evenly.
std::vector<NumberedRows> read_motif_rows(const Dataset& dataset, const Sample& sample,
                                          std::span<const std::uint32_t> sources);

// The tables of motifs, and the heat maps.
Html motif_figures(const Census& census);
// Up to three boards: where the mover has a winning fork, if there are such.
Html example_boards(std::span<const NumberedRows> sources);

}  // namespace forkscan::report
