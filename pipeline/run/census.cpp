#include "run/census.hpp"

#include <tbb/parallel_for_each.h>

#include <ranges>
#include <utility>

#include "dispatch.hpp"
#include "proof.hpp"

namespace forkscan {
namespace {

void count_tactics(std::span<const Tactic> tactics, Census& census) {
  std::array<unsigned, 4> flags{};
  for (const Tactic& tactic : tactics) {
    flags[0] |= tactic.flags;
    flags[1] |= tactic.has(flag::safe) ? tactic.flags : 0;
    flags[2] |= tactic.has(flag::winning) ? tactic.flags : 0;
    flags[3] |= tactic.has(flag::proven) ? tactic.flags : 0;
    if (tactic.has(flag::fork | flag::winning))
      ++census.fork_squares[std::to_underlying(tactic.piece)][tactic.square ^ 56 * std::to_underlying(tactic.color)];
  }
  for (std::size_t flag = 0; flag < census.moves.size(); ++flag)
    for (std::size_t grade = 0; grade < flags.size(); ++grade) census.moves[flag][grade] += flags[grade] >> flag & 1;
}

void count_proofs(const Results& results, unsigned level, ProofCounts& counts) {
  for (const auto& [tactic, payoff] : std::views::zip(results.tactics.values, results.payoffs.values)) {
    counts.moves += tactic.has(level) ? 1 : 0;
    counts.with_payoff += payoff > 0 ? 1 : 0;
    counts.proven += tactic.has(flag::proven) ? 1 : 0;
    counts.mates += payoff == mate_payoff ? 1 : 0;
  }
}

Census empty_census(const Content& content) {
  Census census;
  if (content.prove) census.proofs.emplace();
  return census;
}

// `counting` guards the census.
void count_rows(std::span<const Row> rows, const Content& content, Census& census, std::mutex& counting) {
  const unsigned level = internal::required_flags(content.tactics);
  Batch batch;
  Results results;
  for (const Row& row : rows) batch.push_back(row.position);
  evaluate(batch, {.planes = true, .tactics = Level::all}, results);
  if (content.prove)
    internal::prove(batch, best_isa(), results, [&](std::size_t, const Tactic& tactic) { return tactic.has(level); });

  const std::scoped_lock lock(counting);
  if (census.proofs) count_proofs(results, level, *census.proofs);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    ++census.positions;
    census.with_score += rows[at].score != no_score ? 1 : 0;
    census.with_result += rows[at].result != no_result ? 1 : 0;
    census.with_move += rows[at].move ? 1 : 0;
    count_tactics(results.tactics[at], census);
    for (std::size_t plane = std::to_underlying(Plane::forkers); plane < plane_count; ++plane) {
      const auto of = [&](Color color) { return results.planes.at(at, color, Plane(plane)); };
      census.standing[plane] += (of(Color::white) | of(Color::black)) != 0 ? 1 : 0;
    }
  }
}

}  // namespace

Census take_census(const Dataset& dataset, std::uint64_t rows) {
  const Content& content = dataset.header().content;
  Census census = empty_census(content);
  std::mutex counting;
  tbb::parallel_for_each(dataset.sample(rows), [&](std::size_t stretch) {
    count_rows(dataset.stretch(stretch).rows(), content, census, counting);
  });
  return census;
}

Census take_census(std::span<const Row> rows, const Content& content) {
  Census census = empty_census(content);
  std::mutex counting;
  count_rows(rows, content, census, counting);
  return census;
}

}  // namespace forkscan
