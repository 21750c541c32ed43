#include "run/team.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <unistd.h>

#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "run/mpi_loader.hpp"

namespace forkscan {
namespace {

// Nothing for a task of srun that must do without. An MPI that does not speak srun's protocol would abort.
const MpiPlugin* mpi_for(const Launcher& launcher) {
  if (launcher.protocol == Launcher::Protocol::none) return nullptr;
  try {
    const LoadedMpi mpi = load_mpi();
    return !launcher.task || mpi.protocol == launcher.protocol ? mpi.plugin : nullptr;
  } catch (const Failure& failure) {
    if (launcher.task) return nullptr;
    throw Failure(fmt::format(
        "started as one of several MPI ranks, but {}; to do without MPI, give each process --shard I/N or --alone",
        failure.what()));
  }
}

}  // namespace

Team Team::launched() {
  Team team;
  const Launcher launcher = Launcher::from_environment();
  if (launcher.ranks <= 1) return team;
  team.mpi_ = mpi_for(launcher);
  if (team.mpi_ == nullptr) {
    team.slurm_task_ = launcher.task;
    return team;
  }
  int rank = 0, size = 0;
  team.mpi_->start(&rank, &size);
  if (std::cmp_not_equal(size, launcher.ranks)) {
    team.leave();
    const std::optional<fs::path> script = script_that_adds_mpi();
    throw Failure(fmt::format("the launcher belongs to another MPI than forkscan's plugin; use that MPI's mpirun{}",
                              script ? ", or load this one and run " + script->string() : ""));
  }
  team.rank_ = rank;
  team.size_ = size;
  return team;
}

std::vector<std::string> Team::gather(const std::string& message) const {
  if (mpi_ == nullptr) return {message};
  std::vector<int> sizes(size_), starts(size_);
  mpi_->gather_sizes(static_cast<int>(message.size()), sizes.data());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(starts.back() + sizes.back(), '\0');
  mpi_->gather_bytes(message.data(), sizes[rank_], all.data(), sizes.data(), starts.data());
  std::vector<std::string> messages;
  for (std::size_t rank = 0; rank < size_; ++rank) messages.push_back(all.substr(starts[rank], sizes[rank]));
  return messages;
}

void Team::together(const std::function<void()>& work) const {
  if (mpi_ == nullptr) return work();
  std::string outcome;  // The exit status as a digit, then the message.
  try {
    work();
  } catch (const UsageError& error) {
    outcome = fmt::format("2{}", error.what());
  } catch (const std::exception& error) {
    outcome = fmt::format("1rank {}: {}", rank_, error.what());
  }
  for (const std::string& message : gather(outcome)) {
    if (message.starts_with('2')) throw UsageError(message.substr(1));
    if (message.starts_with('1')) throw Failure(message.substr(1));
  }
}

void Team::leave() const {
  if (mpi_ != nullptr) mpi_->finish();
}

void warn_if_bound(const Team& team) {
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  // Open MPI binds to a core, which may be two hardware threads.
  const int allowed = tbb::info::default_concurrency();
  const Launcher launcher = Launcher::from_environment();
  const bool is_mpi = launcher.protocol != Launcher::Protocol::none && !team.slurm_task();
  if (is_mpi && allowed <= 2 && allowed < cores && team.rank() == 0)
    say(
        fmt::format("warning: the launcher has bound this rank to one core of {}; unless each core has a rank, use "
                    "mpirun --bind-to none, or srun --cpus-per-task",
                    cores));
}

}  // namespace forkscan
