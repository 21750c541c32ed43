// Lets several filters drop rows in turn, and moves the rows only once.
#pragma once

#include <numeric>
#include <vector>

#include "base/tally.hpp"

namespace forkscan {

template <class Item>
class Sieve {
 public:
  Sieve(std::vector<Item>& rows, Tally& tally) : rows_(rows), tally_(tally), places_(rows.size()) {
    std::ranges::iota(places_, 0U);
  }

  // Asks about each row that is left, in order. Many filters decide by chance, so this has no branch on the answer.
  template <class Unwanted>
  void drop(const char* reason, Unwanted unwanted) {
    const Item* const rows = rows_.data();
    std::uint32_t* kept = places_.data();
    for (const std::uint32_t place : places_) {
      *kept = place;
      kept += unwanted(rows[place]) ? 0 : 1;
    }
    const std::size_t left = kept - places_.data();
    if (left < places_.size()) tally_.dropped[reason] += places_.size() - left;
    places_.resize(left);
  }

  // Takes the dropped rows out.
  void finish() && {
    if (places_.size() == rows_.size()) return;
    for (std::size_t kept = 0; const std::uint32_t place : places_) rows_[kept++] = rows_[place];
    rows_.resize(places_.size());
  }

 private:
  std::vector<Item>& rows_;
  Tally& tally_;
  std::vector<std::uint32_t> places_;
};

}  // namespace forkscan
