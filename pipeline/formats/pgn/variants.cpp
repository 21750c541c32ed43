#include "formats/pgn/variants.hpp"

#include "base/text.hpp"

namespace forkscan::pgn {
namespace {

// Parts of folded names. A name with a part from both lists, such as "Atomic960", is another variant.
constexpr auto standard_variant_words = std::to_array<std::string_view>(
    {"standard", "normal", "classic", "orthodox", "position", "setup", "thematic", "odds", "handicap", "960", "fischer",
     "freestyle", "frc", "shuffle", "chess324", "nocastl"});
constexpr auto other_variant_words = std::to_array<std::string_view>(
    {"anti",   "atomic",   "bughouse", "capablanca", "check", "crazy",   "duck",  "extinction",
     "fog",    "giveaway", "gothic",   "hill",       "horde", "koth",    "loser", "losing",
     "makruk", "racing",   "seirawan", "shatranj",   "shogi", "suicide", "wild",  "xiangqi"});

}  // namespace

Variant classify_variant(std::string_view name) {
  const std::string folded_name = folded(name);
  const auto is_in_name = [&](std::string_view word) { return folded_name.contains(word); };
  if (is_one_of(folded_name, {"", "standard", "chess", "wildfr"})) return Variant::standard;
  if (std::ranges::any_of(other_variant_words, is_in_name)) return Variant::other;
  return std::ranges::any_of(standard_variant_words, is_in_name) ? Variant::standard : Variant::unknown;
}

bool is_other_variant_event(std::string_view event) {
  if (!is_one_of(take_word(event), {"FICS", "ICS", "ICC"})) return false;
  if (!is_one_of(take_word(event), {"rated", "unrated"})) return false;
  return classify_variant(take_word(event)) == Variant::other;
}

}  // namespace forkscan::pgn
