// How many threads to use, and starting them.
#pragma once

#include <functional>
#include <optional>

#include "base/file.hpp"

namespace forkscan {

// The cores that this process may run on, or fewer if a container's quota gives it less time than that.
int usable_cores();
// The lowest CPU quota among a process's control groups and those above them, in cores and rounded up. `memberships` is
// what /proc/self/cgroup says, and `mounted_at` is /sys/fs/cgroup.
std::optional<int> cpu_quota(std::string_view memberships, const fs::path& mounted_at);

// Runs `work` on this thread, with so many threads in all for its TBB algorithms. Throws Failure if one cannot start.
void run_on_threads(int threads, const std::function<void()>& work);

}  // namespace forkscan
