#include "base/option.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace forkscan {
namespace {

std::string keyword_for(const std::string& option_name) {
  std::string keyword = option_name.substr(option_name.find("--") + 2);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

void take_value(const Option& option, const std::string& value) {
  const std::string keyword = keyword_for(option.name);
  if (option.kind == Option::Kind::flag && value != "true")
    throw UsageError(fmt::format("{} is {}; it must be True or False", keyword, excerpt(value)));
  if (!option.choices.empty() && !std::ranges::contains(option.choices, value))
    throw UsageError(fmt::format("{} is {}; choose from {}", keyword, excerpt(value), fmt::join(option.choices, ", ")));
  option.take(value);
}

}  // namespace

void take_keywords(const Options& options, const Keywords& keywords) {
  const auto known = options | std::views::transform(&Option::name) | std::views::transform(keyword_for) |
                     std::ranges::to<std::vector>();
  for (const auto& [keyword, values] : keywords) {
    const auto found = std::ranges::find(known, keyword);
    if (found == known.end())
      throw UsageError(fmt::format("unknown option {}; choose from {}", excerpt(keyword), fmt::join(known, ", ")));
    const Option& option = options[found - known.begin()];
    if (values.size() > 1 && option.kind != Option::Kind::repeated)
      throw UsageError(fmt::format("{} takes one value, not a list", keyword));
    const auto is_needed = [&](const auto& other) {
      return other.first == keyword_for(option.needs) && !other.second.empty();
    };
    if (!values.empty() && !option.needs.empty() && std::ranges::none_of(keywords, is_needed))
      throw UsageError(fmt::format("{} needs {}", keyword, keyword_for(option.needs)));
    for (const std::string& value : values) take_value(option, value);
  }
}

Json recorded_options(const Options& options) {
  Json json = Json::object();
  for (const Option& option : options)
    if (const Json value = option.recorded ? option.recorded() : Json(); !value.is_null())
      json[option.name.substr(option.name.find("--") + 2)] = value;
  return json;
}

namespace option {

Option parsed(std::string name, std::string placeholder, Option::Take take, std::string help) {
  return {std::move(name), std::move(placeholder), std::move(help), Option::Kind::value, std::move(take)};
}

Option toggle(std::string name, bool& target, std::string help) {
  const auto set = [&target](const std::string& /*given*/) { target = true; };
  return {std::move(name), "", std::move(help), Option::Kind::flag, set, unless_empty(target)};
}

Option text(std::string name, std::string placeholder, std::string& target, std::string help) {
  const auto set = [&target](const std::string& given) { target = given; };
  return parsed(std::move(name), std::move(placeholder), set, std::move(help)).recording(unless_empty(target));
}

Option repeated(std::string name, std::string placeholder, Option::Take take, std::string help) {
  return {std::move(name), std::move(placeholder), std::move(help), Option::Kind::repeated, std::move(take)};
}

Option repeated(std::string name, std::string placeholder, std::vector<std::string>& target, std::string help) {
  const auto add = [&target](const std::string& given) { target.push_back(given); };
  return repeated(std::move(name), std::move(placeholder), add, std::move(help)).recording(unless_empty(target));
}

Option numbers(const std::string& name, std::string placeholder, std::vector<double>& target, std::string help) {
  const auto add = [name, &target](const std::string& given) {
    std::string_view rest = given;
    do {
      const std::optional<double> value = to_number<double>(trim(take_until(rest, ',')));
      if (!value || !std::isfinite(*value))
        throw UsageError(fmt::format("{} is {}; it must be numbers with commas between", name, excerpt(given)));
      target.push_back(*value);
    } while (!rest.empty());
  };
  return repeated(name, std::move(placeholder), add, std::move(help)).recording(unless_empty(target));
}

Option choice(std::string name, std::vector<std::string> choices, Option::Take take, std::string help) {
  constexpr std::size_t widest_placeholder = 26;
  Option made = parsed(std::move(name), fmt::format("{}", fmt::join(choices, "|")), std::move(take), std::move(help));
  if (made.placeholder.size() > widest_placeholder) {
    made.placeholder = "NAME";
    made.help += fmt::format(":\n{}", fmt::join(choices, ", "));
  }
  made.choices = std::move(choices);
  return made;
}

Option choice(std::string name, std::vector<std::string> choices, std::string& target, std::string help) {
  const auto set = [&target](const std::string& given) { target = given; };
  return choice(std::move(name), std::move(choices), set, std::move(help)).recording(unless_empty(target));
}

}  // namespace option
}  // namespace forkscan
