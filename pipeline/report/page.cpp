#include "report/page.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/distributions.hpp"
#include "report/motifs.hpp"
#include "report/style.hpp"

namespace forkscan::report {
namespace {

// These keep the page to a few megabytes, however many sources there are.
constexpr std::size_t most_sections = 32, most_listed = 300, most_findings_of_a_kind = 10;

std::string digits(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

Html fact_list(const std::vector<Fact>& facts) {
  Html list;
  for (std::string_view last_label; const auto& [label, words] : facts) {
    if (label != last_label) list += html("<dt>{}</dt>", label);
    list += html("<dd>{}</dd>\n", words);
    last_label = label;
  }
  return html("<dl>{}</dl>", list);
}

Html finding_flag(std::size_t findings) {
  return findings == 0 ? Html() : html(R"( <span class="flag">{}</span>)", counted(findings, "finding"));
}

std::string share_in_words(Part part) { return part.all == 0 ? "-" : percent(part.share()); }

std::string share_in_words(const RepeatedRows& rows) { return rows.rows == 0 ? "-" : percent(rows.share); }

Html duplicates_figure(const ByPhase<RepeatedRows>& within, const ByPhase<Part>& across, const Html& remark) {
  return html(R"(<figure><h4>Duplicates</h4><table><tr><td><th>all<th>{}&ndash;{} pieces)"
              R"(<tr><th scope="row">rows with the position of an earlier row<td>{}<td>{})"
              R"(<tr><th scope="row">positions that several sources hold<td>{}<td>{}</table>)"
              "<figcaption>Games share their openings and bare endings, so the second column is the one to watch. "
              "{}</figcaption></figure>\n",
              fewest_telling_pieces, most_telling_pieces, share_in_words(within.any), share_in_words(within.telling),
              share_in_words(across.any), share_in_words(across.telling), remark);
}

void add_agreements(const LabelEvidence& evidence, std::vector<Fact>& facts) {
  for (const auto& [what, share] : {std::pair("score and result", evidence.score_and_result.all),
                                    {"score and material", evidence.score_and_material.all},
                                    {"result and material", evidence.result_and_material.all}})
    if (share.games > 0)
      facts.push_back({"Agreement", fmt::format("{} favour the same side {} of the time, over {}{}", what,
                                                percent(share.mean), counted(share.games, "game"),
                                                share.is_known() ? "" : ", which is too few to judge by")});
}

class Page {
 public:
  Page(const Dataset& dataset, const Health& health, const Census& census)
      : header_(dataset.header()),
        origins_(header_.origins),
        health_(health),
        samples_(health.sample.sources),
        census_(census),
        findings_of_(origins_.size()) {
    order_sources();
    for (const std::uint32_t source : ordered_)
      if (samples_[source].rows > 0 && detailed_.size() < most_sections) detailed_.push_back(source);
    motif_rows_ = read_motif_rows(dataset, health.sample, detailed_);
  }

  [[nodiscard]] Html findings() const {
    const ShownFindings shown = findings_to_show(health_, most_findings_of_a_kind);
    Html cards;
    for (const Finding* finding : shown.findings)
      cards +=
          html(R"(<div class="finding"><h3>{}: <strong>{}</strong></h3><p>{}</p><p><b>What to do.</b> {}</p></div>)"
               "\n",
               link_to(finding->sources[0], finding->subject), finding->claim, finding->evidence, finding->advice);
    if (header_.rows == 0) cards = html(R"(<p class="card">None: the dataset has no positions.</p>)");
    else if (shown.findings.empty())
      cards = html(R"(<p class="clean"><strong>Nothing wrong was found.</strong> The tests look for labels that are )"
                   "random, constant or seen from the wrong side, for repeated sources, and for mixed units.</p>");
    for (const std::string& remark : shown.remarks) cards += html(R"(<p class="note">{}</p>)", remark);
    return html(R"(<section id="findings"><h2>Findings{}</h2>{}</section>)",
                health_.findings.empty() ? "" : fmt::format(" ({})", digits(health_.findings.size())), cards);
  }

  [[nodiscard]] Html whole_dataset(std::vector<Fact> facts) const {
    // A single source needs no section that shows the same again.
    if (ordered_.size() == 1) facts.append_range(source_facts(ordered_[0]));
    const Repeats& repeats = health_.repeats;
    const Html figures =
        header_.rows == 0
            ? Html()
            : all_figures(ordered_, duplicates_figure(repeats.within, repeats.in_several, {}), census_, motif_rows_);
    return html(R"(<section id="dataset"><h2>The dataset</h2><div class="card">{}{}</div></section>)", fact_list(facts),
                figures);
  }

  [[nodiscard]] bool has_several_sources() const { return ordered_.size() > 1; }

  [[nodiscard]] Html sources() const {
    if (!has_several_sources()) return {};
    std::vector<Html> sections(detailed_.size());
    tbb::parallel_for(std::size_t{0}, sections.size(), [&](std::size_t at) { sections[at] = source_section(at); });
    Html all = html(R"(<section id="sources"><h2>Sources ({})</h2><div class="card">{}</div></section>)",
                    digits(ordered_.size()), source_table());
    for (const Html& section : sections) all += section;
    return all;
  }

  [[nodiscard]] Html sampling() const {
    std::uint64_t taken = 0;
    bool has_all_positions = true;
    for (const SourceSample& source : samples_) {
      taken += source.taken.size();
      has_all_positions &= source.highest_key == std::numeric_limits<PositionKey>::max();
    }
    const std::string all_rows = "all " + counted(header_.rows, "row");
    const auto some_of = [&](std::uint64_t rows, std::string_view how) {
      return rows == header_.rows ? all_rows : fmt::format("{} of {}, {}", digits(rows), all_rows, how);
    };
    return html(
        R"(<section id="sampling"><h2>What was sampled</h2><div class="card">{}</div></section>)",
        fact_list(
            {{"Labels and charts",
              some_of(taken,
                      "drawn at random. Each source has an equal share, so small ones are taken whole; the "
                      "dataset's charts weight them by their rows")},
             {"Duplicates",
              has_all_positions
                  ? "the positions of " + all_rows
                  : fmt::format("{}, chosen by their hash from {}, so that their copies are seen too; the shares are "
                                "estimates",
                                counted(health_.sample.positions.size(), "position"), all_rows)},
             {"Duplicates",
              "positions count as the same if the mover sees the same pieces, whatever the colours, "
              "rights and counters"},
             {"Motifs",
              some_of(census_.positions, "in stretches spread evenly") +
                  (has_several_sources() ? fmt::format("; for each source, up to {}", digits(most_motif_rows)) : "")},
             {"Games",
              "each counts once in a test of labels; where they are unknown or short, a run of neighbouring "
              "rows stands for one"}}));
  }

 private:
  // Those with findings come first, in the order in which the page names them; then the largest.
  void order_sources() {
    std::vector<bool> is_placed(origins_.size());
    const auto place = [&](std::uint32_t source) {
      if (!is_placed[source] && origins_[source].is_known()) ordered_.push_back(source);
      is_placed[source] = true;
    };
    for (const Finding* finding : findings_to_show(health_, most_findings_of_a_kind).findings)
      place(finding->sources[0]);
    for (const Finding& finding : health_.findings) {
      place(finding.sources[0]);
      findings_of_[finding.sources[0]].push_back(&finding);
    }
    for (const Finding& finding : health_.findings) std::ranges::for_each(finding.sources, place);
    const auto with_findings = std::ssize(ordered_);
    for (std::uint32_t source = 0; source < origins_.size(); ++source) place(source);
    std::stable_sort(ordered_.begin() + with_findings, ordered_.end(),
                     [&](std::uint32_t one, std::uint32_t other) { return samples_[one].rows > samples_[other].rows; });
  }

  [[nodiscard]] Html link_to(std::uint32_t source, std::string_view name) const {
    if (!has_several_sources() || !std::ranges::contains(detailed_, source)) return html("<bdi>{}</bdi>", name);
    return html(R"(<a href="#source-{}"><bdi>{}</bdi></a>)", source, name);
  }

  [[nodiscard]] std::string labelled_share(std::uint32_t source, bool (SampledRow::*has_label)() const) const {
    const std::vector<SampledRow>& rows = samples_[source].taken;
    return share_in_words(Part{static_cast<std::uint64_t>(std::ranges::count_if(rows, has_label)), rows.size()});
  }

  [[nodiscard]] Html source_table() const {
    Html table =
        html(R"(<table><tr><th>source<th>rows<th class="wide">format<th class="wide">with a score)"
             R"(<th class="wide">with a result<th class="wide">score fits result<th class="wide">repeated within)"
             R"(<th class="wide">also elsewhere)");
    for (const std::uint32_t source : std::span(ordered_).first(std::min(ordered_.size(), most_listed))) {
      const SourceRepeats& repeats = health_.repeats.sources[source];
      const Share& fit = health_.labels[source].score_and_result.all;
      table += html(R"(<tr><th scope="row">{}{}<td>{})", link_to(source, short_name(origins_[source].path)),
                    finding_flag(findings_of_[source].size()), digits(samples_[source].rows));
      for (const std::string& cell :
           {origins_[source].format, labelled_share(source, &SampledRow::has_score),
            labelled_share(source, &SampledRow::has_result), fit.is_known() ? percent(fit.mean) : "-",
            share_in_words(repeats.within.telling), share_in_words(repeats.elsewhere.telling)})
        table += html(R"(<td class="wide">{})", cell);
      table += html("\n");
    }
    table += html(R"(</table><p class="note wide">The last two columns count positions of {} to {} pieces.</p>)",
                  fewest_telling_pieces, most_telling_pieces);
    if (ordered_.size() > most_listed)
      table += html(R"(<p class="note">And {}, which were tested too.</p>)",
                    counted(ordered_.size() - most_listed, "more source"));
    if (ordered_.size() > most_sections)
      table += html(R"(<p class="note">Only the first {} that have rows get a section below.</p>)", most_sections);
    return table;
  }

  [[nodiscard]] std::vector<Fact> source_facts(std::uint32_t source) const {
    const Origin& origin = origins_[source];
    std::vector<Fact> facts{{"Source", fmt::format("{} ({})", origin.path, origin.format)}};
    if (samples_[source].rows == 0) return facts;
    const std::string scores = labelled_share(source, &SampledRow::has_score);
    const std::string results = labelled_share(source, &SampledRow::has_result);
    const bool has_labels = scores != percent(0) || results != percent(0);
    facts.push_back({"Labels", has_labels ? fmt::format("{} of the rows have a score, and {} a result", scores, results)
                                          : "no scores and no results"});
    if (has_several_sources())  // Else the dataset's own facts have it.
      for (std::string_view rest = origin.convention; !rest.empty();)
        facts.push_back({"Label convention", std::string(trim(take_until(rest, ';')))});
    if (has_labels && origin.convention.empty()) facts.push_back({"Label convention", "not recorded in this file"});
    if (origin.score_scale != 1)
      facts.push_back({"Label convention", fmt::format("scores were multiplied by {:g}", origin.score_scale)});
    add_agreements(health_.labels[source], facts);
    return facts;
  }

  [[nodiscard]] Html all_figures(std::span<const std::uint32_t> sources, const Html& duplicates, const Census& census,
                                 std::span<const NumberedRows> rows) const {
    return html(R"(<h3>Distributions</h3><div class="grid">{}{}</div>{}{})",
                distribution_figures(health_.sample, origins_, sources), duplicates, motif_figures(census),
                example_boards(rows));
  }

  [[nodiscard]] Html source_section(std::size_t place) const {
    const std::uint32_t source = detailed_[place];
    const SourceRepeats& repeats = health_.repeats.sources[source];
    Html closest;
    if (repeats.closest && repeats.closest->of_own.telling.some > 0)
      closest = html("Of those positions, {} are also in {}.", percent(repeats.closest->of_own.telling.share()),
                     link_to(repeats.closest->other, short_name(origins_[repeats.closest->other].path)));
    std::vector<Fact> facts;
    for (const Finding* finding : findings_of_[source]) facts.push_back({"Findings", finding->claim});
    facts.append_range(source_facts(source));
    const NumberedRows& rows = motif_rows_[place];
    // The anchor is inside, as a browser opens the details to reach it.
    return html(R"(<details class="source"{}><summary><b><bdi>{}</bdi></b>, {}{}</summary><div id="source-{}">{}{})"
                "</div></details>\n",
                findings_of_[source].empty() || place >= 5 ? "" : " open", short_name(origins_[source].path),
                counted(samples_[source].rows, "row"), finding_flag(findings_of_[source].size()), source,
                fact_list(facts),
                all_figures({&source, 1}, duplicates_figure(repeats.within, repeats.elsewhere, closest),
                            take_census(rows.rows, header_.content), {&rows, 1}));
  }

  const Header& header_;
  const std::vector<Origin>& origins_;
  const Health& health_;
  const std::vector<SourceSample>& samples_;
  const Census& census_;
  std::vector<std::vector<const Finding*>> findings_of_;  // By source.
  std::vector<std::uint32_t> ordered_, detailed_;         // All sources, and those that get a section.
  std::vector<NumberedRows> motif_rows_;                  // For each of the latter.
};

}  // namespace

std::string report_page(std::string_view title, const std::vector<Fact>& facts, const Dataset& dataset,
                        const Health& health, const Census& census) {
  const Page page(dataset, health, census);
  // The policy has the browser itself refuse any script or request. The empty icon keeps it from asking for one.
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>{0}: forkscan report</title><style>{1}</style></head>
<body><header><h1><bdi>{0}</bdi></h1><p>A report by forkscan {2} on {3}</p>
<nav><a href="#findings">Findings</a> <a href="#dataset">Dataset</a> {4}<a href="#sampling">Sampling</a></nav></header>
<main>{5}
{6}
{7}
{8}</main></body></html>
)",
              short_name(title), Html{std::string(style_sheet)}, FORKSCAN_VERSION,
              counted(dataset.header().rows, "position"),
              page.has_several_sources() ? html(R"(<a href="#sources">Sources</a> )") : Html(), page.findings(),
              page.whole_dataset(facts), page.sources(), page.sampling())
      .markup;
}

}  // namespace forkscan::report
