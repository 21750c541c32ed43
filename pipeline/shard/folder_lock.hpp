// Lets one process at a time change what a folder holds.
#pragma once

#include "base/locks.hpp"
#include "base/staged_file.hpp"

namespace forkscan {

class FolderLock {
 public:
  // Waits for its turn.
  explicit FolderLock(const fs::path& folder);

  // Else the file system has no locks. Processes then take turns by creating a file, which is atomic everywhere.
  [[nodiscard]] bool is_real() const { return locked_.is_locked; }

 private:
  LockedFile locked_;  // Closed after its name is gone.
  TemporaryFile name_;
  std::optional<TemporaryFile> turn_;
};

}  // namespace forkscan
