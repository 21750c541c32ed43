// The processes that one launcher has started. MPI is used for no more than this.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "run/launcher.hpp"

namespace forkscan {

struct MpiPlugin;

class Team {
 public:
  // A team of one.
  Team() = default;
  // The team of an MPI launcher, if one has started this process. Throws Failure if it has, and MPI is missing. Tasks
  // of srun that cannot use MPI are each a team of one, which knows its task.
  static Team launched();

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::optional<SlurmTask>& slurm_task() const { return slurm_task_; }
  // Waits for all, and gives every rank's message to each.
  [[nodiscard]] std::vector<std::string> gather(const std::string& message) const;
  // Runs `work` and waits for all. If it throws on any rank, the first such error is thrown on every rank.
  void together(const std::function<void()>& work) const;
  // Call once, after the last gather(), on every rank.
  void leave() const;

 private:
  const MpiPlugin* mpi_ = nullptr;
  std::size_t rank_ = 0, size_ = 1;
  std::optional<SlurmTask> slurm_task_;
};

// Says so if a launcher has left this rank one core while others stay idle.
void warn_if_bound(const Team& team);

}  // namespace forkscan
