#include "net.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "forkscan/engine.hpp"

namespace forkscan {
namespace {

// What 1.0 is in the table and in the output layer.
constexpr int table_one = 255, output_one = 64;
constexpr int centipawns_per_logit = 400;
constexpr unsigned piece_inputs = 768;
constexpr int greatest_output_weight = 255;

// The squared units times their weights. A block's sum fits 32 bits, in which the compiler's vectors are quickest.
std::int64_t weighted_sum(std::span<const std::int16_t> units, const std::int16_t* weights) {
  constexpr std::size_t block_size = 128;
  std::int64_t sum = 0;
  for (std::size_t first = 0; first < units.size(); first += block_size) {
    int block = 0;
    for (std::size_t at = first; at < std::min(first + block_size, units.size()); ++at) {
      const int active = std::clamp<std::int16_t>(units[at], 0, table_one);
      block += active * active * weights[at];
    }
    sum += block;
  }
  return sum;
}

}  // namespace

Net::Net(const std::filesystem::path& path) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw Failure(fmt::format("{}: {}", path.string(), otherwise));
  };
  const std::string file = read_file(path);
  std::string_view rest = file;
  require(take(rest, "forkscan-net 1 "),
          "this is no net of version 1; `python -m forkscan.train --net FILE` makes one");
  const std::string_view features = take_until(rest, ' ');
  if (features == "chess768+forks") tactics_ = Tactics::forks;
  if (features == "chess768+forks_proven") tactics_ = Tactics::forks_proven;
  require(tactics_ != Tactics::none || features == "chess768",
          fmt::format("its inputs are {}, not chess768, chess768+forks or chess768+forks_proven", excerpt(features)));
  hidden_ = to_number<std::uint16_t>(take_until(rest, '\n')).value_or(0);
  require(hidden_ > 0, "its first line does not end with the number of hidden units");

  const std::size_t inputs = piece_inputs + std::array{0UL, forks_size, forks_proven_size}[static_cast<int>(tactics_)];
  const std::size_t bytes = sizeof(std::int16_t) * ((inputs + 3) * hidden_ + 1);
  require(rest.size() == bytes, fmt::format("its weights take {} bytes, and should take {}", rest.size(), bytes));
  const auto take_numbers = [&](std::size_t count) {
    Numbers numbers(count);
    std::memcpy(numbers.data(), rest.data(), count * sizeof numbers[0]);
    rest.remove_prefix(count * sizeof numbers[0]);
    return numbers;
  };
  table_ = take_numbers(inputs * hidden_);
  piece_sums_.fill(take_numbers(hidden_));
  output_ = take_numbers(2 * hidden_);
  output_bias_ = take_numbers(1)[0];

  require(std::ranges::all_of(output_, [](int weight) { return std::abs(weight) <= greatest_output_weight; }),
          "its output weights are so large that their sum could overflow");
}

int Net::evaluate(const Board& board) {
  if (hidden_ == 0) return 100 * material_lead(board);
  return tuned_to_cpu([&] {
    follow_pieces(board);
    if (tactics_ != Tactics::none) add_tactics(board);
    const Views<Numbers>& sums = tactics_ == Tactics::none ? piece_sums_ : sums_;
    const auto sum = static_cast<double>(weighted_sum(sums[std::to_underlying(board.turn)], output_.data()) +
                                         weighted_sum(sums[std::to_underlying(!board.turn)], &output_[hidden_]));
    return static_cast<int>(
        std::lrint((sum / table_one + output_bias_) * centipawns_per_logit / (table_one * output_one)));
  });
}

void Net::add(Views<Numbers>& sums, Feature input, int sign) const {
  for (std::size_t view = 0; view < 2; ++view)
    std::transform(sums[view].begin(), sums[view].end(), &table_[input[view] * hidden_], sums[view].begin(),
                   [sign](int sum, int weight) { return static_cast<std::int16_t>(sum + sign * weight); });
}

// Only the pieces that differ from the last board's are added or taken away.
void Net::follow_pieces(const Board& board) {
  const PieceSets pieces = piece_sets(board);
  for (unsigned kind = 0; kind < pieces.size(); ++kind)
    for (const Square square : SquaresOf(pieces[kind] ^ pieces_[kind]))
      add(piece_sums_, {64 * kind + square, 64 * ((kind + 6) % 12) + (square ^ 56U)},
          contains(pieces[kind], square) ? 1 : -1);
  pieces_ = pieces;
}

// One move may change any of these inputs, so they are found afresh.
void Net::add_tactics(const Board& board) {
  sums_ = piece_sums_;
  const auto add_all = [&](auto inputs) {
    for (const auto [white, black] : inputs) add(sums_, {piece_inputs + white, piece_inputs + black}, 1);
  };
  std::array<Views<std::uint16_t>, max_fork_indices> forks;
  std::array<Feature, 2> proven;
  if (tactics_ == Tactics::forks) add_all(find_fork_indices(board, forks));
  else add_all(std::span(proven.data(), encode_forks_proven(board, proven.data())));
}

}  // namespace forkscan
