#include "report/health.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <utility>

#include "base/text.hpp"
#include "report/repeat_findings.hpp"

namespace forkscan::report {
namespace {

bool has_scores(const SourceSample& source) { return std::ranges::any_of(source.taken, &SampledRow::has_score); }

bool has_labels(const SourceSample& source) {
  return has_scores(source) || std::ranges::any_of(source.taken, &SampledRow::has_result);
}

std::optional<Finding> mixed_units(const Sample& sample, const std::vector<Origin>& origins) {
  std::vector<std::uint32_t> scored;
  for (std::uint32_t source = 0; source < origins.size(); ++source)
    if (has_scores(sample.sources[source])) scored.push_back(source);
  if (scored.empty()) return std::nullopt;
  const auto pawn = [&](std::uint32_t source) { return pawn_of(origins[source]); };
  const std::uint32_t low = std::ranges::min(scored, {}, pawn), high = std::ranges::max(scored, {}, pawn);
  if (pawn(high) <= 1.25 * pawn(low)) return std::nullopt;
  const bool is_unconverted = origins[high].score_unit == "stockfish" && origins[high].score_scale == 1;
  return Finding{Finding::Kind::mixed_units,
                 "its scores and those of other sources are in different units",
                 fmt::format("A pawn is about {:.4g} here, and {:.4g} in {}.", pawn(high), pawn(low),
                             short_name(origins[low].path)),
                 is_unconverted ? "Extract with --score-scale stockfish=0.48 to have centipawns throughout."
                                : "Bring them to one unit with --score-scale.",
                 short_name(origins[high].path),
                 {high, low}};
}

// A folder of single games may be ruined as a whole, though no file of it can show that.
void examine_together(const std::vector<std::uint32_t>& sources, const std::vector<Origin>& origins, Health& health) {
  Games games;
  for (const std::uint32_t source : sources) games.add(health.sample.sources[source], origins[source]);
  for (Finding& finding : label_findings(games, weigh_labels(games))) {
    finding.subject = fmt::format("{} and {}, taken as one", short_name(origins[sources[0]].path),
                                  counted(sources.size() - 1, "more small source"));
    finding.sources = sources;
    health.findings.push_back(std::move(finding));
  }
}

}  // namespace

Health examine_dataset(const Dataset& dataset, std::uint64_t rows) {
  const std::vector<Origin>& origins = dataset.header().origins;
  Health health{.sample = take_sample(dataset, rows)};
  const std::vector<SourceSample>& sources = health.sample.sources;
  health.repeats = count_repeats(health.sample);
  health.labels.resize(sources.size());
  std::vector<std::vector<Finding>> by_source(sources.size());
  tbb::parallel_for(std::size_t{0}, sources.size(), [&](std::size_t source) {
    if (!has_labels(sources[source])) return;
    Games games;
    games.add(sources[source], origins[source]);
    health.labels[source] = weigh_labels(games);
    by_source[source] = label_findings(games, health.labels[source]);
  });

  std::vector<std::uint32_t> unjudged;
  for (std::uint32_t source = 0; source < sources.size(); ++source) {
    std::vector<Finding>& findings = by_source[source];
    if (findings.empty() && !health.labels[source].suffices() && has_labels(sources[source]))
      unjudged.push_back(source);
    findings.append_range(repeat_findings(source, health.repeats, origins));
    for (Finding& finding : findings) {
      finding.subject = short_name(origins[source].path);
      finding.sources.insert(finding.sources.begin(), source);
      health.findings.push_back(std::move(finding));
    }
  }
  health.unjudged_sources = unjudged.size();
  // A copy is no second witness.
  std::erase_if(unjudged, [&](std::uint32_t source) { return health.repeats.sources[source].in_larger.share() > 0.5; });
  if (unjudged.size() > 1) examine_together(unjudged, origins, health);
  if (const auto units = mixed_units(health.sample, origins)) health.findings.push_back(*units);
  std::ranges::stable_sort(health.findings, {}, [&](const Finding& finding) {
    return std::pair(finding.kind, -static_cast<std::int64_t>(sources[finding.sources[0]].rows));
  });
  return health;
}

ShownFindings findings_to_show(const Health& health, std::size_t most_of_a_kind) {
  ShownFindings shown;
  std::array<std::size_t, Finding::kind_names.size()> counts{};
  for (const Finding& finding : health.findings)
    if (++counts[std::to_underlying(finding.kind)] <= most_of_a_kind) shown.findings.push_back(&finding);
  for (std::size_t kind = 0; kind < counts.size(); ++kind)
    if (counts[kind] > most_of_a_kind)
      shown.remarks.push_back(fmt::format("And {} of the kind {}; info --json lists them all.",
                                          counted(counts[kind] - most_of_a_kind, "more finding"),
                                          Finding::kind_names[kind]));
  if (health.unjudged_sources == 1) shown.remarks.emplace_back("1 source has too few clear games to test its labels.");
  if (health.unjudged_sources > 1)
    shown.remarks.push_back(fmt::format("{} have too few clear games to test their labels, except all together.",
                                        counted(health.unjudged_sources, "source")));
  return shown;
}

}  // namespace forkscan::report
