// Keeping processes apart, also on file systems that have no locks.
#pragma once

#include <optional>

#include "base/file.hpp"

namespace forkscan {

struct LockedFile {
  File file;
  bool is_locked;  // Else the file system has no locks, and the caller must be safe without.
};

// Opens `path`, creating it, and holds it against all other processes until it is closed, or its process dies.
// Without `wait`, gives nothing if another holds it.
std::optional<LockedFile> lock_file(const fs::path& path, bool wait);

// Whether any call of lock_file() has had to do without.
bool has_lacked_locks();

}  // namespace forkscan
