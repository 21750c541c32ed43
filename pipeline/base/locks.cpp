#include "base/locks.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>

#include "base/errors.hpp"

namespace forkscan {
namespace {

std::atomic<bool> lacked_locks = false;

bool still_named(const File& file, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(file.descriptor(), &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

// Lustre without `flock` says ENOSYS, NFS without its lock daemon ENOLCK, and a kernel without these locks EINVAL.
bool means_no_locks(int error) { return error == ENOSYS || error == ENOLCK || error == EOPNOTSUPP || error == EINVAL; }

}  // namespace

std::optional<LockedFile> lock_file(const fs::path& path, bool wait) {
  while (true) {
    File file(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    struct flock whole{};
    whole.l_type = F_WRLCK;
    // A lock of this kind outlives other descriptors of the same file, such as HDF5's, and works over NFS.
    if (fcntl(file.descriptor(), wait ? F_OFD_SETLKW : F_OFD_SETLK, &whole) == 0) {
      if (still_named(file, path)) return LockedFile{std::move(file), true};
      continue;  // Its last holder has renamed or removed it.
    }
    if (errno == EAGAIN || errno == EACCES) return std::nullopt;
    if (means_no_locks(errno)) {
      lacked_locks = true;
      return LockedFile{std::move(file), false};
    }
    if (errno != EINTR && errno != ESTALE) fail_with_errno(path.string(), "lock");
  }
}

bool has_lacked_locks() { return lacked_locks; }

}  // namespace forkscan
