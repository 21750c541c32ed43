#include "base/threads.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <fstream>
#include <list>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace forkscan {
namespace {

// Version 2 of control groups has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max" or -1.
std::optional<int> quota_of_group(const fs::path& group) {
  double quota = 0, period = 0;
  if (std::ifstream both(group / "cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min(std::ceil(quota / period), 1e6));
}

bool has_cpu_controller(std::string_view controllers) {
  while (!controllers.empty())
    if (take_until(controllers, ',') == "cpu") return true;
  return false;
}

// A thread that does an arena's tasks for as long as this lives. TBB's own workers start each other, where a failure
// cannot be caught and aborts the program.
class ArenaThread {
 public:
  explicit ArenaThread(tbb::task_arena& arena)
      : unfinished_(arena.execute([this] { return group_.defer([] {}); })),
        thread_([this, &arena] { arena.execute([this] { group_.wait(); }); }) {}
  ArenaThread(const ArenaThread&) = delete;
  ArenaThread& operator=(const ArenaThread&) = delete;
  ~ArenaThread() {
    unfinished_ = {};
    thread_.join();
  }

 private:
  tbb::task_group group_;
  tbb::task_handle unfinished_;  // While a thread waits for a task that is never run, it takes others.
  std::thread thread_;
};

}  // namespace

std::optional<int> cpu_quota(std::string_view memberships, const fs::path& mounted_at) {
  std::optional<int> lowest;
  while (!memberships.empty()) {
    std::string_view line = take_until(memberships, '\n');  // NUMBER:CONTROLLERS:PATH
    take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    if (!controllers.empty() && !has_cpu_controller(controllers)) continue;
    // A container may see its own group at the top, and the path may then not exist.
    fs::path group = controllers.empty() ? mounted_at : mounted_at / "cpu";
    for (const fs::path& step : "." / fs::path(line).relative_path())
      if (const std::optional<int> quota = quota_of_group(group /= step))
        lowest = std::min(*quota, lowest.value_or(*quota));
  }
  return lowest;
}

int usable_cores() {
  static const int cores = [] {
    std::string memberships;
    std::getline(std::ifstream("/proc/self/cgroup"), memberships, '\0');
    const int allowed = tbb::info::default_concurrency();
    return std::min(allowed, cpu_quota(memberships, "/sys/fs/cgroup").value_or(allowed));
  }();
  return cores;
}

void run_on_threads(int threads, const std::function<void()>& work) {
  tbb::task_arena arena(threads, threads);  // With no place for a worker of TBB's.
  std::list<ArenaThread> others;
  try {
    while (std::ssize(others) + 1 < threads) others.emplace_back(arena);
  } catch (const std::system_error& error) {
    throw Failure(
        fmt::format("cannot start thread {} of {}: {}; raise the limits on processes and memory, or use fewer",
                    others.size() + 2, threads, error.code().message()));
  }
  arena.execute(work);
}

}  // namespace forkscan
