// Markup that cannot be mixed up with text: a string is escaped on its way in, unless it is declared to be markup.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace forkscan::report {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

// Safe between tags and in a quoted attribute, in HTML and SVG. Control characters and broken UTF-8 become \xNN.
std::string escaped(std::string_view text);

template <class Value>
auto as_markup(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) return std::string_view(value.markup);
  else if constexpr (std::is_arithmetic_v<Value>) return value;
  else return escaped(value);
}

// As fmt::format(). Only the pattern and arguments of the type Html are markup.
template <class... Values>
Html html(fmt::format_string<decltype(as_markup(std::declval<const Values&>()))...> pattern, const Values&... values) {
  return {fmt::format(pattern, as_markup(values)...)};
}

}  // namespace forkscan::report
