#include "report/repeat_findings.hpp"

#include <fmt/format.h>

namespace forkscan::report {
namespace {

constexpr std::string_view telling_words = ", not counting openings and bare endings";
// Two games may follow one long line of a book, or a game may shuffle to and fro, but not for so many positions.
constexpr double many_positions = 200;

// `positions` is how many the whole has, of which `part` is a sample.
bool is_large(Part part, double positions, double least_share) {
  if (part.some < 20 || part.share() < least_share) return false;
  return part.share() * positions >= many_positions || part.share() >= 0.9;
}

// This also tells copies of an opening book or of a table of endings, which have no telling positions.
bool is_copy(const Overlap& overlap) {
  return overlap.of_own.any.some >= 100 && std::min(overlap.of_own.any.share(), overlap.of_others.any.share()) >= 0.95;
}

std::optional<Finding> repeats_one(std::uint32_t source, const Repeats& repeats, const std::vector<Origin>& origins) {
  const SourceRepeats& own = repeats.sources[source];
  if (!own.closest) return std::nullopt;
  const Overlap& overlap = *own.closest;
  const bool is_telling = is_large(overlap.of_own.telling, own.telling_positions, 0.1) ||
                          is_large(overlap.of_others.telling, repeats.sources[overlap.other].telling_positions, 0.1);
  if (!is_telling && !is_copy(overlap)) return std::nullopt;

  const double share = (is_telling ? overlap.of_own.telling : overlap.of_own.any).share();
  const double others_share = (is_telling ? overlap.of_others.telling : overlap.of_others.any).share();
  const std::string& other = origins[overlap.other].path;
  return Finding{
      .kind = Finding::Kind::repeats_another,
      .claim = fmt::format("it repeats {}{}{}", share < 0.9 ? "part of " : "",
                           other == origins[source].path ? "another input called " : "", short_name(other)),
      .evidence = fmt::format("{} of its positions are in that source too, and {} of that source's are in this one{}.",
                              percent(share), percent(others_share), is_telling ? telling_words : ""),
      .advice = share < 0.9 ? "Extract with --drop-duplicates, and do not validate on one after training on the other."
                            : "Leave it out, or those positions count twice and may reach a validation set.",
      .sources = {overlap.other}};
}

std::optional<Finding> repeats_several(const SourceRepeats& own) {
  if (!is_large(own.in_larger, own.telling_positions, 0.25)) return std::nullopt;
  return Finding{
      Finding::Kind::repeats_another, "it repeats parts of several other sources",
      fmt::format("{} of its positions are in others too{}.", percent(own.elsewhere.telling.share()), telling_words),
      "Extract with --drop-duplicates."};
}

std::optional<Finding> repeats_itself(const SourceRepeats& own) {
  const auto exceeds = [](const RepeatedRows& repeated, double limit) {
    return repeated.least_share >= limit && repeated.share * static_cast<double>(repeated.rows) >= many_positions;
  };
  const bool is_telling = exceeds(own.within.telling, 0.4);
  if (!is_telling && !exceeds(own.within.any, 0.95)) return std::nullopt;
  const RepeatedRows& repeated = is_telling ? own.within.telling : own.within.any;
  return Finding{Finding::Kind::repeats_itself, "it repeats itself",
                 fmt::format("{} of {} rows have the position of an earlier row{}.", percent(repeated.share),
                             fmt::group_digits(repeated.rows), is_telling ? telling_words : ""),
                 "Extract with --drop-duplicates; if an engine played it, vary the openings."};
}

}  // namespace

std::vector<Finding> repeat_findings(std::uint32_t source, const Repeats& repeats, const std::vector<Origin>& origins) {
  std::vector<Finding> findings;
  std::optional<Finding> across = repeats_one(source, repeats, origins);
  if (!across) across = repeats_several(repeats.sources[source]);
  if (across) findings.push_back(*across);
  if (const auto within = repeats_itself(repeats.sources[source])) findings.push_back(*within);
  return findings;
}

}  // namespace forkscan::report
