#include "formats/labels/convention.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/read_options.hpp"

namespace forkscan {
namespace {

template <class Choice>
void choose(Choice& choice, std::span<const std::string_view> names, const std::string& given) {
  if (!given.empty()) choice = Choice(std::ranges::find(names, given) - names.begin());
}

template <class Choice>
std::string_view name_among(std::span<const std::string_view> names, Choice choice) {
  return names[static_cast<std::size_t>(choice)];
}

}  // namespace

const Convention& convention_named(std::string_view name) {
  const auto found = std::ranges::find(conventions(), name, &Convention::name);
  if (found == conventions().end()) throw std::logic_error(fmt::format("no convention is called {}", name));
  return *found;
}

Convention with_options(Convention convention, const ReadOptions& options) {
  // An engine's report stays its own, whichever position it is put on.
  if (convention.score_side != Side::player || options.score_side != "mover")
    choose(convention.score_side, side_names, options.score_side);
  if (convention.position != Moment::own) choose(convention.position, moment_names, options.score_position);
  choose(convention.unit, unit_names, options.score_unit);
  choose(convention.mates, mate_unit_names, options.mate_unit);
  choose(convention.result_side, side_names, options.result_side);
  choose(convention.result_values, result_value_names, options.result_values);
  return convention;
}

std::string_view describe_side(Side side) {
  return std::array{"White's", "the mover's", "Black's", "the opponent's", "the mover's"}[std::to_underlying(side)];
}

std::string scores_in_words(const Convention& convention) {
  const bool in_comments = convention.position != Moment::own;
  const Convention& usual = convention_named(convention.name);
  const auto score_parts = [](const Convention& of) {
    return std::tuple(of.score_side, of.position, of.unit, of.mates);
  };
  const bool has_just_moved = convention.score_side == Side::player && convention.position == Moment::after;
  return fmt::format(
      "scores{} are {}{}, in {}, with mates in {}{}", in_comments ? fmt::format(" like {}", convention.name) : "",
      has_just_moved ? "those of the side that has just moved" : describe_side(convention.score_side),
      in_comments ? fmt::format(", for the position {} the move", name_among(moment_names, convention.position)) : "",
      convention.unit == Unit::stockfish ? "Stockfish's unit" : name_among(unit_names, convention.unit),
      name_among(mate_unit_names, convention.mates),
      score_parts(convention) == score_parts(usual) ? fmt::format(" (as usual for {})", convention.writers) : "");
}

std::string results_in_words(const Convention& convention) {
  const bool in_points = convention.result_values == ResultValues::points;
  return fmt::format("results are {}{}{}", describe_side(convention.result_side), in_points ? "" : ", as ",
                     in_points ? "" : name_among(result_value_names, convention.result_values));
}

}  // namespace forkscan
