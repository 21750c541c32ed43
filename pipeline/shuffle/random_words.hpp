// The random numbers of a shuffle. The order of a seed's rows depends on them, so they must never change.
#pragma once

#include "chess/position.hpp"

namespace forkscan {

// Each step can be undone, so no word comes twice.
class RandomWords {
 public:
  enum class Purpose : std::uint8_t { order = 1, choice };

  constexpr RandomWords(std::uint64_t seed, Purpose purpose)
      : count_(stir(seed ^ stir(static_cast<std::uint64_t>(purpose)))), mask_(stir(~count_)) {}

  constexpr std::uint64_t next() { return stir(stir(count_++) ^ mask_); }

 private:
  std::uint64_t count_, mask_;
};

}  // namespace forkscan
