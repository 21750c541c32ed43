// What the environment says of the launcher that has started this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace forkscan {

// One of the processes of one `srun`.
struct SlurmTask {
  std::size_t number, tasks;
  bool others_are_running;  // Else the variables are not srun's own, and the others may come at any time.
};

struct Launcher {
  // The way in which it lets ranks find each other.
  enum class Protocol : std::uint8_t { none, open_mpi, mpich };

  Protocol protocol = Protocol::none;
  std::size_t ranks = 0;          // 0 without a launcher.
  std::optional<SlurmTask> task;  // Where the ranks are srun's tasks, which then need no MPI to know their parts.

  static Launcher from_environment();
};

}  // namespace forkscan
