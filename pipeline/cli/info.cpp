// forkscan info: what a dataset holds, what is wrong with it, and how common each motif is.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/picture_file.hpp"
#include "explain/pictures.hpp"
#include "report/page.hpp"
#include "run/census.hpp"
#include "store/library_file.hpp"

namespace forkscan {
namespace {

Json census_json(const Census& census) {
  Json json{{"positions", census.positions},
            {"with_score", census.with_score},
            {"with_result", census.with_result},
            {"with_move", census.with_move}};
  for (const auto& [name, by_grade] : std::views::zip(flag_names, census.moves)) {
    const auto [any, safe, winning, proven] = by_grade;
    if (name == "PROVEN" && !census.proofs) continue;
    Json& counts = json["one_move_away"][name] = {{"any", any}, {"safe", safe}, {"winning", winning}};
    if (census.proofs) counts["proven"] = proven;
  }
  if (const auto& proofs = census.proofs)
    json["proofs"] = {{"moves", proofs->moves},
                      {"with_payoff", proofs->with_payoff},
                      {"proven", proofs->proven},
                      {"mates", proofs->mates}};
  for (const PlaneName& plane : plane_names)
    if (is_motif(plane))
      json["on_the_board"][std::string(plane.name)] = census.standing[std::to_underlying(plane.first)];
  return json;
}

Json dataset_json(const Dataset& dataset) {
  const Header& header = dataset.header();
  Json json{{"format", "forkscan"},
            {"format_version", format_version},
            {"program_version", header.program_version},
            {"positions", header.rows},
            {"bytes", dataset.bytes()},
            {"shards", dataset.shards().size()},
            {"features", header.content.features},
            {"tactics", level_names[std::to_underlying(header.content.tactics)]},
            {"planes", header.content.planes},
            {"mate_threats", header.content.mate_threats},
            {"metadata", header.content.metadata},
            {"tags", header.content.tags},
            {"prove", header.content.prove},
            {"compression", header.compressed ? "gzip" : "none"},
            {"options", Json::parse(header.options)},
            {"positions_read", total(header.tally.read)},
            {"skipped", header.tally.skipped},
            {"dropped", header.tally.dropped},
            {"notes", header.tally.notes}};
  for (const Origin& origin : header.origins)
    json["sources"].push_back({{"path", origin.path},
                               {"format", origin.format},
                               {"score_unit", origin.score_unit},
                               {"score_scale", origin.score_scale},
                               {"convention", origin.convention},
                               {"has_plies", origin.has_plies},
                               {"has_moves", origin.has_moves},
                               {"has_games", origin.has_games}});
  return json;
}

Json findings_as_json(const report::Health& health, const std::vector<Origin>& origins) {
  Json list = Json::array();
  for (const report::Finding& finding : health.findings) {
    std::vector<std::string> paths;
    for (const std::uint32_t source : finding.sources) paths.push_back(origins[source].path);
    list.push_back({{"kind", finding.kind_name()},
                    {"sources", finding.sources},
                    {"paths", paths},
                    {"message", fmt::format("{}: {}. {}", finding.subject, finding.claim, finding.evidence)},
                    {"advice", finding.advice}});
  }
  return list;
}

std::string origin_line(const Origin& origin) {
  std::vector<std::string> facts{origin.format};
  if (origin.score_unit != "none") facts.push_back("score unit " + origin.score_unit);
  if (origin.score_scale != 1) facts.back() += fmt::format(" x {}", origin.score_scale);
  for (const auto& [has, what] :
       {std::pair(origin.has_plies, "plies"), {origin.has_moves, "moves"}, {origin.has_games, "games"}})
    if (!has) facts.push_back(fmt::format("no {}", what));
  return fmt::format("{} ({})", origin.path, fmt::join(facts, ", "));
}

std::string size_in_words(const Dataset& dataset) {
  const Header& header = dataset.header();
  const std::string each = header.rows == 0 ? ""
                                            : fmt::format(" ({:.1f} bytes each)", static_cast<double>(dataset.bytes()) /
                                                                                      static_cast<double>(header.rows));
  return fmt::format("{}{}, {}{}, written by forkscan {}", counted(header.rows, "position"),
                     dataset.shards().empty() ? "" : " in " + counted(dataset.shards().size(), "shard"),
                     byte_size(dataset.bytes()), each, header.program_version);
}

std::string features_in_words(const Content& content) {
  return content.features.empty() ? "none" : fmt::to_string(fmt::join(content.features, ", "));
}

std::string tactics_in_words(const Content& content) {
  return fmt::format("{}{}{}", level_names[std::to_underlying(content.tactics)], content.prove ? ", with proofs" : "",
                     content.mate_threats ? ", and mate threats" : "");
}

void show_fact(std::string_view label, std::string_view fact) { show(fmt::format("  {:<10}{}", label, fact)); }

void show_findings(const report::Health& health) {
  const report::ShownFindings shown = report::findings_to_show(health, 3);
  show_fact("findings", health.findings.empty() ? "none" : fmt::to_string(fmt::group_digits(health.findings.size())));
  for (const report::Finding* finding : shown.findings) {
    show(fmt::format("    ! {}: {}", finding->subject, finding->claim));
    show("      " + finding->evidence);
    show("      " + finding->advice);
  }
  for (const std::string& remark : shown.remarks) show("    " + remark);
}

void show_contents(const Header& header) {
  show_fact("features", features_in_words(header.content));
  show_fact("tactics", tactics_in_words(header.content));
  show_fact("planes", header.content.planes ? "yes" : "no");
  if (header.content.metadata) show_fact("metadata", "yes");
  if (!header.content.tags.empty()) show_fact("tags", fmt::to_string(fmt::join(header.content.tags, ", ")));
  if (header.options != "{}") show_fact("options", header.options);
  constexpr std::size_t most_shown = 10;
  const std::vector<Origin> origins = known_origins(header.origins);
  for (std::size_t at = 0; at < std::min(origins.size(), most_shown); ++at)
    show_fact(at == 0 ? "sources" : "", origin_line(origins[at]));
  if (origins.size() > most_shown) show_fact("", fmt::format("and {} more", origins.size() - most_shown));
  for (const std::string& line : convention_lines(origins)) show(line);
  for (const std::string& line : tally_lines(header.tally)) show(line);
}

void show_census(const Census& census, bool is_sample) {
  const auto percent = [&](std::uint64_t positions) {
    return fmt::format("{:.2f}%", 100 * census.share_of(positions));
  };
  show("");
  show(fmt::format("Of {} {}, {} have a score, {} a result and {} a move.", is_sample ? "a sample of" : "all",
                   counted(census.positions, "position"), percent(census.with_score), percent(census.with_result),
                   percent(census.with_move)));
  if (const auto& proofs = census.proofs)
    show(fmt::format("Of their {}, {} have a payoff, {} are PROVEN and {} mate.", counted(proofs->moves, "stored move"),
                     fmt::group_digits(proofs->with_payoff), fmt::group_digits(proofs->proven),
                     fmt::group_digits(proofs->mates)));
  show("");
  const auto show_line = [&](const std::string& label, const std::array<std::string, 4>& cells) {
    show(fmt::format("{:<26}{:>9}", label, fmt::join(std::span(cells).first(census.proofs ? 4 : 3), "")));
  };
  show_line("One move away, either side", {"any", "safe", "winning", "proven"});
  for (const auto& [name, by_grade] : std::views::zip(flag_names, census.moves))
    if (const auto [any, safe, winning, proven] = by_grade; !is_grade(name))
      show_line(fmt::format("  {}", name), {percent(any), percent(safe), percent(winning), percent(proven)});
  if (census.proofs) show("  (the last column counts only the moves of the stored level)");
  show("");
  show("On the board, either side");
  for (const PlaneName& plane : plane_names)
    if (is_motif(plane))
      show(fmt::format("  {:<24}{:>9}", plane.name, percent(census.standing[std::to_underlying(plane.first)])));
}

// For the page, what show_contents() says.
std::vector<report::Fact> dataset_facts(const Dataset& dataset) {
  const Header& header = dataset.header();
  std::vector<report::Fact> facts{
      {"Size", size_in_words(dataset)},
      {"Stored", fmt::format("features: {}; tactics: {}; planes: {}", features_in_words(header.content),
                             tactics_in_words(header.content), header.content.planes ? "yes" : "no")}};
  if (header.options != "{}") facts.push_back({"Options", header.options});
  for (const std::string& line : tally_lines(header.tally)) facts.push_back({"Reading", std::string(trim(line))});
  for (const std::string& line : convention_lines(known_origins(header.origins)))
    facts.push_back({"Label convention", std::string(trim(line))});
  return facts;
}

// Without its folder, so that the page is the same wherever the dataset lies.
std::string title_of(const fs::path& dataset) {
  const fs::path whole = fs::absolute(dataset).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

}  // namespace

void info_command(const InspectOptions& options) {
  const PictureFile heat_maps(options.svg, "svg"), page(options.html, "html");
  if (page.is_wanted() && options.html == options.svg) throw UsageError("--html and --svg need a file each");
  const int threads = options.quick ? 1 : usable_cores();
  // Each thread reads shards of its own.
  const Dataset dataset(options.dataset, std::make_shared<OpenFiles>(open_with_libhdf5, threads));
  const Header& header = dataset.header();
  Census census;
  std::optional<report::Health> health;
  run_on_threads(threads, [&] {
    if (!options.quick) dataset.check_all_shards();
    census = take_census(dataset, options.quick ? 0 : options.all ? header.rows : sampled_rows);
    // Its sample is held in memory, so even with --all it has a limit.
    if (!options.quick) health = report::examine_dataset(dataset, (options.all ? 4 : 1) * sampled_rows);
    if (page.is_wanted())
      page.write(report::report_page(title_of(options.dataset), dataset_facts(dataset), dataset, *health, census));
  });
  if (heat_maps.is_wanted()) heat_maps.write(heat_maps_svg(census.fork_squares, census.positions));
  if (options.json) {
    Json json = dataset_json(dataset);
    json["motifs"] = census_json(census);
    json["findings"] = health ? findings_as_json(*health, header.origins) : Json();
    std::puts(json_text(json, 2).c_str());
    return;
  }
  show(fmt::format("{}: {}", options.dataset, size_in_words(dataset)));
  if (health) show_findings(*health);
  else show_fact("findings", "not looked for, because of --quick");
  show_contents(header);
  if (census.positions > 0) show_census(census, census.positions < header.rows);
}

}  // namespace forkscan
