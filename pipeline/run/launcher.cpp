#include "run/launcher.hpp"

#include <cstdlib>

#include "base/text.hpp"

namespace forkscan {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

std::optional<std::size_t> number_in_environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? std::nullopt : to_number<std::size_t>(value);
}

// A batch script is no task: it has SLURM_NTASKS, but no step. Under `srun --pty` only one task has the user's shell.
std::optional<SlurmTask> slurm_task_in_environment() {
  const auto number = number_in_environment("SLURM_PROCID"), tasks = number_in_environment("SLURM_STEP_NUM_TASKS");
  if (!number || !tasks || *number >= *tasks || is_set("SLURM_PTY_PORT")) return std::nullopt;
  return SlurmTask{*number, *tasks, is_set("SLURM_SRUN_COMM_PORT")};
}

}  // namespace

// Under Slurm, mpirun starts its helpers with srun. Its ranks inherit their variables, which say nothing of the ranks.
Launcher Launcher::from_environment() {
  if (const auto ranks = number_in_environment("OMPI_COMM_WORLD_SIZE")) return {Protocol::open_mpi, *ranks};
  const std::optional<SlurmTask> task = slurm_task_in_environment();
  if (const auto ranks = number_in_environment("PMI_SIZE")) {
    const bool is_srun = task && !is_set("MPI_LOCALNRANKS") && task->tasks == *ranks;  // MPICH's mpiexec sets that.
    return {Protocol::mpich, *ranks, is_srun ? task : std::nullopt};
  }
  if (!task) return {};
  return {is_set("PMIX_RANK") ? Protocol::open_mpi : Protocol::none, task->tasks, task};
}

}  // namespace forkscan
