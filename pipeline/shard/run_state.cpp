#include "shard/run_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/staged_file.hpp"
#include "base/text.hpp"

namespace forkscan {
namespace {

// A lock, a mark or a receipt.
bool belongs_to_a_part(std::string_view name) {
  const auto take_number = [&] { return !take_while(name, is_digit).empty(); };
  return take_number() &&
         (is_one_of(name, {".lock", ".done"}) || (take(name, "-") && take_number() && name == ".json"));
}

// NFS and FUSE keep a removed file under such a name until it is closed.
bool is_being_removed(std::string_view name) { return name.starts_with(".nfs") || name.starts_with(".fuse_hidden"); }

// Another process may remove it at any time.
std::optional<std::string> text_of(const fs::path& path) {
  try {
    if (fs::is_regular_file(path)) return read_file(path);
  } catch (const Failure&) {
    if (fs::exists(path)) throw;
  }
  return std::nullopt;
}

template <class Convert>
auto parsed_state(const fs::path& path, std::string_view text, Convert convert) {
  std::string cause = "it nests more than 1,000 deep";
  try {
    if (!nests_too_deep(text)) return convert(parse_counts(text));
  } catch (const Json::exception& error) {
    cause = error.what();
  }
  throw Failure(fmt::format(
      "{}: is damaged, or was not written by this version of forkscan ({}); remove its folder to start afresh",
      path.string(), cause));
}

Plan plan_from(Json json) {
  return {std::move(json.at("recipe")), json.at("part_count"), json.at("generation"), std::move(json.at("survey"))};
}

Receipt receipt_from(const Json& json) {
  Receipt receipt{json.at("shard"), json.at("counts"), json.at("files_without_plies")};
  if (const Json& next = json.at("next"); !next.is_null()) receipt.next = {next.at(0), next.at(1), next.at(2)};
  json.at("sources").get_to(receipt.origins);
  json.at("files_with_late_scores").get_to(receipt.files_with_late_scores);
  return receipt;
}

}  // namespace

// A listing makes an NFS client ask its server, which looking for one name does not.
std::vector<std::string> RunState::names() const {
  return fs::is_directory(path_) ? names_in_folder(path_) : std::vector<std::string>();
}

std::size_t RunState::count_files(std::string_view suffix) const {
  return std::ranges::count_if(
      names(), [&](std::string_view name) { return belongs_to_a_part(name) && name.ends_with(suffix); });
}

// The plan is the first of its files to be written, and the last to be removed.
bool RunState::is_foreign() const {
  const fs::file_status status = fs::symlink_status(path_);
  if (plan_ || !fs::exists(status)) return false;
  return !fs::is_directory(status) || !std::ranges::all_of(names(), [](std::string_view name) {
    return published_name(name) == plan_name || is_being_removed(name);
  });
}

void RunState::clear() const {
  if (is_foreign()) return;
  for (const std::string& name : names())
    if (const std::string_view meant = published_name(name);
        belongs_to_a_part(meant) || (meant == plan_name && meant != name))
      fs::remove(path_ / name);
  fs::remove(path_ / plan_name);
  // The file system may take a moment to see that a lock has been closed.
  for (int tries = 0; rmdir(path_.c_str()) != 0 && tries < 100 && std::ranges::any_of(names(), is_being_removed);
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  rmdir(path_.c_str());
}

bool RunState::refresh_plan() {
  std::optional<std::string> text = text_of(path_ / plan_name);
  if (plan_ && text == plan_text_) return true;
  plan_ = text ? std::optional(parsed_state(path_ / plan_name, *text, plan_from)) : std::nullopt;
  plan_text_ = std::move(text).value_or("");
  return false;
}

void RunState::write_plan(Plan plan) {
  plan_text_ = fmt::format(R"({{"part_count": {}, "generation": {}, "recipe": {}, "survey": {}}})", plan.parts,
                           plan.generation, json_text(plan.recipe), json_text(plan.survey));
  plan_ = std::move(plan);
  fs::create_directory(path_);
  write_file(path_ / plan_name, plan_text_);
}

std::optional<LockedFile> RunState::lock_part(std::size_t part) const {
  return lock_file(path_ / fmt::format("{}.lock", part), false);
}

bool RunState::has_locked_part() const {
  return std::ranges::any_of(names(), [&](const std::string& name) {
    return belongs_to_a_part(name) && name.ends_with(".lock") && !lock_file(path_ / name, false);
  });
}

fs::path RunState::receipt_path(std::size_t part, std::size_t index) const {
  return path_ / fmt::format("{}-{}.json", part, index);
}

std::optional<Receipt> RunState::receipt(std::size_t part, std::size_t index) const {
  const std::optional<std::string> text = text_of(receipt_path(part, index));
  return text ? std::optional(parsed_state(receipt_path(part, index), *text, receipt_from)) : std::nullopt;
}

void RunState::write_receipt(std::size_t part, std::size_t index, const Receipt& receipt) const {
  Json json{{"shard", receipt.shard},
            {"counts", receipt.tally},
            {"files_without_plies", receipt.files_without_plies},
            {"files_with_late_scores", receipt.files_with_late_scores},
            {"next", nullptr},
            {"sources", receipt.origins}};
  if (receipt.next) json["next"] = {receipt.next->source, receipt.next->offset, receipt.next->skip};
  write_file(receipt_path(part, index), json_text(json));
}

bool RunState::remove_receipt(std::size_t part, std::size_t index) const {
  return fs::remove(receipt_path(part, index));
}

void RunState::set_done(std::size_t part, bool is_done) const {
  const fs::path mark = path_ / fmt::format("{}.done", part);
  if (is_done) File(mark, O_WRONLY | O_CREAT).sync();
  else fs::remove(mark);
}

std::string RunState::parts_not_done() const {
  const std::size_t parts = plan_.value().parts;
  std::set<std::size_t> gap_ends{parts};
  for (const std::string_view name : names())
    if (belongs_to_a_part(name) && name.ends_with(".done"))
      gap_ends.insert(std::min(parts, to_number<std::size_t>(name.substr(0, name.find('.'))).value_or(parts)));
  std::vector<std::string> gaps;
  for (std::size_t first = 0; const std::size_t end : gap_ends) {
    if (end > first) gaps.push_back(end == first + 1 ? fmt::to_string(first) : fmt::format("{}-{}", first, end - 1));
    first = end + 1;
  }
  return fmt::to_string(fmt::join(gaps, ","));
}

void require_finished(const fs::path& folder) {
  if (fs::exists(folder / manifest_name)) return;
  RunState state(folder);
  state.refresh_plan();
  if (!state.plan()) return;
  const std::string left = state.parts_not_done();
  if (state.plan()->parts == 1 || left.empty())
    throw Failure(fmt::format("{}: is not complete; run its command again with --resume", folder.string()));
  throw Failure(fmt::format("{}: is not complete; of its {} parts, run {}, or its command again with --resume",
                            folder.string(), state.plan()->parts, left));
}

}  // namespace forkscan
