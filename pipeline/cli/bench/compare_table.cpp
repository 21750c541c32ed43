#include "cli/bench/compare_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "cli/output.hpp"

namespace forkscan {
namespace {

std::string figure_cells(std::string_view value, std::string_view spread) {
  return fmt::format("{:>10}{:>7}", value, spread);
}

std::string change_cells(std::string_view change, std::string_view noise, std::string_view mark) {
  return fmt::format("{:>7}{:>7} {:<9}", change, noise, mark);
}

std::string_view mark_of(const FigureChange& change) {
  if (change.fails) return "FAILS";
  switch (change.finding) {
    case Finding::slower: return "slower";
    case Finding::faster: return "faster";
    case Finding::noise_unknown: return "?";
    case Finding::contended: return "contended";
    default: return "";
  }
}

std::string result_line(const SavedResult& result) {
  std::vector<std::string> parts;
  for (const char* key : {"program_version", "isa", "host", "compiler", "date"})
    if (!result.facts.at(key).is_null()) parts.push_back(result.facts.at(key));
  return fmt::format("{}: forkscan {}", result.file, fmt::join(parts, ", "));
}

std::string group_title(const ComparedFigure& row) {
  if (row.group == scaling_group) return "whole job, million positions a second";
  if (row.group == cluster_group) return "cluster, million positions a second";
  return fmt::format("{}, CPU ns a position", row.group == chosen_group ? "the chosen ISA" : row.group);
}

void show_group_heading(const ComparedFigure& row) {
  show("");
  show(group_title(row));
  std::string line = fmt::format("{:<18}", "");
  for (std::size_t at = 0; at < row.figures.size(); ++at)
    line += figure_cells(fmt::format("[{}]", at + 1), "spread") + (at == 0 ? "" : change_cells("time", "noise", ""));
  show(trim_back(line));
}

void show_compared_figure(const ComparedFigure& row) {
  std::string line = fmt::format("  {:<16}", row.name);
  for (std::size_t at = 0; at < row.figures.size(); ++at) {
    if (const std::optional<SavedFigure>& figure = row.figures[at])
      line +=
          figure_cells(row.is_rate ? fmt::format("{:.3f}", figure->value / 1e6) : fmt::format("{:.1f}", figure->value),
                       figure->spread ? fmt::format("{:.0f}%", 100 * *figure->spread) : "?");
    else line += figure_cells("-", "");
    if (const std::optional<FigureChange>& change = row.changes[at])
      line += change_cells(fmt::format("{:+.0f}%", 100 * change->slowdown), fmt::format("{:.0f}%", 100 * change->noise),
                           mark_of(*change));
    else if (at > 0) line += change_cells("", "", "");
  }
  show(trim_back(line));
}

std::string summary_line(const Comparison& comparison, std::size_t result) {
  constexpr std::array<std::string_view, finding_names.size()> phrases{"within the noise", "slower", "faster",
                                                                       "with unknown noise (?)", "contended"};
  std::array<int, phrases.size()> counts{};
  for (const ComparedFigure& row : comparison.rows)
    if (const std::optional<FigureChange>& change = row.changes[result]) ++counts[std::to_underlying(change->finding)];
  std::vector<std::string> parts;
  for (const auto& [figure_count, phrase] : std::views::zip(counts, phrases))
    if (figure_count > 0) parts.push_back(fmt::format("{} {}", figure_count, phrase));
  if (parts.empty()) parts.emplace_back("no figure in common");
  return fmt::format("[{}] against [1]: {}", result + 1, fmt::join(parts, ", "));
}

}  // namespace

void show_comparison(const Comparison& comparison) {
  for (const auto& [index, result] : std::views::enumerate(comparison.results))
    show(fmt::format("[{}] {}", index + 1, result_line(result)));
  show("The time for a position is compared with that of [1], and a change beyond the noise of both runs is marked.");
  for (std::size_t at = 0; at < comparison.rows.size(); ++at) {
    const ComparedFigure& row = comparison.rows[at];
    if (at == 0 || row.group != comparison.rows[at - 1].group) show_group_heading(row);
    show_compared_figure(row);
  }
  show("");
  for (const std::string& note : comparison.notes) show("note: " + note);
  for (std::size_t at = 1; at < comparison.results.size(); ++at) show(summary_line(comparison, at));
}

}  // namespace forkscan
