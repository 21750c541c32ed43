// Statistics in which a game counts once. Its rows share one result and much of their scores, so they are no separate
// witnesses.
#pragma once

#include <cmath>

#include "report/sample.hpp"

namespace forkscan::report {

// A pawn in a source's stored scores.
double pawn_of(const Origin& origin);

// The mean of the games' shares of something.
struct Share {
  // Fewer games prove nothing.
  static constexpr std::size_t fewest_games = 20;

  std::size_t games = 0;
  double mean = 0;
  double margin = 1;  // Four standard errors, as thousands of sources may each be tested.

  [[nodiscard]] bool is_known() const { return games >= fewest_games; }
  [[nodiscard]] bool is_surely_below(double limit) const { return is_known() && mean + margin < limit; }
  [[nodiscard]] bool is_surely_above(double limit) const { return is_known() && mean - margin > limit; }
};

// Sampled rows, each position once, by game. Where the games are unknown or short, a run of neighbouring rows stands
// for one.
class Games {
 public:
  void add(const SourceSample& source, const Origin& origin);

  [[nodiscard]] std::size_t size() const { return games_.size(); }
  [[nodiscard]] const std::vector<SampledRow>& rows() const { return rows_; }

  // `test` gets a row and a pawn's worth in its score. It gives yes, no, or nothing if the row does not count.
  template <class Test>
  [[nodiscard]] Share share(Test test) const {
    Share share;
    double sum = 0, squares = 0;
    for (std::size_t at = 0; const Game& game : games_) {
      int asked = 0, agreed = 0;
      for (; at < game.end; ++at) {
        const std::optional<bool> answer = test(rows_[at], game.pawn);
        asked += answer ? 1 : 0;
        agreed += answer.value_or(false) ? 1 : 0;
      }
      if (asked == 0) continue;
      const double vote = static_cast<double>(agreed) / asked;
      ++share.games;
      sum += vote;
      squares += vote * vote;
    }
    if (share.games == 0) return share;
    const auto games = static_cast<double>(share.games);
    share.mean = sum / games;
    // The half is the spread of two games that contradict each other. Without it, a few that agree would seem certain.
    share.margin = 4 * std::sqrt(squares - sum * share.mean + 0.5) / games;
    return share;
  }

 private:
  struct Game {
    std::size_t end;  // Among the rows.
    double pawn;
  };

  std::vector<SampledRow> rows_;
  std::vector<Game> games_;
};

}  // namespace forkscan::report
