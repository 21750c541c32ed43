#include "cli/bench/saved.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/bench/spread.hpp"
#include "cli/output.hpp"
#include "io/compression.hpp"
#include "io/text_decoder.hpp"

namespace forkscan {
namespace {

// Far beyond any result. They keep a foreign file from using up the memory, the stack or the user's patience.
constexpr std::size_t most_saved_bytes = 32 << 20, most_saved_keys = 200, most_saved_figures = 2000;
constexpr int most_saved_depth = 16;
constexpr double largest_saved_number = 1e15;

[[noreturn]] void refuse_result(const std::string& file, std::string_view cause) {
  throw Failure(fmt::format("{}: is no result of forkscan bench --json: {}", file, cause));
}

std::string saved_text(const std::string& path, const std::string& file) {
  const auto stream = unpacked(file_stream(path == "-" ? File(STDIN_FILENO, file) : File(path, O_RDONLY)), file);
  std::string text;
  while (stream->append_to(text, 1 << 16))
    if (text.size() > most_saved_bytes) refuse_result(file, "it is too large");
  // Not by decoded(), which respells dashes and chess symbols, and so would alter the names of inputs.
  const auto keep_spelling = [](char32_t) -> const char* { return nullptr; };
  OffsetMap unused;
  TextDecoder(encoding_of(text), 0, keep_spelling).decode(text, 0, true, unused);
  if (trim(text).empty()) refuse_result(file, "it is empty");
  return text;
}

Json parse_saved(const std::string& text, const std::string& file) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > most_saved_depth) refuse_result(file, "it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    // The library would keep the last value without a word.
    const std::string key = parsed;
    if (!keys.back().insert(key).second) refuse_result(file, fmt::format("the key {} comes twice", excerpt(key)));
    if (keys.back().size() > most_saved_keys) refuse_result(file, "an object has too many keys");
    return true;
  };
  // It would also take a NUL for the end of the text.
  if (const std::size_t nul = text.find('\0'); nul != npos)
    refuse_result(file, fmt::format("line {} has a NUL byte", count_lines(text.substr(0, nul)) + 1));
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();  // "[its code] parse error at line 3, column 7: ...; last read: ..."
    take_until(cause, ' ');
    refuse_result(file, cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200)));
  }
}

// A value that knows its place in the file, such as "scaling[1].threads", and names it when it is not as expected.
class SavedValue {
 public:
  SavedValue(const Json& json, const std::string& file, std::string place = "")
      : json_(json), file_(file), place_(std::move(place)) {}

  [[nodiscard]] bool has(const std::string& key) const { return object().contains(key); }

  [[nodiscard]] SavedValue at(const std::string& key) const {
    const std::string place = place_.empty() ? key : place_ + '.' + key;
    if (!has(key)) refuse_result(file_, place + " is missing");
    return {json_.at(key), file_, place};
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> names;
    for (const auto& entry : object().items()) names.push_back(entry.key());
    require(!names.empty(), "an object with keys");
    return names;
  }

  [[nodiscard]] std::vector<SavedValue> elements() const {
    require(json_.is_array(), "a list");
    std::vector<SavedValue> values;
    for (const Json& element : json_) values.emplace_back(element, file_, fmt::format("{}[{}]", place_, values.size()));
    return values;
  }

  [[nodiscard]] std::string text() const {
    require(json_.is_string(), "a string");
    return json_;
  }

  [[nodiscard]] bool flag() const {
    require(json_.is_boolean(), "true or false");
    return json_;
  }

  [[nodiscard]] double amount() const {
    require(json_.is_number() && json_ >= 0.0 && json_ <= largest_saved_number, "a number from 0 to 1e15");
    return json_;
  }

  [[nodiscard]] std::uint64_t count() const {
    require(json_.is_number_unsigned() && json_ > 0U, "a whole number above 0");
    return json_;
  }

  void require(bool is_met, std::string_view expected) const {
    if (is_met) return;
    refuse_result(file_, fmt::format("{} is {}, but must be {}", place_.empty() ? "the top level" : place_,
                                     excerpt(json_text(json_)), expected));
  }

 private:
  [[nodiscard]] const Json& object() const {
    require(json_.is_object(), "an object");
    return json_;
  }

  const Json& json_;
  const std::string& file_;
  std::string place_;
};

Json saved_facts(const SavedValue& top) {
  Json facts;
  for (const char* key : {"program_version", "cpu", "input", "isa"}) facts[key] = top.at(key).text();
  for (const char* key : {"positions", "threads"}) facts[key] = top.at(key).count();
  // Version 1.0.0 lacks these.
  for (const char* key : {"host", "compiler", "date"}) facts[key] = top.has(key) ? Json(top.at(key).text()) : Json();
  for (const char* key : {"cores", "rounds"}) facts[key] = top.has(key) ? Json(top.at(key).count()) : Json();
  facts["ranks"] = top.has("cluster") ? top.at("cluster").at("ranks").elements().size() : 1;
  return facts;
}

void add_saved_figure(SavedResult& result, SavedFigure figure) {
  if (result.find(figure.group, figure.name) != nullptr)
    refuse_result(result.file, fmt::format("{} has {} twice", excerpt(figure.group), excerpt(figure.name)));
  if (result.figures.size() == most_saved_figures) refuse_result(result.file, "it has too many figures");
  result.figures.push_back(std::move(figure));
}

void add_saved_times(SavedResult& result, std::string_view group, const SavedValue& holder) {
  const SavedValue times = holder.at("ns_per_position");
  for (const std::string& name : times.keys()) {
    SavedFigure figure{std::string(group), name, times.at(name).amount()};
    if (holder.has("spread")) figure.spread = holder.at("spread").at(name).amount();
    add_saved_figure(result, figure);
  }
}

void add_saved_rate(SavedResult& result, std::string_view group, const std::string& name, const SavedValue& holder) {
  const SavedValue rate = holder.at("positions_per_second");
  rate.require(rate.amount() > 0, "above 0");
  SavedFigure figure{.group = std::string(group), .name = name, .value = rate.amount(), .is_rate = true};
  if (holder.has("spread")) figure.spread = holder.at("spread").amount();
  figure.contended = holder.has("contended") && holder.at("contended").flag();
  add_saved_figure(result, figure);
}

std::optional<double> run_spread_of(const std::vector<SavedFigure>& figures) {
  std::vector<double> spreads;
  for (const SavedFigure& figure : figures)
    if (figure.spread) spreads.push_back(*figure.spread);
  if (spreads.empty()) return std::nullopt;
  return upper_quartile(spreads);
}

}  // namespace

const SavedFigure* SavedResult::find(std::string_view group, std::string_view name) const {
  for (const SavedFigure& figure : figures)
    if (figure.group == group && figure.name == name) return &figure;
  return nullptr;
}

SavedResult read_saved_result(const std::string& path) {
  const std::string file = path == "-" ? "stdin" : path;
  const Json json = parse_saved(saved_text(path, file), file);
  const SavedValue top(json, file);
  const SavedValue version = top.at("bench_version");
  version.require(version.count() == 1, "1 for this version of forkscan");

  SavedResult result{file, saved_facts(top)};
  for (const std::string& key : top.at("checksum").keys()) result.checksums[key] = top.at("checksum").at(key).text();
  if (top.has("warnings"))
    for (const SavedValue& warning : top.at("warnings").elements())
      result.warnings.push_back(warning.at("message").text());
  add_saved_times(result, chosen_group, top);
  for (const SavedValue& isa : top.at("isas").elements()) {
    const SavedValue name = isa.at("isa");
    name.require(!is_one_of(name.text(), {chosen_group, scaling_group, cluster_group}), "the name of an ISA");
    add_saved_times(result, name.text(), isa);
  }
  for (const SavedValue& point : top.at("scaling").elements())
    add_saved_rate(result, scaling_group, counted(point.at("threads").count(), "thread"), point);
  if (top.has("cluster")) add_saved_rate(result, cluster_group, "all ranks", top.at("cluster"));
  result.run_spread = run_spread_of(result.figures);
  return result;
}

}  // namespace forkscan
