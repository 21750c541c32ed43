#include "input/survey.hpp"

#include <ranges>
#include <unordered_map>

#include "input/file_role.hpp"
#include "input/sniff.hpp"

namespace forkscan {
namespace {

bool is_one_plain_source(const ListedInput& listed, const Contents& contents) {
  return contents.sources.size() == 1 && contents.sources[0].name == listed.path && !contents.sources[0].is_dataset;
}

// Tells which files need not be opened, from the earlier ones with their extension.
class Namesakes {
 public:
  explicit Namesakes(const std::vector<ListedInput>& all) {
    for (const ListedInput& listed : all)
      if (Group* const group = group_of(listed)) ++group->files;
  }

  bool vouch_for(const ListedInput& listed) {
    const Group* const group = group_of(listed);
    return group != nullptr && group->files > few_inputs && group->has_plain_source && !group->has_container;
  }

  void learn_from(const ListedInput& listed, const Contents& contents) {
    if (Group* const group = group_of(listed); group != nullptr && !contents.sources.empty())
      (is_one_plain_source(listed, contents) ? group->has_plain_source : group->has_container) = true;
  }

 private:
  struct Group {
    std::size_t files = 0;
    bool has_plain_source = false, has_container = false;
  };

  // An empty file is surely no source.
  Group* group_of(const ListedInput& listed) {
    const bool may_be_source = listed.kind == ListedInput::Kind::file && listed.stamp->size > 0;
    return may_be_source ? &groups_[std::string(get_extension(listed.path))] : nullptr;
  }

  std::unordered_map<std::string, Group> groups_;
};

Contents taken_by_name(const ListedInput& listed) {
  Contents contents;
  contents.sources.emplace_back(Readable{.name = listed.path, .size = listed.stamp->size}, listed.stamp->identity());
  contents.sources[0].origins = {{.path = listed.path}};
  return contents;
}

Json note_on(const Source& source) {
  return {{"name", path_to_json(source.name)}, {"size", source.size},
          {"identity", source.identity},       {"is_dataset", source.is_dataset},
          {"options", source.options},         {"stores_metadata", source.stores_metadata},
          {"stored_tags", source.stored_tags}, {"has_stored_plies", source.origins[0].has_stored_plies},
          {"origins", source.origins},         {"score_scale", source.stored_scales}};
}

Contents contents_from(const Json& note) {
  Contents contents;
  for (const Json& name : note.at("unknown")) contents.unknown_files.push_back(path_from_json(name));
  for (const Json& noted : note.at("sources")) {
    Source& source = contents.sources.emplace_back(
        Readable{.name = path_from_json(noted.at("name")), .size = noted.at("size")}, noted.at("identity"));
    noted.at("is_dataset").get_to(source.is_dataset);
    noted.at("options").get_to(source.options);
    noted.at("stores_metadata").get_to(source.stores_metadata);
    noted.at("stored_tags").get_to(source.stored_tags);
    noted.at("score_scale").get_to(source.stored_scales);
    noted.at("origins").get_to(source.origins);
    source.origins.at(0).has_stored_plies = noted.at("has_stored_plies");
  }
  return contents;
}

// The notes on each file, by its path.
class Notes {
 public:
  explicit Notes(const Json* notes) {
    if (notes == nullptr) return;
    for (const Json& note : *notes) by_path_.emplace(path_from_json(note.at("path")), &note);
  }

  [[nodiscard]] std::optional<Contents> on(const ListedInput& listed) const {
    const auto found = by_path_.find(listed.path);
    if (found == by_path_.end() || !listed.stamp || found->second->at("identity") != listed.stamp->identity())
      return std::nullopt;
    return contents_from(*found->second);
  }

 private:
  std::unordered_map<std::string, const Json*> by_path_;
};

}  // namespace

Survey::Survey(const std::vector<std::string>& inputs, ReadOptions options, DatasetOpener open_dataset,
               const fs::path& output, Shortcuts shortcuts)
    : options_(std::move(options)), open_dataset_(std::move(open_dataset)) {
  std::vector<ListedInput> listing = list_inputs(inputs, output);
  Namesakes namesakes(listing);
  const Notes notes(shortcuts.notes);
  entries_.reserve(listing.size());
  list_.sources.reserve(listing.size());
  list_.origins.reserve(listing.size());
  auto next = listing.begin();
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const std::size_t sources_before = list_.sources.size();
    std::string advice;
    for (; next != listing.end() && next->input == input; ++next) {
      // A folder without any source is refused before the work, so each is opened up to its first.
      const bool may_stay_closed = next->is_named || list_.sources.size() > sources_before;
      const bool by_name = shortcuts.by_name && may_stay_closed && namesakes.vouch_for(*next);
      std::optional<Contents> contents = by_name ? taken_by_name(*next) : notes.on(*next);
      if (!contents) contents = look_into(*next);
      if (!by_name) namesakes.learn_from(*next, *contents);
      if (advice.empty()) advice = contents->advice;
      add(std::move(*next), std::move(*contents), by_name);
    }
    if (list_.sources.size() == sources_before)
      throw Failure(fmt::format("{}: {}", inputs[input], advice.empty() ? "holds no file of a known format" : advice));
    if (!advice.empty() && advice != workbook_advice)
      list_.advice.push_back(fmt::format("{}: {}", inputs[input], advice));
  }
}

// A file that is being written or removed gives all kinds of errors, of which that is the cause.
Contents Survey::look_into(const ListedInput& listed, const std::set<std::string>* wanted) const {
  try {
    return find_contents(listed, options_, open_dataset_, archives_, wanted);
  } catch (const Failure&) {
    listed.require_unchanged();
    throw;
  }
}

void Survey::add(ListedInput listed, Contents contents, bool is_taken_by_name) {
  const std::size_t first = list_.sources.size();
  for (Source& source : contents.sources) {
    source.input = listed.input;
    list_.add(std::move(source));
  }
  list_.unknown_files.append_range(contents.unknown_files);
  entries_.push_back(
      {std::move(listed), {first, list_.sources.size()}, std::move(contents.unknown_files), is_taken_by_name});
}

Json Survey::notes() const {
  Json notes = Json::array();
  for (const Entry& entry : entries_) {
    if (entry.is_taken_by_name || !entry.listed.stamp || entry.listed.kind == ListedInput::Kind::standard_input)
      continue;
    Json unknown = entry.unknown_files | std::views::transform(path_to_json) | std::ranges::to<Json::array_t>();
    Json sources = Json::array();
    for (std::size_t at = entry.sources.begin; at < entry.sources.end; ++at)
      sources.push_back(note_on(list_.sources[at]));
    notes.push_back({{"path", path_to_json(entry.listed.path)},
                     {"identity", entry.listed.stamp->identity()},
                     {"unknown", std::move(unknown)},
                     {"sources", std::move(sources)}});
  }
  return notes;
}

std::span<const Survey::Entry> Survey::entries_of(SourceSpan sources) const {
  const auto first =
      std::ranges::partition_point(entries_, [&](const Entry& entry) { return entry.sources.end <= sources.begin; });
  return {first, std::partition_point(first, entries_.end(),
                                      [&](const Entry& entry) { return entry.sources.begin < sources.end; })};
}

void Survey::open(SourceSpan sources) {
  for (const Entry& entry : entries_of(sources))
    open_in(entry, {std::max(sources.begin, entry.sources.begin), std::min(sources.end, entry.sources.end)});
}

void Survey::open_in(const Entry& entry, SourceSpan sources) {
  std::set<std::string> wanted;
  for (std::size_t at = sources.begin; at < sources.end; ++at)
    if (!list_.sources[at].reader) wanted.insert(list_.sources[at].name);
  if (wanted.empty()) return;
  const ListedInput& listed = entry.listed;
  Contents contents = look_into(listed, entry.is_taken_by_name ? nullptr : &wanted);
  listed.require_unchanged();
  if (entry.is_taken_by_name && contents.sources.empty()) return;
  if (entry.is_taken_by_name && !is_one_plain_source(listed, contents))
    throw Failure(
        fmt::format("{}: is an archive or a dataset, unlike the other files with its extension, and the parts "
                    "have counted it as one file; give it an extension of its own, and begin again with --force",
                    listed.path));

  // An archive may have two members of one name, so they are matched by their order.
  std::erase_if(contents.sources, [&](const Source& source) { return !wanted.contains(source.name); });
  auto found = contents.sources.begin();
  for (std::size_t at = entry.sources.begin; at < entry.sources.end; ++at) {
    Source& known = list_.sources[at];
    if (!wanted.contains(known.name)) continue;
    if (found == contents.sources.end() || found->name != known.name || found->size != known.size ||
        found->origins.size() != known.origins.size())
      throw Failure(fmt::format("{}: has changed since the run began", known.name));
    found->input = known.input;
    found->first_file = known.first_file;
    std::ranges::copy(found->origins, list_.origins.begin() + known.first_file);
    known = std::move(*found++);
  }
}

void Survey::require_unchanged(SourceSpan sources) const {
  for (const Entry& entry : entries_of(sources))
    if (entry.sources.begin < entry.sources.end) entry.listed.require_unchanged();
}

SourceList find_sources(const std::vector<std::string>& inputs, const ReadOptions& options,
                        const DatasetOpener& open_dataset) {
  return Survey(inputs, options, open_dataset, {}, {}).list();
}

}  // namespace forkscan
