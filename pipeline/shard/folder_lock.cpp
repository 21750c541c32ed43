#include "shard/folder_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/clock.hpp"
#include "base/errors.hpp"

namespace forkscan {
namespace {

constexpr const char *lock_name = ".forkscan.lock", *turn_name = ".forkscan.turn";
// A turn takes milliseconds. One that is seen to last this long belongs to a process that was killed.
constexpr double longest_turn_seconds = 20;

bool create_anew(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EEXIST) fail_with_errno(path.string(), "create");
  return descriptor >= 0 && close(descriptor) == 0;
}

// By this process's own clock, since that of the file server may differ.
void wait_for_turn(const fs::path& path) {
  fs::file_time_type began;
  std::error_code ended;
  for (double since = wall_seconds(); !create_anew(path); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (const fs::file_time_type now = fs::last_write_time(path, ended); now != began) {
      began = now;
      since = wall_seconds();
    } else if (wall_seconds() - since > longest_turn_seconds) {
      unlink(path.c_str());
    }
  }
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder)
    : locked_(lock_file(folder / lock_name, true).value()), name_(folder / lock_name) {
  if (is_real()) return;
  wait_for_turn(folder / turn_name);
  turn_.emplace(folder / turn_name);
}

}  // namespace forkscan
