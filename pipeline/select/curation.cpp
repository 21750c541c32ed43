#include "select/curation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/cpu.hpp"
#include "base/errors.hpp"

namespace forkscan {
namespace {

[[noreturn]] void refuse_plies(const Curation& curation, const Origin& origin) {
  const bool has_limits = curation.min_ply || curation.max_ply;
  throw UsageError(
      fmt::format("{}: {} need true move numbers, and some or all of its positions have none; leave this file out",
                  origin.path, has_limits ? "--min-ply and --max-ply" : "--soft-ply-skipping and --result-skipping"));
}

// A random number from 0 to 1 for each row and salt. It is drawn for nearly every row, so it stirs only once.
float lot_of(const Row& row, std::uint64_t salt) {
  const std::uint64_t key = row.offset * 0x9E3779B97F4A7C15 + row.file * 0xC2B2AE3D27D4EB4F +
                            row.position.occupied() * 0x165667B19E3779F9 + ply_of(row.position);
  return as_fraction(stir(key ^ salt));
}

// in_check(), by the readers' faster tables.
bool is_checked(const Board& board) {
  return is_attacked(board, king_of(board, board.turn), board.turn, board[!board.turn], board.occupied());
}

std::uint64_t game_key(const Row& row) { return stir(stir(row.file + 1) ^ row.offset); }

}  // namespace

Options curation_options(Curation& curation) {
  using namespace option;
  // Some options count only beside another.
  const auto recorded_if = [](const auto& target, auto counts) {
    return [&target, counts] { return counts() ? Json(target) : Json(); };
  };
  const auto shares = [&] { return curation.share < 1; };
  const auto splits = [&] { return !curation.split.empty(); };
  const auto skips = [&] { return with_presets(curation).skipping.draws(); };
  Option without = repeated("--without", "FILTER", curation.without,
                            "Leave out one of the preset's filters, such as result-skipping");
  without.choices = {preset_filters.begin(), preset_filters.end()};
  Options options{
      ranged("--min-ply", curation.min_ply, 0U, 1U << 17, "Drop positions before ply N; the start position has ply 0"),
      ranged("--max-ply", curation.max_ply, 0U, 1U << 17, "Drop positions after ply N"),
      ranged("--max-score", curation.max_score, 0U, 32767U, "Drop positions with a score beyond +-N"),
      toggle("--need-score", curation.need_score, "Drop positions without a score"),
      toggle("--drop-placeholder-zeros", curation.drop_placeholder_zeros,
             "Drop positions whose 0 is a placeholder, or is one by nnue-pytorch's rule"),
      toggle("--drop-checks", curation.drop_checks, "Drop positions in check"),
      toggle("--drop-captures", curation.drop_captures, "Drop positions whose move captures or promotes"),
      toggle("--quiet-positions", curation.quiet_positions,
             "Short for --drop-checks --drop-captures --drop-tactic mover:winning"),
      repeated("--keep-tactic", "TEST", curation.keep_tactics,
               "Keep only positions that pass one of these tests. A TEST is\n"
               "mover:, opponent: or either:, and then terms joined by +, as in\n"
               "mover:winning+proven, either:royal, opponent:pinned+knight or\nmover:knight+payoff3+!played"),
      repeated("--drop-tactic", "TEST", curation.drop_tactics, "Drop positions that pass any of these tests"),
      ranged("--share", curation.share, 0.0, 1.0, "Keep a random share of the positions, from 0 to 1")
          .recording(recorded_if(curation.share, shares)),
      toggle("--drop-duplicates", curation.drop_duplicates, "Keep only the first occurrence of each position"),
      ranged<std::size_t>("--duplicates-memory", curation.duplicates_megabytes, 1, 1 << 24,
                          "MB for remembering positions (default 256, which holds 29 million)")
          .needing("--drop-duplicates")
          .recording(recorded_if(curation.duplicates_megabytes, [&] { return curation.drop_duplicates; })),
      choice("--split", {"train", "validation"}, curation.split,
             "Split the input at random, by --seed, and keep this side"),
      choice("--split-by", {"game", "position"}, curation.split_by,
             "Keep whole games, or equal positions, on the same side (default game)")
          .needing("--split")
          .recording(recorded_if(curation.split_by, splits)),
      ranged("--validation-share", curation.validation_share, 0.0, 1.0,
             "The share that goes to the validation side (default 0.05)")
          .needing("--split")
          .recording(recorded_if(curation.validation_share, splits)),
      ranged<std::uint64_t>("--seed", curation.seed, 0, std::numeric_limits<std::uint64_t>::max(),
                            "The seed of every random choice (default 0)")
          .recording(recorded_if(curation.seed, [=] { return shares() || splits() || skips(); })),
      choice("--preset", {"nnue-pytorch"}, curation.preset,
             "Apply that trainer's default filters; options given beside it override them"),
      std::move(without).needing("--preset"),
  };
  options.append_range(skipping_options(curation.skipping));
  return options;
}

Curation with_presets(Curation curation) {
  if (std::exchange(curation.quiet_positions, false)) {
    curation.drop_checks = curation.drop_captures = true;
    curation.drop_tactics.emplace_back("mover:winning");
  }
  if (curation.preset.empty()) return curation;
  Skipping& skipping = curation.skipping;
  const auto takes = [&](std::string_view filter) { return !std::ranges::contains(curation.without, filter); };
  curation.need_score |= takes("need-score");
  curation.drop_placeholder_zeros |= takes("drop-placeholder-zeros");
  curation.drop_checks |= takes("drop-checks");
  skipping.captures |= takes("capture-skipping");
  skipping.by_result |= takes("result-skipping");
  if (!skipping.soft_ply && takes("soft-ply-skipping")) skipping.soft_ply = 20;
  if (skipping.piece_count_weights.empty() && takes("piece-count-skipping"))
    skipping.piece_count_weights = {0, 0.4, 1, 1, 0.75};
  return curation;
}

void count_earlier_draws(const std::string& options, Curation& curation) {
  const Json made_with = parse_counts(options, false);
  if (!made_with.is_object()) return;
  const auto draws = [&](const char* earlier, std::initializer_list<const char*> names) {
    const bool has_drawn = std::ranges::any_of(names, [&](const char* name) { return made_with.contains(name); });
    return made_with.value(earlier, 0U) + (has_drawn ? 1 : 0);
  };
  curation.earlier_shares = std::max(curation.earlier_shares,
                                     draws("earlier-shares", {"share", "preset", "random-skipping", "soft-ply-skipping",
                                                              "result-skipping", "piece-count-skipping"}));
  curation.earlier_splits = std::max(curation.earlier_splits, draws("earlier-splits", {"split"}));
}

Selector::Selector(Curation curation, std::span<const Origin> origins, Isa isa)
    : curation_(with_presets(std::move(curation))), origins_(origins), request_{.isa = isa} {
  const Skipping& skipping = curation_.skipping;
  validate(skipping);
  soft_ply_chances_ = soft_ply_chances(skipping);
  centipawns_per_unit_.append_range(origins | std::views::transform(centipawns_per_unit));
  for (const std::string& text : curation_.keep_tactics) keep_.emplace_back(text).widen(request_);
  for (const std::string& text : curation_.drop_tactics) drop_.emplace_back(text).widen(request_);
  if (curation_.max_ply && curation_.min_ply > curation_.max_ply) throw UsageError("--min-ply is above --max-ply");

  for (const Origin& origin : origins) {
    if (!origin.is_known()) continue;
    const bool needs_plies = curation_.min_ply || curation_.max_ply || skipping.needs_plies();
    if (needs_plies && !origin.has_plies && !origin.has_stored_plies) refuse_plies(curation_, origin);
    if (skipping.captures && !origin.has_moves)
      throw UsageError(fmt::format("{}: has no moves, which --capture-skipping and --preset need", origin.path));
    if (curation_.drop_captures && !origin.has_moves)
      throw UsageError(
          fmt::format("{}: has no moves, which --drop-captures and --quiet-positions need; "
                      "--drop-checks --drop-tactic mover:winning works without them",
                      origin.path));
    if (any_test(&TacticTest::needs_move) && !origin.has_moves)
      throw UsageError(
          fmt::format("{}: has no moves, which a tactic test with `played` or `missed` needs", origin.path));
    if (!curation_.split.empty() && curation_.split_by == "game" && !origin.has_games)
      throw UsageError(
          fmt::format("{}: does not mark its games, so --split cannot keep each on one side; "
                      "--split-by position splits without them",
                      origin.path));
  }
}

void validate(const Curation& curation, std::span<const Origin> origins) {
  std::ignore = Selector(curation, origins, best_isa());
}

unsigned Selector::true_ply(const Row& row) const {
  const Origin& origin = origins_[row.file];
  if (!row.has_ply) refuse_plies(curation_, origin);
  return origin.has_stored_plies && row.stored_ply != no_stored_ply ? row.stored_ply : ply_of(row.position);
}

void Selector::filter_by_labels(Sieve<Row>& sieve) const {
  const Curation& wanted = curation_;
  if (wanted.min_ply || wanted.max_ply)
    sieve.drop("ply out of range", [&](const Row& row) {
      const unsigned ply = true_ply(row);
      return ply < wanted.min_ply.value_or(ply) || ply > wanted.max_ply.value_or(ply);
    });
  if (wanted.drop_placeholder_zeros) sieve.drop("placeholder zero", std::mem_fn(&Row::is_placeholder));
  if (wanted.need_score) sieve.drop("no score", [](const Row& row) { return row.score == no_score; });
  if (wanted.max_score)
    sieve.drop("score above the cap", [cap = *wanted.max_score](const Row& row) {
      return row.score != no_score && static_cast<unsigned>(std::abs(row.score)) > cap;
    });
}

void Selector::skip(Sieve<Row>& sieve, std::uint64_t salt) const {
  const Skipping& skipping = curation_.skipping;
  if (skipping.captures)
    sieve.drop("capture played",
               [](const Row& row) { return row.move && contains(row.position[!row.position.turn], row.move.to()); });
  if (skipping.soft_ply > 0U)
    sieve.drop("skipped for its early ply", [&, own_salt = stir(salt + 1)](const Row& row) {
      const std::size_t ply = true_ply(row);
      return ply + 1 < soft_ply_chances_.size() && lot_of(row, own_salt) >= soft_ply_chances_[ply];
    });
  if (const int least = static_cast<int>(skipping.simple_eval.value_or(0)); least > 0)
    sieve.drop("material too even", [least](const Row& row) { return std::abs(simple_eval(row.position)) < least; });
  if (!skipping.by_result) return;
  sieve.drop("no score or no result", [](const Row& row) { return row.score == no_score || row.result == no_result; });
  sieve.drop("skipped for its unlikely result", [&, own_salt = stir(salt + 2)](const Row& row) {
    const float centipawns = centipawns_per_unit_[row.file] * static_cast<float>(row.score);
    return lot_of(row, own_salt) >= result_model_.chance_of(row.result, centipawns, true_ply(row));
  });
}

void Selector::filter(std::vector<Row>& rows, Tally& tally, std::uint64_t pass) const {
  const Curation& wanted = curation_;
  const std::uint64_t occasion = stir(wanted.earlier_shares + (pass << 16)),
                      salt = stir(occasion ^ stir(wanted.seed + 1));
  Sieve sieve(rows, tally);
  tuned_to_cpu([&] {
    if (const unsigned skipped = wanted.skipping.random.value_or(0); skipped > 0)
      sieve.drop("skipped at random", [salt, share = 1 / static_cast<float>(skipped + 1)](const Row& row) {
        return lot_of(row, salt) >= share;
      });
    filter_by_labels(sieve);
    skip(sieve, salt);
    if (wanted.drop_checks) sieve.drop("in check", [](const Row& row) { return is_checked(row.position); });
  });
  if (wanted.drop_captures)
    sieve.drop("capture or promotion played",
               [](const Row& row) { return is_capture(row.position, row.move) || row.move.promotes(); });
  if (wanted.share < 1)
    sieve.drop("outside the random share", [&](const Row& row) {
      return !draws(stir(game_key(row) + row.position.fullmove) ^ hash_of(row.position) ^ occasion, wanted.share);
    });
  std::move(sieve).finish();
  if (!keep_.empty() || !drop_.empty()) filter_by_tactics(rows, tally);
}

void Selector::filter_by_tactics(std::vector<Row>& rows, Tally& tally) const {
  const Results& results = evaluate_for_tests(rows, request_, {keep_, drop_});
  std::size_t kept = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto holds = [&](const TacticTest& test) { return test.holds(results, at, rows[at]); };
    if (const auto found = std::ranges::find_if(drop_, holds); found != drop_.end()) ++tally.dropped[found->reason()];
    else if (!keep_.empty() && std::ranges::none_of(keep_, holds)) ++tally.dropped["lacks the wanted tactic"];
    else rows[kept++] = rows[at];
  }
  rows.resize(kept);
}

void Selector::split(std::vector<Row>& rows, Tally& tally) const {
  if (curation_.split.empty()) return;
  Sieve sieve(rows, tally);
  sieve.drop(split_off_reason, [this](const Row& row) { return splits_off(row); });
  std::move(sieve).finish();
}

bool Selector::splits_off(const Row& row) const {
  if (curation_.split.empty()) return false;
  const std::uint64_t key = curation_.split_by == "game" ? game_key(row) : hash_of(row.position);
  return draws(key ^ stir(curation_.earlier_splits), curation_.validation_share) != (curation_.split == "validation");
}

bool Selector::draws(std::uint64_t key, double share) const {
  return std::ldexp(static_cast<double>(stir(key ^ stir(curation_.seed + 1)) >> 11), -53) < share;
}

}  // namespace forkscan
