// An option of the program. Each is declared once, beside the code that follows it; the command line, Python's keywords
// and the record in a dataset all come from that declaration.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <vector>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace forkscan {

// It refers to the variable that it sets, which must outlive it.
struct Option {
  enum class Kind : std::uint8_t { flag, value, repeated };
  using Take = std::function<void(const std::string& given)>;

  std::string name;         // "--min-ply", or "-o,--output".
  std::string placeholder;  // Stands for the value in the help.
  std::string help;
  Kind kind = Kind::value;
  Take take;                       // Throws UsageError. A flag's is called if the flag is set.
  std::function<Json()> recorded;  // What a dataset records of it; null for nothing.
  std::vector<std::string> choices;
  std::string needs;  // Each the name of an earlier option.
  std::vector<std::string> excludes;
  bool is_required = false;

  Option needing(std::string other) && {
    needs = std::move(other);
    return std::move(*this);
  }
  Option excluding(std::string other) && {
    excludes.push_back(std::move(other));
    return std::move(*this);
  }
  Option required() && {
    is_required = true;
    return std::move(*this);
  }
  // By itself an option is recorded if it is not empty, zero or false.
  Option recording(std::function<Json()> record) && {
    recorded = std::move(record);
    return std::move(*this);
  }
};

using Options = std::vector<Option>;

// Under their names without the dashes.
Json recorded_options(const Options& options);

// Python's keywords, each with its values as text. A flag that is set has the one value "true".
using Keywords = std::vector<std::pair<std::string, std::vector<std::string>>>;
// Does what the command line would. Throws UsageError.
void take_keywords(const Options& options, const Keywords& keywords);

namespace option {

template <class Target>
std::function<Json()> unless_empty(const Target& target) {
  return [&target] { return target == Target() ? Json() : Json(target); };
}
template <class Value>
std::function<Json()> unless_empty(const std::optional<Value>& target) {
  return [&target] { return target ? Json(*target) : Json(); };
}

// One whose value `take` makes sense of. It is not recorded, unless it is told how.
Option parsed(std::string name, std::string placeholder, Option::Take take, std::string help);
Option toggle(std::string name, bool& target, std::string help);
Option text(std::string name, std::string placeholder, std::string& target, std::string help);
Option repeated(std::string name, std::string placeholder, Option::Take take, std::string help);
Option repeated(std::string name, std::string placeholder, std::vector<std::string>& target, std::string help);
// A list with commas between. If the option is repeated, the list goes on.
Option numbers(const std::string& name, std::string placeholder, std::vector<double>& target, std::string help);
Option choice(std::string name, std::vector<std::string> choices, Option::Take take, std::string help);
Option choice(std::string name, std::vector<std::string> choices, std::string& target, std::string help);

// Not by CLI11's conversion, which would read 010 as 8.
template <class Number, class Target>
Option ranged(const std::string& name, Target& target, Number least, Number most, std::string help) {
  const auto take = [=, &target](const std::string& given) {
    const std::optional<Number> value = to_number<Number>(given);
    if (!value || !(*value >= least && *value <= most))
      throw UsageError(fmt::format("{} is {}; it must be a number from {} to {}", name, excerpt(given), least, most));
    target = *value;
  };
  return parsed(name, std::is_integral_v<Number> ? "N" : "X", take, std::move(help)).recording(unless_empty(target));
}

// The names of a table's entries, as choices.
template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

}  // namespace option
}  // namespace forkscan
