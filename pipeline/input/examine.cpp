#include "input/examine.hpp"

#include "input/validator.hpp"

namespace forkscan {
namespace {

// Among bytes of another format, a few records look sound by chance.
void require_mostly_sound(const ParsedRows& parsed, const Origin& origin) {
  const std::uint64_t bad = total(parsed.tally.skipped);
  if (bad > ParsedRows::reported_faults && bad > parsed.rows.size())
    throw Failure(fmt::format("{}: is damaged, or is not {}: most of its first records are bad; at byte {}: {}",
                              origin.path, origin.format, parsed.faults[0].offset, parsed.faults[0].message));
}

// Many programs write "0 1" after every FEN.
bool move_numbers_are_stand_ins(std::span<const Row> rows) {
  return std::ranges::all_of(rows, [](const Row& row) { return row.position.fullmove == 1; }) &&
         std::ranges::any_of(rows, [](const Row& row) { return count(row.position.occupied()) < 32; });
}

void find_what_rows_have(std::span<const Row> rows, Origin& origin) {
  if (rows.empty()) return;
  origin.has_plies &=
      std::ranges::all_of(rows, &Row::has_ply) && (origin.has_games || !move_numbers_are_stand_ins(rows));
  // Writers that do not know the ply leave 0 or 1 in every record.
  origin.has_stored_plies =
      std::ranges::any_of(rows, [](const Row& row) { return row.stored_ply > 1 && row.stored_ply != no_stored_ply; });
  if (!origin.has_games)
    origin.has_moves = std::ranges::any_of(rows, [](const Row& row) { return static_cast<bool>(row.move); });
}

// A format that fixes its sides keeps them against the options, which may be meant for another input, unless the
// rows bear the options out. Returns whether they do.
bool follow_options_against_format(std::span<const Row> rows, Head& head, Source& source) {
  Convention& convention = head.convention;
  const Convention asked = with_options(convention, head.options);
  if (!convention.is_fixed || head.states_scores || asked == convention) return false;
  LabelStatistics statistics;
  statistics.add_scores(rows);
  statistics.add_results(rows);
  if (asked.result_side != convention.result_side && statistics[Mismatch::black_results].sum > 0) {
    source.turns_blacks_results = true;
    convention.result_side = asked.result_side;
  }
  const std::int64_t score_votes =
      statistics[Mismatch::black_scores].sum + (source.turns_blacks_results ? statistics.weak_black_score_votes : 0);
  if (asked.score_side == (convention.score_side == Side::white ? Side::mover : Side::white) && score_votes > 0) {
    source.turns_blacks_scores = convention.mates;
    convention.score_side = asked.score_side;
  }
  return source.turns_blacks_scores || source.turns_blacks_results;
}

void warn_of_unused_options(bool has_scores, bool has_results, Head& head) {
  const Convention &used = head.convention, asked = with_options(used, head.options);
  const auto warn_if = [&](bool is_unused, std::string_view option, std::string_view reason) {
    if (is_unused)
      head.warnings.push_back(fmt::format("{} does not apply to {}{}", option, head.origin.format, reason));
  };
  if (has_scores && !head.states_scores) {
    warn_if(asked.score_side != used.score_side, "--score-side", ", which fixes the side");
    warn_if(used.is_fixed && asked.unit != used.unit, "--score-unit",
            fmt::format("; its unit is taken as {}, and --score-scale converts", used.stored_unit()));
    warn_if(asked.mates != used.mates, "--mate-unit", ", which fixes how mates count");
    warn_if(!head.options.score_position.empty(), "--score-position", ", which has no comments");
  }
  warn_if(has_results && asked.result_side != used.result_side, "--result-side", ", which fixes the side");
  warn_if(has_results && asked.result_values != used.result_values, "--result-values", ", which fixes them");
}

// Programs write results such as -1,0,1 for White or for the mover, so those have no default side.
void require_result_side(const LabelStatistics& statistics, const Head& head) {
  const Convention& convention = head.convention;
  if (convention.result_values == convention_named(convention.name).result_values || !head.options.result_side.empty())
    return;
  const bool is_wrong = shows_mismatch(statistics, Mismatch::black_results);
  const bool is_known = is_wrong || excludes_mismatch(statistics, Mismatch::black_results);
  const bool has_wrong_scores = head.options.score_side.empty() && shows_mismatch(statistics, Mismatch::black_scores);
  const auto get_name = [](Side side, bool is_reversed) {
    return (side == Side::white) != is_reversed ? "white" : "mover";
  };
  throw Failure(fmt::format(
      "{}: cannot tell what its results mean, as programs write {} for White or for the mover; {}{}", head.name,
      result_value_names[std::to_underlying(convention.result_values)],
      is_known ? fmt::format("they fit the games with --result-side {}", get_name(convention.result_side, is_wrong))
               : "say whose they are with --result-side",
      has_wrong_scores ? fmt::format(" --score-side {}", get_name(convention.score_side, true)) : ""));
}

// Sets up the tests of all the source's labels, and applies them to its first rows.
void validate_first_rows(ParsedRows& parsed, const Head& head, bool has_seen_all, Source& source) {
  // forkscan's own tables define their convention too, and may hold the poor labels of any format.
  if ((head.convention.is_fixed && !head.states_scores) || head.convention.name == "forkscan") return;
  LabelStatistics& statistics = parsed.statistics.labels;
  source.label_validator.emplace(head);
  if (!head.states_scores) {
    statistics.add_scores(parsed.rows);
    statistics.add_results(parsed.rows);
  }
  if (head.origin.format != "pgn") require_result_side(statistics, head);
  validate_labels(source, statistics, has_seen_all);
}

ZeroScores classify_zeros(std::span<const Row> rows, const Head& head) {
  if (head.options.keep_placeholder_zeros || head.states_scores) return ZeroScores::none;
  if (head.convention.name == "stockfish") return classify_stockfish_zeros(rows);
  return head.convention.is_fixed || head.convention.name == "forkscan" ? ZeroScores::none : classify_text_zeros(rows);
}

}  // namespace

Head head_for(const Format& format, const std::string& name, std::string_view bytes, const ReadOptions& options) {
  const Convention& convention = convention_named(format.convention);
  return {name,
          bytes,
          options,
          {.path = name,
           .format = std::string(format.name),
           .score_unit = convention.stored_unit(),
           .has_plies = true,
           .has_moves = format.has(Format::moves),
           .has_games = format.has(Format::games)},
          {},
          convention};
}

void examine(Head& head, bool is_whole, Source& source) {
  // A reader that has tested its scores has parsed the head once already.
  const std::size_t size = std::min(head.states_scores ? sampled_size / 8 : sampled_size, head.bytes.size() / 2);
  const Slice sample =
      source.reader->sample(source, head.bytes, is_whole && head.bytes.size() < head_size ? npos : size, is_whole);
  examine(head, sample, is_whole && sample.bytes.size() == head.bytes.size(), source);
}

void examine(Head& head, const Slice& sample, bool has_seen_all, Source& source) {
  Origin& origin = head.origin;
  source.origins = {origin};
  source.score_scales = {1};
  ParsedRows parsed;
  source.reader->parse(sample, parsed);
  std::vector<Row>& rows = parsed.rows;
  if (!source.has_text()) require_mostly_sound(parsed, origin);
  find_what_rows_have(rows, origin);

  if (follow_options_against_format(rows, head, source)) rows = parse_slice(source, sample).rows;
  validate_first_rows(parsed, head, has_seen_all, source);
  source.placeholders = classify_zeros(rows, head);
  const bool has_scores = source.placeholders != ZeroScores::all &&
                          std::ranges::any_of(rows, [](const Row& row) { return row.score != no_score; }),
             has_results = std::ranges::any_of(rows, [](const Row& row) { return row.result != no_result; });
  warn_of_unused_options(has_scores, has_results, head);

  if (has_scores && !head.states_scores) origin.convention = scores_in_words(head.convention);
  if (has_results) origin.convention += (origin.convention.empty() ? "" : "; ") + results_in_words(head.convention);
  if (!head.scales_scores)
    source.score_scales[0] = origin.score_scale = head.options.find_scale(origin.score_unit).value_or(1);
  source.stored_scales = {head.stored_scale};
  if (!has_scores && !origin.declares_scores() && (has_seen_all || origin.score_unit == "centipawns"))
    origin.score_unit = "none";
  source.origins = {origin};
  source.may_have_stale_rights = source.has_text() && !origin.has_games && head.bytes.contains(" KQkq ");
  source.warnings = std::move(head.warnings);
}

}  // namespace forkscan
