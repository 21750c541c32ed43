// Files that appear whole or not at all, and leave nothing behind.
#pragma once

#include <mutex>
#include <optional>

#include "base/file.hpp"

namespace forkscan {

fs::path system_temporary_folder();

// For a program that is about to end without unwinding. Hold defer_signals() until then, and no thread makes another.
void remove_temporary_files();
// Makes Ctrl-C and its like remove all temporary files first. Call before any other thread starts.
void remove_temporary_files_on_signals();
// While this is held, those signals wait.
[[nodiscard]] std::unique_lock<std::recursive_mutex> defer_signals();

// Removes a file when it ends, or a signal ends the program.
class TemporaryFile {
 public:
  explicit TemporaryFile(fs::path path);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const fs::path& path() const { return path_; }
  // It is then no longer temporary.
  void rename_to(const fs::path& destination);

 private:
  fs::path path_;
  bool is_renamed_ = false;
};

// A file that is written under a hidden name beside its own, and is removed unless it is published.
class StagedFile {
 public:
  // Fails if another process is writing the same file. Without locks that cannot be known, and each writes its own.
  explicit StagedFile(const fs::path& destination);

  [[nodiscard]] const fs::path& path() const { return hidden_->path(); }
  [[nodiscard]] const File& file() const { return *file_; }
  void publish();

 private:
  fs::path destination_;
  std::optional<File> file_;  // Holds the lock until the name is gone.
  std::optional<TemporaryFile> hidden_;
};

// For the hidden name of a staged file, the name that it was to get; for any other, itself.
std::string_view published_name(std::string_view name);

// A new file in `folder` that is gone once it is closed, however the program ends. Errors call it `name`.
File nameless_file(const fs::path& folder, const std::string& name);

void write_file(const fs::path& path, std::string_view bytes);

}  // namespace forkscan
