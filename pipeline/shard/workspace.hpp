// A folder while its dataset is being made, by any number of processes that share nothing but the folder. The first
// writes a plan, each takes its parts, and whoever finishes the last part writes the manifest and removes the state.
#pragma once

#include <functional>

#include "shard/run_state.hpp"

namespace forkscan {

enum class Existing : std::uint8_t { refuse, replace, resume };

// The first place where two recipes differ, in words; empty if there is none. The order of keys does not count.
std::string recipe_difference(const Json& then, const Json& now);

class Workspace {
 public:
  struct Claim {
    std::size_t part = 0, parts = 1;
    bool fixed = false;    // If false, the process is one of `parts` equals, which share out an earlier run's parts.
    bool follows = false;  // Another process of this job has been here, and has begun the run if there was need.
  };

  // What must be done before the manifest is written. Either may throw Failure.
  struct LastSteps {
    std::function<void(Manifest&)> fill_in;        // The run can still be resumed after that.
    std::function<void(const Manifest&)> approve;  // The run is thrown away after that.
  };

  // This only looks.
  explicit Workspace(fs::path folder);
  [[nodiscard]] const std::optional<Plan>& plan() const { return state_.plan(); }

  // Joins the run that is there, or begins one. Throws Failure, having changed nothing, if the folder holds other work
  // or another process has one of the parts.
  void enter(Json recipe, const std::function<Json()>& survey, Claim claim, Existing existing);

  [[nodiscard]] std::size_t parts() const { return parts_; }
  // Those of this process. None if the dataset is complete already.
  [[nodiscard]] const std::vector<std::size_t>& own_parts() const { return own_parts_; }
  [[nodiscard]] fs::path shard_path(std::size_t part, std::size_t index) const;

  // Those of the shards, from the first on, that are in place and sound.
  [[nodiscard]] std::vector<Receipt> sound_receipts(std::size_t part) const;
  // Before its shard is published, so that no shard in place is ever made twice.
  void add_receipt(std::size_t part, std::size_t index, const Receipt& receipt);
  void finish_part(std::size_t part);

  // Writes the manifest if all parts are done, and returns how many are not.
  std::size_t try_to_complete(const LastSteps& last_steps);
  // Those that no process has come for.
  [[nodiscard]] std::size_t parts_unclaimed();

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  [[nodiscard]] std::vector<Shard> finished_shards() const;
  void begin(Plan new_plan, const std::optional<Manifest>& finished);
  void take_parts(Claim claim, Existing existing);
  void require_own_plan();
  [[nodiscard]] Manifest manifest_from_receipts() const;
  void clear_all_but(const std::vector<Shard>& kept) const;

  fs::path folder_;
  RunState state_;
  bool has_locks_ = true, is_complete_ = false;
  std::size_t parts_ = 1;
  std::uint64_t generation_ = 0;
  std::vector<std::size_t> own_parts_;
  std::map<std::size_t, File> part_locks_;
};

}  // namespace forkscan
