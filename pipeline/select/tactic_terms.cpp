#include "select/tactic_terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

using Kind = TacticTerm::Kind;

// "Double check", "double-check" and "DOUBLE_CHECK" are one name. Any other sign might mean something, so it is no
// name.
bool is_spelled(std::string_view word, std::string_view name) {
  const auto belongs = [](char letter) { return is_letter(letter) || letter == '_' || letter == '-' || letter == ' '; };
  return !word.empty() && is_letter(word.front()) && is_letter(word.back()) && std::ranges::all_of(word, belongs) &&
         folded(word) == folded(name);
}

// The 3 of "gain3" or "gain>=3".
std::optional<unsigned> least_in(std::string_view word, std::string_view name) {
  if (!is_spelled(take_while(word, is_letter), name)) return std::nullopt;
  word = trim(word);
  if (!take(word, ">=")) take(word, "_");
  return to_number<unsigned>(trim(word));
}

std::optional<TacticTerm> term_named(std::string_view word) {
  for (unsigned bit = 0; bit < flag_names.size(); ++bit)
    if (is_spelled(word, flag_names[bit])) return TacticTerm{Kind::flag, 1U << bit};
  for (unsigned piece = 0; piece < piece_names.size(); ++piece)
    if (is_spelled(word, piece_names[piece])) return TacticTerm{Kind::piece, piece};
  for (unsigned plane = 0; plane < plane_names.size(); ++plane)
    if (is_spelled(word, plane_names[plane].name)) return TacticTerm{Kind::plane, plane};
  if (is_spelled(word, "played")) return TacticTerm{Kind::played};
  if (is_spelled(word, "missed")) return TacticTerm{Kind::missed};
  if (const auto least = least_in(word, "gain")) return TacticTerm{Kind::gain, *least};
  if (const auto least = least_in(word, "payoff")) return TacticTerm{Kind::payoff, *least};
  return std::nullopt;
}

std::string known_terms() {
  std::vector<std::string> planes;
  for (const PlaneName& plane : plane_names) planes.emplace_back(plane.name);
  return fmt::format(
      "choose from the flags {}; the pieces {}; played; missed; gain2 or payoff3 for at least that whole number; or "
      "the planes {}. Put + between terms, and ! before one to negate it: !gain3 is a gain below 3",
      fmt::join(flag_names, ", "), fmt::join(piece_names, ", "), fmt::join(planes, ", "));
}

}  // namespace

TacticTerms parse_tactic_terms(const std::string& text) {
  const auto refuse = [&](std::string_view cause) {
    throw UsageError(fmt::format("the tactic {} {}", excerpt(text), cause));
  };
  std::string_view rest = text;
  const std::string_view side = trim(take_until(rest, ':'));
  const bool either = is_spelled(side, "either");
  TacticTerms parsed{either || is_spelled(side, "mover"), either || is_spelled(side, "opponent"), {}};
  if ((!parsed.for_mover && !parsed.for_opponent) || rest.empty())
    refuse("must be mover:, opponent: or either: and then flags, as in mover:fork+winning");

  for (auto terms = std::ranges::count(rest, '+') + 1; terms > 0; --terms) {
    std::string_view word = trim(take_until(rest, '+'));
    const bool negated = take(word, "!");
    const std::optional<TacticTerm> term = term_named(trim(word));
    if (word.empty()) refuse("has an empty term");
    if (!term) refuse(fmt::format("has an unknown flag or plane, {}; {}", excerpt(word), known_terms()));
    if (term->value > mate_payoff && (term->kind == Kind::gain || term->kind == Kind::payoff))
      refuse(fmt::format("asks for {}, but no gain or payoff is above {}", excerpt(word), mate_payoff));
    parsed.terms.push_back({term->kind, term->value, negated});
  }

  const auto count = [&](Kind kind) { return std::ranges::count(parsed.terms, kind, &TacticTerm::kind); };
  if (count(Kind::plane) > 0 && count(Kind::piece) + 1 != std::ssize(parsed.terms))
    refuse("joins a plane with more than pieces; a plane is about the board, and the other terms about a move");
  if (count(Kind::missed) > 0 && parsed.for_opponent)
    refuse("must begin with mover:, as only the mover can miss a move");
  const auto is_wanted_piece = [](const TacticTerm& term) { return term.kind == Kind::piece && !term.negated; };
  if (std::ranges::count_if(parsed.terms, is_wanted_piece) > 1)
    refuse("asks for two pieces at once; give a test for each");
  return parsed;
}

}  // namespace forkscan
