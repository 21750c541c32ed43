// The files in which an unfinished run keeps its state.
//
//   unfinished/plan.json   the recipe and the number of parts; a process with another is refused
//   unfinished/P.lock      held by the process that works on part P
//   unfinished/P-N.json    the receipt for shard N of part P: its checksum, and where in the input the next begins
//   unfinished/P.done      part P has all its shards
#pragma once

#include "base/locks.hpp"
#include "shard/manifest.hpp"

namespace forkscan {

// A place in the input: the slice at `offset` of a source, less the first `skip` rows that it gives.
struct Cursor {
  std::size_t source = 0;
  std::uint64_t offset = 0, skip = 0;
};

struct Receipt {
  Shard shard;
  Tally tally;
  std::vector<std::uint32_t> files_without_plies;
  std::optional<Cursor> next;               // None after a part's last shard.
  std::map<std::uint32_t, Origin> origins;  // With the last shard, those of the sources that begin in its part.
  std::vector<std::uint32_t> files_with_late_scores;  // See Origin::add_late_scores().
};

struct Plan {
  Json recipe;
  std::size_t parts = 1;
  std::uint64_t generation = 0;
  Json survey;  // What the first process found out about the inputs.
};

class RunState {
 public:
  explicit RunState(const fs::path& folder) : path_(folder / unfinished_name) {}

  // Whether its name is taken by something that forkscan has not made.
  [[nodiscard]] bool is_foreign() const;
  // Removes forkscan's files, and the folder if that leaves it empty.
  void clear() const;

  // Reads the plan, unless it is the one that this has last read or written. Returns whether it was.
  bool refresh_plan();
  [[nodiscard]] const std::optional<Plan>& plan() const { return plan_; }
  void write_plan(Plan plan);

  // Nothing if another process holds it.
  [[nodiscard]] std::optional<LockedFile> lock_part(std::size_t part) const;
  [[nodiscard]] bool has_locked_part() const;
  [[nodiscard]] std::size_t parts_ever_locked() const { return count_files(".lock"); }

  [[nodiscard]] std::optional<Receipt> receipt(std::size_t part, std::size_t index) const;
  void write_receipt(std::size_t part, std::size_t index, const Receipt& receipt) const;
  // False if there was none.
  [[nodiscard]] bool remove_receipt(std::size_t part, std::size_t index) const;

  void set_done(std::size_t part, bool is_done) const;
  [[nodiscard]] std::size_t parts_done() const { return count_files(".done"); }
  // The others, as sbatch --array takes them: "2,5-7". It needs a plan.
  [[nodiscard]] std::string parts_not_done() const;

 private:
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t count_files(std::string_view suffix) const;
  [[nodiscard]] fs::path receipt_path(std::size_t part, std::size_t index) const;

  fs::path path_;
  std::string plan_text_;
  std::optional<Plan> plan_;
};

// Throws Failure, and names the parts that are left, if a run has begun in `folder` and has not written its manifest.
void require_finished(const fs::path& folder);

}  // namespace forkscan
