#include "dataset/header.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "dataset/origin_lists.hpp"
#include "names.hpp"

namespace forkscan {
namespace {

class HeaderReader {
 public:
  HeaderReader(const Hdf5File& file, const std::string& name) : file_(file), name_(name) {}

  [[nodiscard]] Header read() const {
    if (!file_.has_attribute({"format"}) || text("format") != "forkscan") fail("is not a forkscan file");
    if (const std::uint64_t version = whole_number("format_version"); version > format_version)
      fail(fmt::format("has format version {}; this forkscan reads up to version {}", version, format_version));
    if (!is_set("complete")) fail("is not complete");

    Header header{
        .program_version = text("program_version"),
        .content = {{}, Level::none, whole_number("planes") != 0, whole_number("mate_threats") != 0, is_set("prove")},
        .compressed = text("compression") != "none",
        .options = text("options"),
        .rows = whole_number("positions"),
        .tally = {{{0, whole_number("positions_read")}}, counts("skipped"), counts("dropped"), counts("notes")}};
    read_origins(header);
    header.content.metadata = is_set("metadata");
    if (header.content.metadata && file_.has_attribute({"tags"})) header.content.tags = tags();
    const std::string features = text("features");
    for (std::string_view rest = features; !rest.empty();) header.content.features.emplace_back(take_until(rest, ','));
    const auto* level = std::ranges::find(level_names, text("tactics"));
    if (level == level_names.end()) fail("has an unknown level of tactics");
    header.content.tactics = Level(level - level_names.begin());
    return header;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw Failure(fmt::format("{}: {}", name_, cause)); }

  [[nodiscard]] std::string text(const char* name) const { return file_.text({name}); }
  [[nodiscard]] std::uint64_t whole_number(const char* name) const { return file_.whole_number({name}); }
  [[nodiscard]] bool is_set(const char* name) const { return file_.has_attribute({name}) && whole_number(name) == 1; }

  [[nodiscard]] Counts counts(const char* name) const {
    try {
      return parse_counts(text(name));
    } catch (const Json::exception&) {
      fail(fmt::format("its attribute {} is not a JSON object of counts", name));
    }
  }

  [[nodiscard]] std::vector<std::string> tags() const {
    try {
      return Json::parse(text("tags")).get<std::vector<std::string>>();
    } catch (const Json::exception&) {
      fail("its attribute tags is not a JSON list of names");
    }
  }

  // 0 for an array that is no list.
  [[nodiscard]] std::uint64_t length_of(const char* path) const {
    const std::vector<std::uint64_t> shape = file_.layout(path).shape;
    return shape.size() == 1 ? shape[0] : 0;
  }

  void read_origins(Header& header) const {
    const bool has_gaps = file_.has_attribute({"listed", "source"});
    const std::uint64_t all = header.all_origins = length_of("source/paths");
    const std::uint64_t first = header.first_origin = has_gaps ? file_.whole_number({"first_listed", "source"}) : 0;
    const std::uint64_t listed = has_gaps ? file_.whole_number({"listed", "source"}) : all;
    if (all == 0 || first > all || listed > all - first) fail("/source/paths has the wrong length");
    const auto listed_in = [&](const char* path) {
      if (length_of(path) != all) fail(fmt::format("/{} has the wrong length", path));
      return Hdf5File::Entries{path, first, listed};
    };

    std::vector<Origin>& origins = header.origins;
    origins.resize(listed);
    for (const OriginText& list : origin_texts) {
      if (list.is_newer && !file_.has_array(list.path)) continue;
      for (auto&& [origin, value] : std::views::zip(origins, file_.texts(listed_in(list.path))))
        origin.*list.member = std::move(value);
    }
    for (const OriginFlag& list : origin_flags)
      for (auto&& [origin, value] : std::views::zip(origins, file_.numbers(listed_in(list.path))))
        origin.*list.member = value != 0;
    for (auto&& [origin, value] : std::views::zip(origins, file_.numbers(listed_in(score_scales_path))))
      origin.score_scale = value;
  }

  const Hdf5File& file_;
  const std::string& name_;
};

}  // namespace

Header read_header(const Hdf5File& file, const std::string& name) { return HeaderReader(file, name).read(); }

}  // namespace forkscan
