// What became of the input, counted.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace forkscan {

using Counts = std::map<std::string, std::uint64_t>;  // By reason.

struct Tally {
  std::map<std::size_t, std::uint64_t> read;  // Positions before any filter, by input argument.
  Counts skipped;                             // Records that gave no rows.
  Counts dropped;                             // Positions that a filter took out.
  Counts notes;                               // What was read, but not kept exactly.
  Counts labelled;  // Stored positions with a "score", a "result" and a "move"; bytes of each "tags/NAME".

  Tally& operator+=(const Tally& other) {
    const auto add = [](auto& sums, const auto& more) {
      for (const auto& [key, number] : more) sums[key] += number;
    };
    add(read, other.read);
    add(skipped, other.skipped);
    add(dropped, other.dropped);
    add(notes, other.notes);
    add(labelled, other.labelled);
    return *this;
  }
};

inline std::uint64_t count_of(const Counts& counts, const std::string& reason) {
  const auto found = counts.find(reason);
  return found == counts.end() ? 0 : found->second;
}

template <class Key>
std::uint64_t total(const std::map<Key, std::uint64_t>& counts) {
  std::uint64_t sum = 0;
  for (const auto& [key, number] : counts) sum += number;
  return sum;
}

}  // namespace forkscan
