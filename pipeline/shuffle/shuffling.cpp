#include "shuffle/shuffling.hpp"

#include <algorithm>
#include <cmath>

namespace forkscan {
namespace {

// Within these bounds no share overflows.
void add_weights(std::vector<double>& weights, std::string_view given) {
  for (auto left = std::ranges::count(given, ',') + 1; left > 0; --left) {
    const std::string_view word = trim(take_until(given, ','));
    const double weight = to_number<double>(word).value_or(0);
    if (std::isnan(weight) || weight < 1e-100 || weight > 1e100)
      throw UsageError(fmt::format("--weights has {}; each must be a positive number, as in 3,1", excerpt(word)));
    weights.push_back(weight);
  }
}

}  // namespace

Options shuffling_options(Shuffling& shuffling) {
  using namespace option;
  return {
      toggle("--shuffle", shuffling.shuffle, "Put all rows in a random order, by --seed"),
      repeated(
          "--weights", "X,Y", [&](const std::string& given) { add_weights(shuffling.weights, given); },
          "Mix the inputs in these proportions, counted after the filters;\nan input's surplus is left out at random")
          .needing("--shuffle")
          .recording(unless_empty(shuffling.weights)),
      ranged<std::size_t>(
          "--shuffle-memory", shuffling.megabytes, 1, 1 << 24,
          "MB for shuffling (default 512); rows that do not fit wait in a\ntemporary file beside the output")
          .needing("--shuffle")
          .recording(nullptr),
  };
}

void validate(const Shuffling& shuffling, std::size_t inputs) {
  if (!shuffling.weights.empty() && shuffling.weights.size() != inputs)
    throw UsageError(
        fmt::format("--weights needs as many numbers as there are inputs, {}, and has {}; a folder is one input",
                    inputs, shuffling.weights.size()));
}

}  // namespace forkscan
