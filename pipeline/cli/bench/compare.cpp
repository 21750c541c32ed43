#include "cli/bench/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "cli/output.hpp"

namespace forkscan {
namespace {

// Two runs differ by more than the rounds of one, for example in where their memory lies.
constexpr double least_noise = 0.05;

// A few rounds of one figure can agree by luck. The run's other figures then show how noisy the machine was.
double known_noise(const SavedFigure& figure, const SavedResult& result) {
  return std::max(figure.spread.value_or(0), result.run_spread.value_or(0));
}

std::optional<FigureChange> change_between(const SavedFigure& first, const SavedFigure& later, double noise,
                                           std::optional<double> fail_above) {
  if (first.value == 0 || later.value == 0) return std::nullopt;  // Too short for the clock.
  const double time_ratio = first.is_rate ? first.value / later.value : later.value / first.value;
  FigureChange change{time_ratio - 1, std::max(least_noise, noise)};
  // The longer time over the shorter, so that the order of the files does not matter.
  const bool exceeds_noise = std::max(time_ratio, 1 / time_ratio) - 1 > change.noise;
  if (first.contended || later.contended) change.finding = Finding::contended;
  else if (!exceeds_noise) change.finding = Finding::within_noise;
  else if (!first.spread || !later.spread) change.finding = Finding::noise_unknown;
  else change.finding = time_ratio > 1 ? Finding::slower : Finding::faster;
  // Unknown noise excuses nothing, or a test against an old result could never fail.
  const bool counts = change.finding == Finding::slower || change.finding == Finding::noise_unknown;
  change.fails = counts && fail_above && 100 * change.slowdown > *fail_above;
  return change;
}

// A result gives the times of its chosen ISA twice. If all have chosen the same, once is enough.
bool repeats_chosen(const SavedFigure& figure, const std::vector<SavedResult>& results) {
  return std::ranges::all_of(results, [&](const SavedResult& result) {
    const SavedFigure* const own = result.find(figure.group, figure.name);
    const SavedFigure* const chosen = result.find(chosen_group, figure.name);
    if (figure.group == chosen_group || result.facts.at("isa") != figure.group) return false;
    return own == nullptr || (chosen != nullptr && own->value == chosen->value);
  });
}

ComparedFigure compare_figure(const SavedFigure& figure, const Comparison& comparison) {
  ComparedFigure row{figure.group, figure.name, figure.is_rate};
  const SavedResult& baseline = comparison.results.front();
  const SavedFigure* const first = baseline.find(row.group, row.name);
  for (const SavedResult& result : comparison.results) {
    const SavedFigure* const own = result.find(row.group, row.name);
    row.figures.push_back(own == nullptr ? std::nullopt : std::optional(*own));
    row.changes.emplace_back();
    if (first == nullptr || own == nullptr || own == first) continue;
    const double noise = known_noise(*first, baseline) + known_noise(*own, result);
    row.changes.back() = change_between(*first, *own, noise, comparison.fail_above);
  }
  return row;
}

// Each figure that any result has, with those of a group together.
void add_rows(Comparison& comparison) {
  std::vector<ComparedFigure>& rows = comparison.rows;
  for (const SavedResult& result : comparison.results)
    for (const SavedFigure& figure : result.figures) {
      const auto is_same = [&](const ComparedFigure& row) {
        return row.group == figure.group && row.name == figure.name;
      };
      if (std::ranges::any_of(rows, is_same) || repeats_chosen(figure, comparison.results)) continue;
      const auto last_of_group = std::ranges::find(rows.rbegin(), rows.rend(), figure.group, &ComparedFigure::group);
      rows.insert(last_of_group == rows.rend() ? rows.end() : last_of_group.base(), compare_figure(figure, comparison));
    }
}

void note_differences(const SavedResult& first, const SavedResult& later, std::vector<std::string>& notes) {
  const auto note = [&](const std::string& what, const Json& one, const Json& other, std::string_view meaning) {
    if (one.is_null() || other.is_null() || one == other) return;
    const auto words = [](const Json& fact) { return fact.is_string() ? fact.get<std::string>() : fact.dump(); };
    notes.push_back(fmt::format("{} differs: {} in {}, {} in {}{}", what, words(one), first.file, words(other),
                                later.file, meaning));
  };
  for (const char* key : {"input", "positions", "isa", "threads", "ranks", "host", "cpu", "cores", "compiler"})
    note(key, first.facts.at(key), later.facts.at(key), "");
  for (const auto& entry : first.checksums.items())
    note("checksum " + entry.key(), entry.value(), later.checksums.value(entry.key(), Json()),
         entry.key() == "whole_job" ? "; that is usual between versions, as it covers the file's bytes"
                                    : "; they had other positions, or computed other results");
}

void note_doubts(const SavedResult& result, std::vector<std::string>& notes) {
  if (!std::ranges::all_of(result.figures, [](const SavedFigure& figure) { return figure.spread.has_value(); }))
    notes.push_back(fmt::format("{} has no spreads, so its noise is unknown", result.file));
  for (const std::string& warning : result.warnings)
    notes.push_back(fmt::format("{} warned of {}", result.file, warning));
}

// Without this, a noisy run that passes would read as proof that nothing is slower.
void note_hidden_slowdowns(Comparison& comparison) {
  if (!comparison.fail_above) return;
  std::uint64_t hidden = 0;
  for (const ComparedFigure& row : comparison.rows)
    for (const std::optional<FigureChange>& change : row.changes)
      if (change && (100 * change->noise > *comparison.fail_above || change->finding == Finding::contended)) ++hidden;
  if (hidden > 0)
    comparison.notes.push_back(fmt::format("noise or contention would hide a slowdown of {}% in {}",
                                           *comparison.fail_above, counted(hidden, "figure")));
}

Json or_null(std::optional<double> amount) { return amount ? Json(*amount) : Json(); }

Json entry_report(const std::optional<SavedFigure>& figure, const std::optional<FigureChange>& change) {
  if (!figure) return nullptr;
  Json entry{{"value", figure->value}, {"spread", or_null(figure->spread)}};
  if (change)
    entry.update({{"slowdown", change->slowdown},
                  {"noise", change->noise},
                  {"finding", finding_names[static_cast<std::size_t>(change->finding)]},
                  {"fails", change->fails}});
  return entry;
}

}  // namespace

Comparison compare_results(std::vector<SavedResult> results, std::optional<double> fail_above) {
  Comparison comparison{std::move(results), fail_above};
  add_rows(comparison);
  for (const SavedResult& result : comparison.results)
    note_differences(comparison.results.front(), result, comparison.notes);
  for (const SavedResult& result : comparison.results) note_doubts(result, comparison.notes);
  note_hidden_slowdowns(comparison);
  return comparison;
}

std::optional<std::string> failure_message(const Comparison& comparison) {
  std::vector<std::pair<double, std::string>> failures;
  for (const ComparedFigure& row : comparison.rows)
    for (const auto& [change, result] : std::views::zip(row.changes, comparison.results)) {
      if (!change || !change->fails) continue;
      const std::string group = row.group == chosen_group ? "" : fmt::format(" ({})", row.group);
      failures.emplace_back(change->slowdown, fmt::format("{}{} in {}", row.name, group, result.file));
    }
  if (failures.empty()) return std::nullopt;
  const auto [slowdown, figure] = std::ranges::max(failures);
  return fmt::format("{} slower than in {} by more than {}% and the known noise; the worst is {}, by {:.0f}%",
                     counted(failures.size(), "figure"), comparison.results.front().file, *comparison.fail_above,
                     figure, 100 * slowdown);
}

Json comparison_report(const Comparison& comparison) {
  Json results = Json::array(), figures = Json::array();
  for (const SavedResult& result : comparison.results) {
    results.push_back({{"file", result.file}, {"run_spread", or_null(result.run_spread)}});
    results.back().update(result.facts);
  }
  for (const ComparedFigure& row : comparison.rows) {
    Json entries = Json::array();
    for (const auto& [figure, change] : std::views::zip(row.figures, row.changes))
      entries.push_back(entry_report(figure, change));
    figures.push_back({{"group", row.group},
                       {"name", row.name},
                       {"unit", row.is_rate ? "positions_per_second" : "ns_per_position"},
                       {"results", entries}});
  }
  return {{"results", results},
          {"figures", figures},
          {"notes", comparison.notes},
          {"fail_above", or_null(comparison.fail_above)},
          {"failed", failure_message(comparison).has_value()}};
}

}  // namespace forkscan
