// Tells the names of standard chess and Chess960 from those of other variants.
#pragma once

#include <cstdint>
#include <string_view>

namespace forkscan::pgn {

enum class Variant : std::uint8_t { standard, other, unknown };

// `name` is the value of a Variant tag or column.
Variant classify_variant(std::string_view name);

// Chess servers such as FICS name the variant only in the Event tag: "FICS rated losers game".
bool is_other_variant_event(std::string_view event);

}  // namespace forkscan::pgn
