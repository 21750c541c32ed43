#include "report/distributions.hpp"

#include <cmath>

#include "report/bar_chart.hpp"
#include "report/finding.hpp"

namespace forkscan::report {
namespace {

// How many rows have each value from `lowest` to `highest`.
class Histogram {
 public:
  Histogram(int lowest, int highest) : lowest_(lowest), highest_(highest), rows_(highest - lowest + 1) {}

  void add(int value, double rows) {
    rows_[std::clamp(value, lowest_, highest_) - lowest_] += rows;
    total_ += rows;
  }
  [[nodiscard]] double total() const { return total_; }
  // Both limits are inclusive.
  [[nodiscard]] double rows_within(int from, int to) const {
    double sum = 0;
    for (int value = std::max(from, lowest_); value <= std::min(to, highest_); ++value) sum += rows_[value - lowest_];
    return sum;
  }
  [[nodiscard]] double share_within(int from, int to) const {
    const double share = rows_within(from, to) / total_;
    return share > 1 - 1e-9 ? 1 : share;  // The two sums round differently.
  }
  [[nodiscard]] int quantile(double share) const {
    int value = lowest_;
    for (double sum = rows_[0]; sum < share * total_ && value < highest_;) sum += rows_[++value - lowest_];
    return value;
  }

 private:
  int lowest_, highest_;
  std::vector<double> rows_;
  double total_ = 0;
};

constexpr int beyond = 1 << 15;  // More than any score.

struct Distributions {
  Histogram scores{-beyond, beyond}, results{-1, 1}, whites_results{-1, 1}, plies{0, beyond}, pieces{2, 32};
  Histogram plain_sizes{0, highest_plain_score};                      // Of the scores that are no mates.
  std::array<Histogram, 3> scores_by_result{scores, scores, scores};  // Lost, drawn and won.
  std::set<std::string> units;
  bool has_black_movers = false;

  void add(const SourceSample& source, const Origin& origin) {
    const double rows = source.weight(), scored_before = scores.total();
    for (const SampledRow& row : source.taken) {
      pieces.add(row.pieces, rows);
      has_black_movers |= row.turn == Color::black;
      if (origin.has_plies) plies.add(static_cast<int>(row.ply), rows);
      if (row.has_result()) {
        results.add(row.result, rows);
        whites_results.add(for_side(row.turn, row.result), rows);
      }
      if (!row.has_score()) continue;
      scores.add(row.score, rows);
      if (std::abs(row.score) <= highest_plain_score) plain_sizes.add(std::abs(row.score), rows);
      if (row.has_result()) scores_by_result[row.result + 1].add(row.score, rows);
    }
    if (scores.total() == scored_before) return;
    const std::string unit = origin.score_unit == "stockfish" ? "Stockfish's unit" : origin.score_unit;
    units.insert(origin.score_scale == 1 ? unit : fmt::format("{} x {:g}", unit, origin.score_scale));
  }

  [[nodiscard]] std::string score_label() const {
    return fmt::format("mover's score ({})", units.size() == 1 ? *units.begin() : "mixed units");
  }
};

// The values that one bar stands for.
struct Bin {
  int from, to;
  std::string tick, words;
};

// Round 0, and wide enough for four scores of five. The outermost hold all beyond.
std::vector<Bin> score_bins(const Distributions& all) {
  constexpr int each_side = 12;
  const int step = round_step(all.plain_sizes.quantile(0.8) / double{each_side});
  std::vector<Bin> bins;
  for (int place = -each_side; place <= each_side; ++place) {
    const int middle = place * step, from = middle - step / 2, to = from + step - 1;
    const std::string tick = place % 5 == 0 ? std::to_string(middle) : "";
    if (place == -each_side) bins.push_back({-beyond, to, tick, fmt::format("up to {}", to)});
    else if (place == each_side) bins.push_back({from, beyond, tick, fmt::format("{} and more", from)});
    else bins.push_back({from, to, tick, fmt::format("{} to {}", from, to)});
  }
  return bins;
}

Html figure(std::string_view title, const BarChart& chart, const Html& caption) {
  return html("<figure><h4>{}</h4>{}<figcaption>{}</figcaption></figure>\n", title, draw(chart), caption);
}

Html no_figure(std::string_view title, std::string_view why) {
  return html(R"(<figure><h4>{}</h4><p class="absent">{}</p></figure>)", title, why);
}

BarChart chart_of(const Histogram& histogram, const std::vector<Bin>& bins, const std::string& label) {
  BarChart chart{label, "share of rows", {}};
  for (const auto& [from, to, tick, words] : bins) {
    const double share = histogram.share_within(from, to);
    const bool is_open = from == -beyond || to == beyond;
    chart.bars.push_back({{{share, is_open ? "rest" : "bar"}}, tick, fmt::format("{}: {}", words, percent(share))});
  }
  return chart;
}

Html score_figure(const Distributions& all) {
  const Histogram& scores = all.scores;
  if (scores.total() == 0) return no_figure("Score", "There are no scores.");
  const double mates =
      scores.share_within(-beyond, -highest_plain_score - 1) + scores.share_within(highest_plain_score + 1, beyond);
  return figure("Score", chart_of(scores, score_bins(all), all.score_label()),
                html("Median {}. Exactly 0: {}. Mates: {}. The pale bars hold all that lies beyond.",
                     scores.quantile(0.5), percent(scores.share_within(0, 0)), percent(mates)));
}

constexpr std::array<std::string_view, 3> result_words{"loss", "draw", "win"};

Html result_figure(const Distributions& all) {
  if (all.results.total() == 0) return no_figure("Result", "There are no results.");
  BarChart chart{"mover's result", "share of rows", {}};
  for (int result = -1; const std::string_view word : result_words) {
    const double share = all.results.share_within(result, result);
    const std::string words = fmt::format("{} {}", word, percent(share));
    chart.bars.push_back({{{share, word}}, words, words});
    ++result;
  }
  const Histogram& whites = all.whites_results;
  return figure("Result", chart,
                all.has_black_movers ? html("White wins in {} of the rows, and Black in {}.",
                                            percent(whites.share_within(1, 1)), percent(whites.share_within(-1, -1)))
                                     : html("White is to move in every row, as in formats that keep no colours."));
}

Html score_and_result_figure(const Distributions& all) {
  constexpr std::string_view title = "Score against result";
  if (std::ranges::all_of(all.scores_by_result, [](const Histogram& scores) { return scores.total() == 0; }))
    return no_figure(title, "No row has both a score and a result.");
  BarChart chart{all.score_label(), "mover's results", {}};
  for (const Bin& bin : score_bins(all)) {
    const auto rows = [&](int result) { return all.scores_by_result[result + 1].rows_within(bin.from, bin.to); };
    const double won = rows(1), drawn = rows(0), lost = rows(-1), total = won + drawn + lost;
    if (total == 0) chart.bars.push_back({{}, bin.tick, bin.words + ": no rows"});
    else
      chart.bars.push_back({{{won / total, "win"}, {drawn / total, "draw"}, {lost / total, "loss"}},
                            bin.tick,
                            fmt::format("{}: {} won, {} drawn and {} lost, of {:.0f} rows", bin.words,
                                        percent(won / total), percent(drawn / total), percent(lost / total), total)});
  }
  return figure(title, chart,
                html(R"(<i class="win"></i>win <i class="draw"></i>draw <i class="loss"></i>loss. )"
                     "With sound labels, wins rise from left to right."));
}

Html ply_figure(const Distributions& all) {
  const Histogram& plies = all.plies;
  if (plies.total() == 0) return no_figure("Ply", "There are no move numbers.");
  constexpr int most_bars = 30;
  const int last = std::max(plies.quantile(0.99), 9), step = round_step((last + 1.0) / most_bars);
  const int ticks = round_step(last / 5.0 / step) * step;
  std::vector<Bin> bins;
  int from = 0;
  for (; from <= last; from += step)
    bins.push_back({from, from + step - 1, from % ticks == 0 ? std::to_string(from) : "",
                    fmt::format("{} to {}", from, from + step - 1)});
  bins.push_back({from, beyond, "", fmt::format("{} and more", from)});
  return figure("Ply", chart_of(plies, bins, "ply"),
                html("Median {}. Nine rows of ten lie from {} to {}.", plies.quantile(0.5), plies.quantile(0.05),
                     plies.quantile(0.95)));
}

Html pieces_figure(const Distributions& all) {
  std::vector<Bin> bins;
  for (int pieces = 2; pieces <= 32; ++pieces)
    bins.push_back({pieces, pieces, pieces % 4 == 0 ? std::to_string(pieces) : "", fmt::format("{} pieces", pieces)});
  return figure(
      "Piece count", chart_of(all.pieces, bins, "pieces on the board, with the kings"),
      html("Median {}. Seven or fewer: {}.", all.pieces.quantile(0.5), percent(all.pieces.share_within(2, 7))));
}

}  // namespace

Html distribution_figures(const Sample& sample, const std::vector<Origin>& origins,
                          std::span<const std::uint32_t> sources) {
  Distributions all;
  for (const std::uint32_t source : sources) all.add(sample.sources[source], origins[source]);
  if (all.pieces.total() == 0) return no_figure("Distributions", "The sample has none of these rows.");
  return html("{}{}{}{}{}", score_figure(all), result_figure(all), score_and_result_figure(all), ply_figure(all),
              pieces_figure(all));
}

}  // namespace forkscan::report
