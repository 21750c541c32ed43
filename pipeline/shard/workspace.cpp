#include "shard/workspace.hpp"

#include <fmt/format.h>

#include <set>

#include "base/checksums.hpp"
#include "base/errors.hpp"
#include "shard/folder_lock.hpp"

namespace forkscan {
namespace {

// What a process finds in the folder when it arrives.
enum class FolderState : std::uint8_t {
  unused,        // There is nothing of an earlier run, or only the beginning of its plan.
  same_run,      // An unfinished run has this recipe, and parts that suit this process.
  other_recipe,  // An unfinished run has other inputs or options.
  other_parts,   // An unfinished run has this recipe, but another number of parts.
  dataset,       // There is a manifest, and no run is replacing it.
  stray_shards,  // There are shards, with neither a manifest nor a plan.
};

// Without `parts`, any number of them will do.
FolderState classify(const fs::path& folder, const std::optional<Plan>& plan, const std::optional<Manifest>& finished,
                     const Json& recipe, std::optional<std::size_t> parts) {
  // A plan that is no newer than the manifest is that of a run which died while it tidied up.
  if (finished && (!plan || plan->generation <= finished->generation)) return FolderState::dataset;
  if (!plan) return shard_files(folder).empty() ? FolderState::unused : FolderState::stray_shards;
  if (!recipe_difference(plan->recipe, recipe).empty()) return FolderState::other_recipe;
  return !parts || plan->parts == *parts ? FolderState::same_run : FolderState::other_parts;
}

std::string other_recipe_words(const Json& then, const Json& now) {
  return fmt::format(
      "holds a run with other inputs or options: {}; choose another folder, or replace it with --force and no --resume",
      recipe_difference(then, now));
}

// Why a folder in this state cannot be taken without --force; empty if it can.
std::string objection(FolderState state, const std::optional<Plan>& plan, const Json& recipe, std::size_t parts) {
  switch (state) {
    case FolderState::other_recipe: return other_recipe_words(plan->recipe, recipe);
    case FolderState::other_parts:
      return fmt::format("holds an unfinished run in {} parts, not {}; --resume without --shard finishes it",
                         plan->parts, parts);
    case FolderState::dataset:
    case FolderState::stray_shards: return "holds a dataset; --force replaces it";
    default: return "";
  }
}

}  // namespace

std::string recipe_difference(const Json& then, const Json& now) {
  const Json changes = then == now ? Json::array() : Json::diff(then, now);
  if (changes.empty()) return "";
  const Json::json_pointer place(changes[0].at("path").get<std::string>());
  const auto shown = [&](const Json& recipe) {
    return recipe.contains(place) ? json_text(recipe.at(place)) : "absent";
  };
  if (!place.empty() && place.back() == "-")
    return fmt::format("{} had fewer entries", place.parent_pointer().to_string());
  const Json::json_pointer path = place.parent_pointer() / "path";
  const std::string of_input = path != place && now.contains(path) ? " of " + json_text(now.at(path)) : "";
  return fmt::format("{}{} was {}, and is {}", place.to_string(), of_input, shown(then), shown(now));
}

Workspace::Workspace(fs::path folder) : folder_(std::move(folder)), state_(folder_) { state_.refresh_plan(); }

void Workspace::refuse(std::string_view cause) const { throw Failure(fmt::format("{}: {}", folder_.string(), cause)); }

void Workspace::enter(Json recipe, const std::function<Json()>& survey, Claim claim, Existing existing) {
  constexpr const char* not_shared =
      "is not the folder that rank 0 writes; the ranks need one file system that all see";
  if (claim.follows && !fs::exists(folder_)) refuse(not_shared);
  fs::create_directories(folder_);
  const FolderLock lock(folder_);
  has_locks_ = lock.is_real();
  state_.refresh_plan();
  const std::optional<Manifest> finished =
      fs::exists(folder_ / manifest_name) ? std::optional(parse_manifest(folder_)) : std::nullopt;
  const bool resumes = existing == Existing::resume;
  const FolderState state =
      classify(folder_, plan(), finished, recipe, resumes && !claim.fixed ? std::nullopt : std::optional(claim.parts));

  if (state == FolderState::dataset && resumes) {
    if (!recipe_difference(finished->recipe, recipe).empty()) refuse(other_recipe_words(finished->recipe, recipe));
    read_manifest(folder_);  // This throws if a shard is missing or damaged.
    if (plan()) clear_all_but(finished->shards);
    is_complete_ = true;
    return;
  }
  if (state != FolderState::same_run) {
    if (claim.follows && state == FolderState::other_recipe)
      refuse("rank 0 sees other inputs: " + recipe_difference(plan()->recipe, recipe));
    if (claim.follows) refuse(not_shared);
    if (const std::string cause = objection(state, plan(), recipe, claim.parts);
        !cause.empty() && existing != Existing::replace)
      refuse(cause);
    begin({std::move(recipe), claim.parts, 0, survey()}, finished);
  }
  parts_ = plan()->parts;
  generation_ = plan()->generation;
  take_parts(claim, existing);
}

// A finished dataset stays in place until the new one is complete.
void Workspace::begin(Plan new_plan, const std::optional<Manifest>& finished) {
  if (state_.is_foreign()) refuse("has a folder or file called unfinished that is not forkscan's");
  if (state_.has_locked_part()) refuse("another run is writing it");
  if (finished) new_plan.generation = finished->generation + 1;
  // Without locks the run that is replaced may still be alive, so its shards' names are not used again.
  if (plan() && !has_locks_) new_plan.generation = std::max(new_plan.generation, plan()->generation + 1);
  clear_all_but(finished ? finished->shards : std::vector<Shard>());
  state_.write_plan(std::move(new_plan));
}

void Workspace::take_parts(Claim claim, Existing existing) {
  for (std::size_t part = claim.part; part < parts_; part += claim.parts) {
    const std::string which = parts_ == 1 ? folder_.string() : fmt::format("{} (part {})", folder_.string(), part);
    std::optional<LockedFile> lock = state_.lock_part(part);
    if (!lock) throw Failure(fmt::format("{}: another run is writing it", which));
    if (existing == Existing::refuse && state_.receipt(part, 0))
      throw Failure(fmt::format("{}: has been begun; --resume goes on with it, and --force starts again", which));
    part_locks_.emplace(part, std::move(lock->file));
    own_parts_.push_back(part);
  }
  for (const std::size_t part : own_parts_) {
    state_.set_done(part, false);
    for (std::size_t index = 0; existing == Existing::replace && state_.remove_receipt(part, index); ++index)
      fs::remove(shard_path(part, index));
  }
}

std::vector<Shard> Workspace::finished_shards() const {
  return fs::exists(folder_ / manifest_name) ? parse_manifest(folder_).shards : std::vector<Shard>();
}

// Removes only what forkscan has made.
void Workspace::clear_all_but(const std::vector<Shard>& kept) const {
  std::set<std::string> kept_names;
  for (const Shard& shard : kept) kept_names.insert(shard.file);
  for (const std::string& name : names_in_folder(folder_)) {
    const std::string_view meant = published_name(name);
    if (is_shard_name(meant) ? !kept_names.contains(name) : meant == manifest_name && meant != name)
      fs::remove(folder_ / name);
  }
  state_.clear();
}

fs::path Workspace::shard_path(std::size_t part, std::size_t index) const {
  return folder_ / shard_name(part, index, generation_);
}

std::vector<Receipt> Workspace::sound_receipts(std::size_t part) const {
  std::vector<Receipt> receipts;
  while (std::optional<Receipt> next = state_.receipt(part, receipts.size())) {
    const fs::path path = shard_path(part, receipts.size());
    if (!fs::exists(path) || file_checksum(path) != next->shard.checksum) break;
    receipts.push_back(std::move(*next));
  }
  return receipts;
}

// With locks, no one can replace or complete a run while one of its parts is held.
void Workspace::require_own_plan() {
  if (!has_locks_ && !state_.refresh_plan()) refuse("another run has replaced or completed this one");
}

void Workspace::add_receipt(std::size_t part, std::size_t index, const Receipt& receipt) {
  require_own_plan();
  state_.write_receipt(part, index, receipt);
}

// The lock is closed before anyone can remove it, as NFS would keep it, and its folder, for as long as it is open.
void Workspace::finish_part(std::size_t part) {
  const FolderLock lock(folder_);
  require_own_plan();
  state_.set_done(part, true);
  part_locks_.erase(part);
}

Manifest Workspace::manifest_from_receipts() const {
  Manifest manifest{plan()->recipe, generation_};
  std::set<std::uint32_t> without_plies, with_late_scores;
  for (std::size_t part = 0; part < parts_; ++part) {
    bool has_more = true;
    for (std::size_t index = 0; has_more; ++index) {
      const fs::path path = shard_path(part, index);
      const std::optional<Receipt> found = state_.receipt(part, index);
      if (!found || found->shard.file != path.filename() || !fs::exists(path) ||
          fs::file_size(path) != found->shard.bytes)
        throw Failure(fmt::format("{}: is lost; --resume makes it again", path.string()));
      manifest.tally += found->tally;
      without_plies.insert_range(found->files_without_plies);
      with_late_scores.insert_range(found->files_with_late_scores);
      for (const auto& [file, origin] : found->origins) {
        manifest.origins.resize(std::max<std::size_t>(manifest.origins.size(), std::size_t{file} + 1));
        manifest.origins[file] = origin;
      }
      manifest.shards.push_back(found->shard);
      has_more = found->next.has_value();
    }
  }
  manifest.files_without_plies.assign_range(without_plies);
  for (const std::uint32_t file : with_late_scores) manifest.origins.at(file).add_late_scores();
  // A dataset without rows keeps one shard, which describes it.
  const Shard first = manifest.shards[0];
  std::erase_if(manifest.shards, [](const Shard& shard) { return shard.rows == 0; });
  if (manifest.shards.empty()) manifest.shards.push_back(first);
  return manifest;
}

std::size_t Workspace::try_to_complete(const LastSteps& last_steps) {
  if (is_complete_) return 0;
  const FolderLock lock(folder_);
  if (!state_.refresh_plan()) {
    is_complete_ = fs::exists(folder_ / manifest_name) && parse_manifest(folder_).generation == generation_;
    if (!is_complete_) refuse("another process has replaced this run, or has thrown it away");
    return 0;
  }
  if (const std::size_t done = state_.parts_done(); done < parts_) return parts_ - done;

  Manifest manifest = manifest_from_receipts();
  last_steps.fill_in(manifest);
  try {
    last_steps.approve(manifest);
  } catch (const Failure&) {
    clear_all_but(finished_shards());
    throw;
  }
  write_manifest(folder_, manifest);
  clear_all_but(manifest.shards);
  is_complete_ = true;
  return 0;
}

std::size_t Workspace::parts_unclaimed() {
  const FolderLock lock(folder_);
  return state_.refresh_plan() ? parts_ - std::min(parts_, state_.parts_ever_locked()) : 0;
}

}  // namespace forkscan
