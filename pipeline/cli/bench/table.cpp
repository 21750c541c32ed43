#include "cli/bench/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/text.hpp"
#include "cli/bench/report.hpp"
#include "cli/output.hpp"

namespace forkscan {
namespace {

std::string_view meaning_of(std::string_view figure) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"planes", "bitboards of attacks, forks and pins"},
      {"tactics_all", "list and grade every tactical move"},
      {"tactics_safe", "only the safe moves"},
      {"tactics_winning", "only the winning moves"},
      {"forks", "those, and the forks feature set"},
      {"prove_winning", "list the winning moves, and prove them"},
      {"prove_all", "list all moves, and prove them"},
      {"split", "read the input in slices (serial)"},
      {"parse", "turn slices into positions"},
      {"encode", "run the kernels, and fill columns"},
      {"cut", "cut columns into chunks (serial)"},
      {"compress", "deflate the chunks"},
      {"write", "have HDF5 place the chunks (serial)"},
      {"store", "write the chunks to the file"},
      {"whole_job", "the stages, and all between them"}};
  const auto found = meanings.find(figure);
  return found == meanings.end() ? "" : found->second;
}

std::string text_at(const Json& json, const char* key) { return json.at(key); }
std::string percent_of(const Json& share) { return fmt::format("{:.0f}%", 100 * share.get<double>()); }

std::string rate_cells(const Json& json) {
  return fmt::format("{:>12.2f}{:>8}", json.at("positions_per_second").get<double>() / 1e6,
                     percent_of(json.at("spread")));
}

std::string doubts_cell(const Json& json) {
  const std::vector<std::string> doubts = json.at("efficiency_doubts");
  return doubts.empty() ? "" : fmt::format("  unreliable: {}", fmt::join(doubts, " and "));
}

void show_times(const Json& report) {
  const auto show_row = [&](std::string_view label, auto cell, std::string_view meaning) {
    std::string line = fmt::format("{:<18}", label);
    for (const Json& isa : report.at("isas")) line += cell(isa);
    show(trim_back(fmt::format("{}   {}", line, meaning)));
  };
  const auto heading = [](const Json& isa) { return fmt::format("{:>9}{:>7}", text_at(isa, "isa"), "spread"); };
  show("CPU ns a position, one thread");
  show_row("the kernels alone", heading, "");
  for (const auto& entry : report.at("ns_per_position").items()) {
    const std::string& name = entry.key();
    const auto figure = [&](const Json& isa) {
      return fmt::format("{:>9.1f}{:>7}", isa.at("ns_per_position").at(name).get<double>(),
                         percent_of(isa.at("spread").at(name)));
    };
    if (name == "split") show("the default job, by stage");
    show_row(name == "whole_job" ? "whole job" : "  " + name, figure, meaning_of(name));
  }
}

void show_scaling(const Json& report) {
  show(fmt::format("whole job with {}, wall time", text_at(report, "isa")));
  show(fmt::format("{:<8}{:>12}{:>8}{:>12}{:>8}", "threads", "million/s", "spread", "efficiency", "spread"));
  for (const Json& point : report.at("scaling"))
    show(fmt::format("{:<8}{}{:>12}{:>8}{}", point.at("threads").get<int>(), rate_cells(point),
                     percent_of(point.at("efficiency")), percent_of(point.at("efficiency_spread")),
                     doubts_cell(point)));
}

void show_cluster(const Json& cluster) {
  show(fmt::format("{:<6}{:<24}{:<8}{:>8}{:>12}{:>8}", "rank", "host", "ISA", "threads", "million/s", "spread"));
  for (const Json& rank : cluster.at("ranks"))
    show(fmt::format(
        "{:<6}{:<24}{:<8}{:>8}{}{}{}", rank.at("rank").get<int>(), text_at(rank, "host"), text_at(rank, "isa"),
        rank.at("threads").get<int>(), rate_cells(rank), rank.at("contended") == true ? "  contended" : "",
        rank.at("slow") == true ? fmt::format("  slow: under {:.0f}% of the median", 100 * slow_share) : ""));
  show(fmt::format("{:<46}{}", "total", rate_cells(cluster)));
  show(fmt::format("{:<46}{:>12}{:>8}{}", "scaling efficiency", percent_of(cluster.at("efficiency")),
                   percent_of(cluster.at("efficiency_spread")), doubts_cell(cluster)));
}

}  // namespace

void show_bench_table(const Json& report) {
  show(fmt::format("forkscan {} on {}: {} of {}", text_at(report, "program_version"), text_at(report, "cpu"),
                   counted(report.at("positions"), "position"), text_at(report, "input")));
  show(fmt::format("host {}, {}, {}, {}", text_at(report, "host"), counted(report.at("cores"), "core"),
                   text_at(report, "compiler"), text_at(report, "date")));
  show(fmt::format("The best of {} rounds. A spread of 5% means that three rounds in four were within 5% of the best.",
                   report.at("rounds").get<int>()));
  show("");
  show_times(report);
  show("");
  show_scaling(report);
  show("");
  if (report.contains("cluster")) {
    show_cluster(report.at("cluster"));
    show("");
  }
  const Json& sums = report.at("checksum");
  show(fmt::format("checksums, equal for each ISA: planes {}, tactics {}, proofs {}, file {}", text_at(sums, "planes"),
                   text_at(sums, "tactics_all"), text_at(sums, "prove_all"), text_at(sums, "whole_job")));
}

}  // namespace forkscan
