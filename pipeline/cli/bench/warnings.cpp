#include "cli/bench/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/bench/spread.hpp"
#include "cli/output.hpp"
#include "run/flow.hpp"

namespace forkscan {
namespace {

struct NamedRate {
  std::string name;
  const Json* figures;
};

std::vector<NamedRate> named_rates(const Json& report) {
  std::vector<NamedRate> rates;
  for (const Json& point : report.at("scaling"))
    rates.push_back({"the job on " + counted(point.at("threads"), "thread"), &point});
  if (!report.contains("cluster")) return rates;
  for (const Json& rank : report.at("cluster").at("ranks"))
    rates.push_back({fmt::format("rank {} on {} with {}", rank.at("rank").get<int>(),
                                 rank.at("host").get<std::string>(), counted(rank.at("threads"), "thread")),
                     &rank});
  return rates;
}

// Single stages are left out: some take so little time that they are noisy on any machine.
std::optional<std::string> noise_message(const Json& report) {
  std::vector<std::pair<double, std::string>> spreads;
  for (const auto& entry : report.at("spread").items())
    if (!std::ranges::contains(stage_names, entry.key()))
      spreads.emplace_back(entry.value().get<double>(), entry.key());
  for (const NamedRate& rate : named_rates(report))
    spreads.emplace_back(rate.figures->at("spread").get<double>(), rate.name);
  const auto noisy = std::ranges::count_if(spreads, [](const auto& entry) { return entry.first > noisy_spread; });
  if (noisy == 0) return std::nullopt;
  const auto [widest, figure] = std::ranges::max(spreads);
  return fmt::format(
      "noise: the spread is above {:.0f}% for {} of the {} main figures, and {:.0f}% for {}; use a quieter machine, "
      "more --rounds or a larger input",
      100 * noisy_spread, noisy, spreads.size(), 100 * widest, figure);
}

std::string contention_message(const NamedRate& rate) {
  const double wall = rate.figures->at("wall_seconds"), cpu = rate.figures->at("cpu_seconds");
  return fmt::format(
      "contention: {} took {:.3g} s of wall time for {:.3g} s of CPU time, so it had only {:.2f} cores; it shared "
      "them, or waited for a disk",
      rate.name, wall, cpu, cpu / wall);
}

}  // namespace

Json bench_warnings(const Json& report) {
  Json warnings = Json::array();
  for (const NamedRate& rate : named_rates(report))
    if (rate.figures->at("contended") == true)
      warnings.push_back({{"kind", "contention"}, {"message", contention_message(rate)}});
  if (const auto message = noise_message(report)) warnings.push_back({{"kind", "noise"}, {"message", *message}});
  return warnings;
}

}  // namespace forkscan
