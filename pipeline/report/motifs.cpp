#include "report/motifs.hpp"

#include <tbb/parallel_for_each.h>

#include <map>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "explain/pictures.hpp"
#include "select/tactic_test.hpp"

namespace forkscan::report {
namespace {

Html share_cell(const Census& census, std::uint64_t positions) {
  const double share = 100 * census.share_of(positions);
  return html(R"(<td class="meter" style="--share:{0:.0f}%">{0:.{1}f}%</td>)", share, share < 1 ? 2 : 1);
}

Html moves_table(const Census& census) {
  Html table = html(R"(<figure><h4>One move away, either side</h4><table><tr><td><th>any<th>safe<th>winning{})",
                    census.proofs ? html("<th>proven") : Html());
  for (std::size_t flag = 0; flag < flag_names.size(); ++flag) {
    if (is_grade(flag_names[flag])) continue;
    std::string name(flag_names[flag]);
    for (char& letter : name) letter = letter == '_' ? ' ' : static_cast<char>(letter | ' ');
    table += html(R"(<tr><th scope="row">{}</th>)", name);
    for (const std::uint64_t positions : std::span(census.moves[flag]).first(census.proofs ? 4 : 3))
      table += share_cell(census, positions);
  }
  return html("{}</table></figure>\n", table);
}

Html standing_table(const Census& census) {
  Html table = html(R"(<figure><h4>On the board, either side</h4><table><tr><td><th>positions)");
  for (const PlaneName& plane : plane_names)
    if (is_motif(plane))
      table += html(R"(<tr><th scope="row" title="{}">{}</th>{})", plane.meaning, plane.name,
                    share_cell(census, census.standing[std::to_underlying(plane.first)]));
  return html("{}</table></figure>\n", table);
}

Html example_board(const Row& row, std::uint64_t row_number) {
  const Position& position = row.position;
  Html facts = html("Row {}: {} to move", row_number, color_names[std::to_underlying(position.turn)]);
  if (row.score != no_score) facts += html(", score {}", row.score);
  if (row.result != no_result) facts += html(", {}", std::array{"lost", "drawn", "won"}[row.result + 1]);
  if (row.move) facts += html(", move {}", to_san(position, row.move));
  return html("<figure>{}<figcaption>{}.<br><code>{}</code></figcaption></figure>\n",
              Html{board_svg(examine_position(position))}, facts, to_fen(position));
}

// The places of the rows whose mover has a winning fork.
std::vector<std::size_t> rows_with_forks(const std::vector<Row>& rows) {
  const TacticTest has_fork("mover:fork+winning");
  Request request;
  has_fork.widen(request);
  const Results& results = evaluate_for_tests(rows, request, {{&has_fork, 1}});
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < rows.size(); ++at)
    if (has_fork.holds(results, at, rows[at])) places.push_back(at);
  return places;
}

}  // namespace

std::vector<NumberedRows> read_motif_rows(const Dataset& dataset, const Sample& sample,
                                          std::span<const std::uint32_t> sources) {
  std::vector<NumberedRows> all(sources.size());
  std::map<std::size_t, std::vector<std::pair<std::uint64_t, Row*>>> wanted;  // By stretch: a row in it, and its place.
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const std::vector<SampledRow>& taken = sample.sources[sources[at]].taken;
    all[at].rows.resize(std::min(taken.size(), most_motif_rows));
    for (Row& row : all[at].rows) {
      const std::uint64_t number = taken[all[at].numbers.size() * taken.size() / all[at].rows.size()].number;
      all[at].numbers.push_back(number);
      const auto first = std::ranges::upper_bound(sample.first_rows, number) - 1;
      wanted[first - sample.first_rows.begin()].emplace_back(number - *first, &row);
    }
  }
  tbb::parallel_for_each(wanted, [&](const auto& of_stretch) {
    const auto [file, begin, end] = dataset.stretch(of_stretch.first);
    const Block block = file->read(begin, end);
    for (const auto& [at, row] : of_stretch.second) {
      try {
        *row = Schema::row_of(block, at);
      } catch (const BadRecord& bad) {
        throw Failure(fmt::format("{}: row {} is damaged: {}", file->name(), begin + at, bad.what()));
      }
    }
  });
  return all;
}

Html motif_figures(const Census& census) {
  Html maps;
  for (const Piece piece : all_pieces) {
    const auto& by_square = census.fork_squares[std::to_underlying(piece)];
    maps += html("<figure>{}<figcaption>{}</figcaption></figure>", Html{heat_map_svg(by_square)},
                 heat_map_caption(piece, by_square));
  }
  return html(R"(<h3>Motifs</h3><p class="note">The shares of {} that have each.</p><div class="grid pair">{}{}</div>)"
              R"(<h3>Where winning forks land</h3><p class="note">Black's are flipped to White's side. )"
              R"(Each board is darkest at its own peak.</p><div class="maps">{}</div>)",
              counted(census.positions, "position"), moves_table(census), standing_table(census), maps);
}

Html example_boards(std::span<const NumberedRows> sources) {
  constexpr std::size_t most_boards = 3;
  std::vector<std::pair<const NumberedRows*, std::size_t>> choices;
  for (const NumberedRows& source : sources.first(std::min(sources.size(), most_boards)))
    for (const std::size_t at : rows_with_forks(source.rows)) choices.emplace_back(&source, at);
  if (choices.empty() && !sources.empty())
    for (std::size_t at = 0; at < sources[0].rows.size(); ++at) choices.emplace_back(sources.data(), at);

  Html boards;
  const std::size_t shown = std::min(choices.size(), most_boards);
  for (std::size_t board = 0; board < shown; ++board) {
    const auto [source, at] = choices[(2 * board + 1) * choices.size() / (2 * shown)];
    boards += example_board(source->rows[at], source->numbers[at]);
  }
  return html(R"(<h3>Example boards</h3><p class="note">The labels are the mover's. )"
              R"(<code>forkscan explain DATASET --row N</code> says more.</p><div class="grid">{}</div>)",
              boards);
}

}  // namespace forkscan::report
