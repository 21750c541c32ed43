#include "formats/labels/values.hpp"

#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace forkscan {
namespace {

// With a decimal point or a decimal comma.
std::optional<double> decimal_number(std::string_view text) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != '.')) return std::nullopt;
  // Nearly all labels are a few digits, of which one division gives the nearest double, as the library would.
  constexpr std::size_t exact_digits = 15;
  std::uint64_t digits = 0, divisor = 1;
  std::string_view rest = text.substr(0, exact_digits);
  const auto add_digit = [&](char letter) {
    if (is_digit(letter)) digits = 10 * digits + (letter - '0');
    return is_digit(letter);
  };
  const std::size_t whole = take_while(rest, add_digit).size();
  if (whole == text.size()) return static_cast<double>(digits);
  if (take(rest, ".") || take(rest, ",")) {
    const std::size_t decimals = take_while(rest, add_digit).size();
    for (std::size_t place = 0; place < decimals; ++place) divisor *= 10;
    if (whole + decimals > 0 && whole + 1 + decimals == text.size())
      return static_cast<double>(digits) / static_cast<double>(divisor);
  }
  if (!rest.empty() && (rest[0] | ' ') != 'e') return std::nullopt;
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  return to_number<double>(pointed);
}

// `size` is not negative, so dropping the fraction rounds down. The oldest x86-64 has no instruction for floor().
double plain_size(double size, Tally& tally) {
  const double raised = size + 0.5;
  if (size < highest_plain_score + 0.5) return static_cast<int>(raised);
  ++tally.notes["score beyond the range, stored as +-31000"];
  return highest_plain_score;
}

// In binary, 2.01 * 100 falls just short of 201, and half of that would be rounded down.
double centipawns_in(double pawns) {
  const double centipawns = pawns * 100, nearest = std::rint(centipawns);
  return std::abs(centipawns - nearest) < 1e-6 ? nearest : centipawns;
}

std::int16_t get_mate_score(const Evaluation& mate, MateUnit unit, bool losing, const Board& board, Tally& tally) {
  if (mate.size == 0) {
    if (is_checkmate(board)) return -mate_score;
    ++tally.notes["mate in 0 on a board that is not checkmate, stored as no score"];
    return no_score;
  }
  const bool in_plies = mate.kind == Evaluation::Kind::mate && unit == MateUnit::plies;
  if (in_plies && (std::fmod(mate.size, 2) == 0) != losing) {
    ++tally.notes[mate_parity_note];
    return no_score;
  }
  const double plies = in_plies ? mate.size : 2 * mate.size - (losing ? 0 : 1);
  return static_cast<std::int16_t>((losing ? -1 : 1) * std::max<double>(mate_score - plies, highest_plain_score + 1));
}

}  // namespace

std::optional<Evaluation> parse_evaluation(std::string_view text) {
  // Signs come at random, so they are taken without a branch.
  const auto take_sign = [&] {
    const char sign = text.empty() ? ' ' : text[0];
    text.remove_prefix((sign == '-' ? 1 : 0) + (sign == '+' ? 1 : 0));
    return sign;
  };
  char sign = take_sign();
  const bool mate = take(text, "#") || take(text, "M");
  if (mate && sign != '-' && sign != '+') sign = take_sign();
  const bool negative = sign == '-';
  const std::optional<double> size = decimal_number(text);
  if (!size || (mate && *size != std::floor(*size))) return std::nullopt;
  return Evaluation{mate ? Evaluation::Kind::mate : Evaluation::Kind::points, negative, *size};
}

std::int16_t mover_score(const Evaluation& evaluation, const Convention& convention, double scale, const Board& board,
                         Tally& tally) {
  const bool losing = is_losing(evaluation, convention.get_score_side(), board.turn);
  if (evaluation.kind != Evaluation::Kind::points)
    return get_mate_score(evaluation, convention.mates, losing, board, tally);
  double size = evaluation.size;
  if (convention.unit == Unit::pawns) {
    size = plain_size(centipawns_in(size) * scale, tally);
  } else if (size == stockfish_no_score || (evaluation.negative && size == -no_score)) {
    return no_score;
  } else {
    const bool counts_plies = (size > highest_plain_score && size <= mate_score) ||
                              (size >= min_viridithas_mate_score && size <= viridithas_mate_score);
    size = counts_plies ? std::round(size) : plain_size(size * scale, tally);
  }
  return static_cast<std::int16_t>(losing ? -size : size);
}

std::int16_t scaled_score(std::int16_t score, double scale, Tally& tally) {
  if (std::abs(score) > highest_plain_score) return score;
  return static_cast<std::int16_t>(std::copysign(plain_size(std::abs(score) * scale, tally), score));
}

std::optional<std::int8_t> parse_game_result(std::string_view text) {
  if (text == "1-0" || text == "1:0") return 1;
  if (text == "0-1" || text == "0:1") return -1;
  if (is_one_of(text, {"1/2-1/2", "1/2", "0.5-0.5", "1/2:1/2"})) return 0;
  if (text == "*") return no_result;
  return std::nullopt;
}

std::optional<std::int8_t> parse_result(std::string_view text, ResultValues values) {
  constexpr std::array<std::array<double, 3>, 3> loss_draw_win{{{0, 0.5, 1}, {-1, 0, 1}, {0, 1, 2}}};
  // Most lists hold just 1.0, 0.5 and 0.0, in no order that a branch could foresee.
  if (values == ResultValues::points && text.size() == 3 && text[1] == '.' && is_digit(text[0]) && is_digit(text[2])) {
    const int tenths = 10 * (text[0] - '0') + (text[2] - '0');
    if (tenths <= 10 && tenths % 5 == 0) return static_cast<std::int8_t>(tenths / 5 - 1);
  }
  if (const std::optional<std::int8_t> of_game = parse_game_result(text)) return of_game;
  const std::optional<Evaluation> written = parse_evaluation(text);
  if (!written || written->kind != Evaluation::Kind::points) return std::nullopt;
  const auto& numbers = loss_draw_win[std::to_underlying(values)];
  const auto* const found = std::ranges::find(numbers, written->negative ? -written->size : written->size);
  if (found == numbers.end()) return std::nullopt;
  return static_cast<std::int8_t>(found - numbers.begin() - 1);
}

bool means_missing(std::string_view cell) {
  return cell.empty() || cell == "-" ||
         (!is_digit(cell.back()) && is_one_of(folded(cell), {"na", "nan", "null", "none"}));
}

}  // namespace forkscan
