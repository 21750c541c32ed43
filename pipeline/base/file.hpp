// Files whose every failure is reported.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forkscan {

namespace fs = std::filesystem;

class File {
 public:
  File(const fs::path& path, int flags);
  // Works on a copy of `descriptor`, such as standard input's.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // Less than `size` only at the end of the file.
  std::size_t read(char* out, std::size_t size) const;
  // Throws Failure unless it fills `out`.
  void read_at(std::uint64_t offset, std::span<std::byte> out) const;
  void write(std::string_view bytes) const;
  // The parts one after another, from `offset` on. Several threads may call this at once.
  void write_at(std::uint64_t offset, std::span<const std::span<const std::byte>> parts) const;
  void resize(std::uint64_t size) const;
  void seek(std::uint64_t offset) const;
  // Lets the disk begin on what has been written, so that sync() has less to wait for.
  void start_sync() const;
  void sync() const;
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::string name_;
};

// What tells that a file has changed, without reading it.
struct FileStamp {
  explicit FileStamp(const struct stat& status);

  // Its size and the time when it was written, in words. A copy can have the same.
  [[nodiscard]] std::string identity() const;
  friend bool operator==(const FileStamp&, const FileStamp&) = default;

  std::uint64_t size;
  // In seconds and nanoseconds. Programs can set the first, but not the second.
  std::pair<std::int64_t, std::int64_t> written, status_changed;
};

// Nothing unless it is a regular file.
std::optional<FileStamp> stamp_of(const fs::path& path);

void require_absent(const fs::path& output, bool force);
std::string read_file(const fs::path& path);
// In their order.
std::vector<std::string> names_in_folder(const fs::path& folder);

}  // namespace forkscan
