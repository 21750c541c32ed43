// Positions that come more than once, within a source and across sources.
#pragma once

#include "report/sample.hpp"

namespace forkscan::report {

// Some of the sampled positions.
struct Part {
  std::uint64_t some = 0, all = 0;

  [[nodiscard]] double share() const { return all == 0 ? 0 : static_cast<double>(some) / static_cast<double>(all); }
};

// Rows whose position an earlier row has too.
struct RepeatedRows {
  std::uint64_t rows = 0;
  double share = 0, least_share = 0;  // An estimate, and what it is at least.
};

// A figure for all positions, and for the telling ones alone.
template <class Figure>
struct ByPhase {
  Figure any, telling;
};

// What a source shares with another that has at least as many rows.
struct Overlap {
  std::uint32_t other;
  ByPhase<Part> of_own, of_others;
};

struct SourceRepeats {
  ByPhase<RepeatedRows> within;
  double telling_positions = 0;    // Distinct ones.
  ByPhase<Part> elsewhere;         // Of its distinct positions, those that another source holds too.
  Part in_larger;                  // Of its telling ones, those that a larger source holds too.
  std::optional<Overlap> closest;  // The one with the greatest share.
};

struct Repeats {
  std::vector<SourceRepeats> sources;
  ByPhase<RepeatedRows> within;  // The dataset as a whole.
  ByPhase<Part> in_several;      // Of its distinct positions, those that several sources hold.
};

Repeats count_repeats(const Sample& sample);

}  // namespace forkscan::report
