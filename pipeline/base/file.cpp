#include "base/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <utility>

#include "base/errors.hpp"

namespace forkscan {
namespace {

// A write can end anywhere, also within a part.
std::span<iovec> without_first_bytes(std::span<iovec> parts, std::size_t count) {
  for (; !parts.empty() && parts[0].iov_len <= count; parts = parts.subspan(1)) count -= parts[0].iov_len;
  if (count > 0) parts[0] = {static_cast<char*>(parts[0].iov_base) + count, parts[0].iov_len - count};
  return parts;
}

}  // namespace

File::File(const fs::path& path, int flags) : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)), name_(path) {
  if (descriptor_ < 0) fail_with_errno(name_, (flags & O_CREAT) != 0 ? "create" : "open");
}

File::File(int descriptor, std::string name)
    : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)), name_(std::move(name)) {
  if (descriptor_ < 0) fail_with_errno(name_, "open");
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t File::read(char* out, std::size_t size) const {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t got = ::read(descriptor_, out + done, size - done);
    if (got == 0) break;
    if (got > 0) done += got;
    else if (errno != EINTR) fail_with_errno(name_, "read");
  }
  return done;
}

void File::read_at(std::uint64_t offset, std::span<std::byte> out) const {
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t got = pread(descriptor_, out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) throw Failure(fmt::format("{}: ends before byte {}", name_, offset + done));
    if (got > 0) done += got;
    else if (errno != EINTR) fail_with_errno(name_, "read");
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor_, bytes.data(), bytes.size());
    if (put >= 0) bytes.remove_prefix(put);
    else if (errno != EINTR) fail_with_errno(name_, "write");
  }
}

void File::write_at(std::uint64_t offset, std::span<const std::span<const std::byte>> parts) const {
  std::vector<iovec> all;
  all.reserve(parts.size());
  for (const std::span<const std::byte> part : parts) all.push_back({const_cast<std::byte*>(part.data()), part.size()});
  for (std::span left(all); !left.empty();) {
    const int count = static_cast<int>(std::min<std::size_t>(left.size(), IOV_MAX));
    const ssize_t put = pwritev(descriptor_, left.data(), count, static_cast<off_t>(offset));
    if (put < 0 && errno != EINTR) fail_with_errno(name_, "write");
    if (put < 0) continue;
    offset += put;
    left = without_first_bytes(left, put);
  }
}

void File::resize(std::uint64_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail_with_errno(name_, "write");
}

void File::seek(std::uint64_t offset) const {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail_with_errno(name_, "seek");
}

// This is only a hint. If the disk fails, sync() says so.
void File::start_sync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_with_errno(name_, "write");
}

std::uint64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_with_errno(name_, "read");
  return status.st_size;
}

FileStamp::FileStamp(const struct stat& status)
    : size(status.st_size),
      written(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
      status_changed(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) {}

std::string FileStamp::identity() const {
  return fmt::format("{} bytes, changed at {}.{:09}", size, written.first, written.second);
}

std::optional<FileStamp> stamp_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(FileStamp(status)) : std::nullopt;
}

void require_absent(const fs::path& output, bool force) {
  if (!force && fs::exists(output)) throw Failure(fmt::format("{}: exists; --force replaces it", output.string()));
}

std::string read_file(const fs::path& path) {
  const File file(path, O_RDONLY);
  std::string bytes(file.size(), '\0');
  bytes.resize(file.read(bytes.data(), bytes.size()));
  return bytes;
}

// Not by std::filesystem, which takes every path apart.
std::vector<std::string> names_in_folder(const fs::path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) fail_with_errno(folder.string(), "open");
  std::vector<std::string> names;
  for (errno = 0; const dirent* entry = readdir(listing.get()); errno = 0)
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  if (errno != 0) fail_with_errno(folder.string(), "read");
  std::ranges::sort(names);
  return names;
}

}  // namespace forkscan
