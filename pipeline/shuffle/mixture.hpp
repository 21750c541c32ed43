// Mixes inputs by weight, by leaving rows out.
#pragma once

#include <span>
#include <vector>

#include "shuffle/random_words.hpp"

namespace forkscan {

// Gives each input its weight's share of as many rows as the scarcest allows. Any set of that many of an input's rows
// is as likely to stay as any other.
class Mixture {
 public:
  // For each input, its positive weight and its number of rows.
  Mixture(std::span<const double> weights, std::span<const std::uint64_t> rows, std::uint64_t seed);

  [[nodiscard]] std::uint64_t surplus() const { return surplus_; }
  // Ask once for each row.
  bool keeps_next_of(std::size_t input);

 private:
  struct Quota {
    std::uint64_t wanted, to_come;
  };

  std::vector<Quota> quotas_;
  std::uint64_t surplus_ = 0;
  RandomWords draws_;
};

}  // namespace forkscan
