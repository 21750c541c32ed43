#include "formats/pgn/comment_scores.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <ranges>
#include <utility>

#include "formats/labels/validation.hpp"
#include "formats/pgn/game_scores.hpp"
#include "formats/pgn/signatures.hpp"

namespace forkscan::pgn {
namespace {

using Annotations = std::span<const ScoreAnnotation>;

// These two do not show their unit.
bool has_open_unit(ScoreSyntax syntax) { return syntax == ScoreSyntax::eval_whole || syntax == ScoreSyntax::bare; }

struct ScoreCounts {
  std::size_t total = 0, zeros = 0, nonzero = 0, at_least_ten = 0, fractions = 0;

  void add_scores(Annotations annotations, ScoreSyntax syntax) {
    for (const ScoreAnnotation& annotation : annotations) {
      if (annotation.syntax != syntax) continue;
      ++total;
      zeros += annotation.evaluation.size == 0 ? 1 : 0;
      const double size = annotation.evaluation.kind == Evaluation::Kind::points ? annotation.evaluation.size : 0;
      nonzero += size > 0 ? 1 : 0;
      at_least_ten += size >= 10 ? 1 : 0;
      fractions += size != std::floor(size) ? 1 : 0;
    }
  }
  [[nodiscard]] bool are_all_zero() const { return total >= 20 && zeros == total; }
  [[nodiscard]] bool are_centipawns() const { return fractions == 0 && 2 * at_least_ten >= nonzero; }
};

// One possible convention of a syntax, and how the source's first games fit it.
struct Candidate {
  Convention convention;
  int game_votes = 0;  // The games that confirm its side, less those that contradict it.
  MateParity mates;
};

struct SyntaxState {
  std::vector<Candidate> candidates;  // Empty if the syntax is not read.
  bool is_ambiguous = false;          // The first candidate is not preferred.
  ScoreCounts counts;                 // In the first games.
  // The candidate for all games. Without one, each game must confirm a candidate by itself.
  std::optional<Convention> selected;

  // Returns the preferred candidate unless the first games contradict it, or else the only one that they confirm.
  [[nodiscard]] const Candidate* find_best_candidate() const {
    if (!is_ambiguous && candidates[0].game_votes >= 0) return candidates.data();
    const auto is_confirmed = [](const Candidate& candidate) { return candidate.game_votes > 0; };
    if (std::ranges::count_if(candidates, is_confirmed) != 1) return nullptr;
    return &*std::ranges::find_if(candidates, is_confirmed);
  }
};

// Returns 1 if the game confirms the side of `convention`, -1 if it contradicts it, and otherwise 0.
int get_game_vote(Annotations annotations, ScoreSyntax syntax, const Convention& convention,
                  std::span<const Row> game) {
  std::vector<Row> rows(game.begin(), game.end());
  Tally unused;
  assign_scores(annotations, syntax, {convention}, rows, unused);
  LabelStatistics statistics;
  statistics.add_scores(rows);
  if (shows_mismatch(statistics, Mismatch::black_scores)) return -1;
  return excludes_mismatch(statistics, Mismatch::black_scores) ? 1 : 0;
}

class CommentScores {
 public:
  explicit CommentScores(const Head& head)
      : scale_(head.options.find_scale("centipawns")), keeps_placeholders_(head.options.keep_placeholder_zeros) {
    const ReadOptions& options = head.options;
    if (!options.score_unit.empty()) stated_unit_ = options.score_unit == "pawns" ? Unit::pawns : Unit::centipawns;
    for (auto&& [index, state] : std::views::enumerate(states_)) add_candidates(ScoreSyntax(index), head, state);
  }

  void sample_game(Annotations annotations, std::span<const Row> game) {
    for (auto&& [index, state] : std::views::enumerate(states_)) {
      const auto syntax = ScoreSyntax(index);
      if (!std::ranges::contains(annotations, syntax, &ScoreAnnotation::syntax)) continue;
      state.counts.add_scores(annotations, syntax);
      for (Candidate& candidate : state.candidates) {
        if (const std::optional<Convention> convention = resolve_unit(candidate.convention, annotations, syntax))
          candidate.game_votes += get_game_vote(annotations, syntax, *convention, game);
        if (candidate.convention.score_side != Side::player) continue;
        for (const ScoreAnnotation& annotation : annotations)
          if (annotation.syntax == syntax && annotation.evaluation.kind == Evaluation::Kind::mate)
            candidate.mates.add_mate(static_cast<int>(std::min(annotation.evaluation.size, 1e6)),
                                     !annotation.evaluation.negative);
      }
    }
  }

  void select_conventions(Head& head) {
    std::vector<std::string> descriptions;
    for (auto&& [index, state] : std::views::enumerate(states_)) {
      if (state.candidates.empty()) continue;
      const Candidate* const chosen = state.find_best_candidate();
      if (chosen == nullptr) continue;
      Convention& convention = state.selected.emplace(chosen->convention);
      if (head.options.mate_unit.empty() && chosen->mates.indicates_moves()) convention.mates = MateUnit::moves;
      if (head.options.mate_unit.empty() && chosen->mates.indicates_plies()) convention.mates = MateUnit::plies;
      if (chosen != state.candidates.data() && !state.is_ambiguous)
        head.warnings.push_back(
            fmt::format("--score-side does not apply to its scores like {}, which the games show to be {}",
                        convention.name, describe_side(convention.score_side)));
      if (const auto described = resolve_unit(convention, {}, ScoreSyntax(index));
          described && state.counts.total > 0 && (keeps_placeholders_ || !state.counts.are_all_zero()))
        descriptions.push_back(scores_in_words(*described));
    }
    head.origin.convention = fmt::to_string(fmt::join(descriptions, "; "));
    head.origin.score_unit = "centipawns";
    head.origin.score_scale = scale_.value_or(1);
    head.states_scores = head.scales_scores = true;
  }

  void operator()(Annotations annotations, std::span<Row> game, ParsedRows& out) const {
    unsigned syntax_bits = 0;
    for (const ScoreAnnotation& annotation : annotations) syntax_bits |= 1U << std::to_underlying(annotation.syntax);
    if (syntax_bits >> known_syntax_count != 0) {
      std::vector<ScoreAnnotation> resolved(annotations.begin(), annotations.end());
      if (resolve_mate_syntaxes(resolved)) return (*this)(resolved, game, out);
    }
    // Where two syntaxes score one row, the later in ScoreSyntax wins.
    bool is_first = true;
    for (const auto& [index, state] : std::views::enumerate(states_)) {
      if ((syntax_bits >> index & 1) == 0 || state.candidates.empty()) continue;
      syntax_bits ^= 1U << index;
      if (std::exchange(is_first, false)) apply_syntax(annotations, ScoreSyntax(index), game, out);
      else merge_syntax(annotations, ScoreSyntax(index), game, out);
    }
    if (syntax_bits == 0) return;
    for (const ScoreAnnotation& annotation : annotations)
      if ((syntax_bits >> std::to_underlying(annotation.syntax) & 1) != 0) note_unread(annotation, game, out);
  }

 private:
  static void add_candidates(ScoreSyntax syntax, const Head& head, SyntaxState& state) {
    const ReadOptions& options = head.options;
    if (syntax == ScoreSyntax::bare && (options.score_side.empty() || options.score_position.empty())) return;
    const auto apply_options = [&](const Convention& known) {
      // These are lists by position, which one program each writes.
      if (syntax == ScoreSyntax::eval_list || syntax == ScoreSyntax::analysis) return known;
      Convention convention = with_options(known, options);
      convention.unit = known.unit;
      return convention;
    };
    std::vector<Convention> known = get_candidate_conventions(syntax, head.bytes);
    const auto conflicts = [&](const Convention& convention) {
      const Convention changed = apply_options(convention);
      return changed.score_side != convention.score_side || changed.position != convention.position;
    };
    if (!std::ranges::all_of(known, conflicts)) std::erase_if(known, conflicts);
    else known.resize(1);
    state.is_ambiguous = known.size() > 1;
    for (const Convention& convention : known) state.candidates.push_back({apply_options(convention)});
    // --score-side may be meant for another input of the same run.
    if (syntax != ScoreSyntax::bare && state.candidates[0].convention.score_side != known[0].score_side)
      state.candidates.push_back({known[0]});
  }

  [[nodiscard]] const SyntaxState& get_state(ScoreSyntax syntax) const { return states_[std::to_underlying(syntax)]; }

  // A mate in a game without other scores takes the syntax of the source's scores. Returns whether there was one.
  bool resolve_mate_syntaxes(std::span<ScoreAnnotation> annotations) const {
    using enum ScoreSyntax;
    const auto choose = [&](ScoreSyntax pawns, ScoreSyntax integers) {
      return get_state(integers).counts.total > 0 && get_state(pawns).counts.total == 0 ? integers : pawns;
    };
    bool has_changed = false;
    for (ScoreAnnotation& annotation : annotations) {
      if (annotation.syntax != eval_mate && annotation.syntax != report_mate) continue;
      annotation.syntax =
          annotation.syntax == eval_mate ? choose(eval_pawns, eval_depth) : choose(report_pawns, report_whole);
      has_changed = true;
    }
    return has_changed;
  }

  // Returns `convention` with the unit of one game's scores, or std::nullopt for small integers, which fit both units.
  [[nodiscard]] std::optional<Convention> resolve_unit(Convention convention, Annotations annotations,
                                                       ScoreSyntax syntax) const {
    if (!has_open_unit(syntax)) return convention;
    ScoreCounts in_game, in_source = get_state(syntax).counts;
    in_game.add_scores(annotations, syntax);
    in_source.add_scores(annotations, syntax);
    const bool has_fractions = in_source.fractions > 0 || (syntax == ScoreSyntax::eval_whole &&
                                                           get_state(ScoreSyntax::eval_pawns).counts.total > 0);
    if (stated_unit_) convention.unit = *stated_unit_;
    else if (in_game.at_least_ten >= 3 && in_game.are_centipawns()) convention.unit = Unit::centipawns;
    else if (has_fractions || in_source.are_centipawns())
      convention.unit = has_fractions ? Unit::pawns : Unit::centipawns;
    else return std::nullopt;
    return convention;
  }

  // Returns the convention of one game, or std::nullopt if that is unknown.
  [[nodiscard]] std::optional<Convention> find_convention(Annotations annotations, ScoreSyntax syntax,
                                                          std::span<const Row> game) const {
    const SyntaxState& state = get_state(syntax);
    if (state.selected) return resolve_unit(*state.selected, annotations, syntax);
    std::vector<Convention> plausible;
    int vote = 0;
    for (const Candidate& candidate : state.candidates) {
      const std::optional<Convention> convention = resolve_unit(candidate.convention, annotations, syntax);
      if (!convention) return std::nullopt;
      const int game_vote = get_game_vote(annotations, syntax, *convention, game);
      // A contradicted convention is still applied, so that the game adds to the votes for a refusal.
      if (!state.is_ambiguous) return game_vote != 0 ? convention : std::nullopt;
      if (game_vote < 0) continue;
      plausible.push_back(*convention);
      vote = game_vote;
    }
    return plausible.size() == 1 && vote > 0 ? std::optional(plausible[0]) : std::nullopt;
  }

  void apply_syntax(Annotations annotations, ScoreSyntax syntax, std::span<Row> game, ParsedRows& out) const {
    const std::optional<Convention> convention = find_convention(annotations, syntax, game);
    if (!convention) {
      const ScoreAnnotation& first = *std::ranges::find(annotations, syntax, &ScoreAnnotation::syntax);
      return out.note(has_open_unit(syntax) && get_state(syntax).selected
                          ? "game whose scores may be pawns or centipawns, stored without them; see --score-unit"
                          : "game that does not show whose view its scores take, stored without them; see --score-side",
                      first.text, first.place);
    }
    const SyntaxState& state = get_state(syntax);
    assign_scores(annotations, syntax,
                  {*convention, scale_.value_or(1), keeps_placeholders_, state.counts.are_all_zero()}, game, out.tally);
    if (!state.selected || state.counts.total == 0)
      ++out.tally
            .notes["game with scores unlike those of the first games; assumed that " + scores_in_words(*convention)];
    LabelStatistics statistics;
    statistics.add_scores(game, 0);
    // A fortress also has many small scores, but it is not a whole game. After scaling, no size is evidence.
    const auto is_large = [](const Row& row) {
      return std::abs(row.score) > 50 && std::abs(row.score) <= highest_plain_score;
    };
    if (scale_ || stated_unit_ || std::ranges::any_of(game, is_large)) statistics[Mismatch::small_scores] = {};
    if (scale_) statistics[Mismatch::large_scores] = {};
    if (add_game_statistics(statistics, *convention, out.statistics.labels)) return;
    for (Row& row : game) row.score = no_score;
    ++out.tally.notes["game whose scores contradict each other or the material, stored without them"];
  }

  void merge_syntax(Annotations annotations, ScoreSyntax syntax, std::span<Row> game, ParsedRows& out) const {
    std::vector<Row> rows(game.begin(), game.end());
    for (Row& row : rows) row.score = no_score;
    apply_syntax(annotations, syntax, rows, out);
    for (auto&& [row, scored] : std::views::zip(game, rows)) {
      if (scored.score != no_score) row.score = scored.score;
      row.is_placeholder = scored.is_placeholder && row.score == no_score;
    }
  }

  // Beside a score that is read, prose often repeats it.
  static void note_unread(const ScoreAnnotation& annotation, std::span<const Row> game, ParsedRows& out) {
    const bool is_command = annotation.text.starts_with("[%");
    if (!is_command && annotation.plies < game.size() && game[annotation.plies].score != no_score) return;
    out.note(annotation.syntax == ScoreSyntax::bare
                 ? "bare number in a comment, which is read only with both --score-side and --score-position"
                 : unread_label_note,
             annotation.text, annotation.place);
  }

  std::optional<double> scale_;
  bool keeps_placeholders_;
  std::optional<Unit> stated_unit_;
  std::array<SyntaxState, known_syntax_count> states_;
};

}  // namespace

ScoreApplier make_score_applier(Head& head, const std::function<void(const ScoreApplier&)>& read_games) {
  CommentScores scores(head);
  std::size_t depth_count = 0;
  std::vector<std::string> decimal_commas;
  read_games([&](Annotations annotations, std::span<Row> game, ParsedRows& /*out*/) {
    scores.sample_game(annotations, game);
    for (const ScoreAnnotation& annotation : annotations) {
      depth_count += annotation.syntax == ScoreSyntax::eval_depth ? 1 : 0;
      if (annotation.doubt == ScoreAnnotation::Doubt::decimal_comma) decimal_commas.emplace_back(annotation.text);
    }
  });
  // Of scores with a decimal comma, a tenth or more show it. A stray one is only noted.
  if (30 * decimal_commas.size() > depth_count)
    throw Failure(
        fmt::format("{}: {} has a decimal comma, so scores like [%eval 1,25] cannot be told from a score and a depth; "
                    "write them with a point",
                    head.name, excerpt(decimal_commas[0])));
  scores.select_conventions(head);
  return scores;
}

}  // namespace forkscan::pgn
