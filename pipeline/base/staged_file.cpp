#include "base/staged_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include "base/errors.hpp"
#include "base/locks.hpp"

namespace forkscan {
namespace {

constexpr std::string_view staged_suffix = ".partial";

struct TemporaryFiles {
  std::recursive_mutex mutex;
  std::set<fs::path> paths;
};

// Never destroyed: a signal may come while the program exits.
TemporaryFiles& temporary_files() {
  static auto* const files = new TemporaryFiles;
  return *files;
}

[[noreturn]] void clean_up_after(sigset_t signals) {
  int signal = 0;
  sigwait(&signals, &signal);
  const auto undisturbed = defer_signals();
  remove_temporary_files();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  raise(signal);
  _exit(128 + signal);  // The first process of a container survives its own signal.
}

}  // namespace

void remove_temporary_files() {
  const auto undisturbed = defer_signals();
  for (const fs::path& path : temporary_files().paths) unlink(path.c_str());
}

void remove_temporary_files_on_signals() {
  temporary_files();              // Later there may be no memory to make the list.
  std::signal(SIGXFSZ, SIG_IGN);  // A size limit then fails the write, as a full disk does.
  sigset_t signals;
  sigemptyset(&signals);
  // Batch systems announce the end of a job's time with the last three.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2}) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  try {
    std::thread(clean_up_after, signals).detach();
  } catch (const std::system_error& error) {
    throw Failure(fmt::format("cannot start a thread: {}", error.code().message()));
  }
}

std::unique_lock<std::recursive_mutex> defer_signals() { return std::unique_lock(temporary_files().mutex); }

TemporaryFile::TemporaryFile(fs::path path) : path_(std::move(path)) {
  const auto undisturbed = defer_signals();
  temporary_files().paths.insert(path_);
}

TemporaryFile::~TemporaryFile() {
  if (is_renamed_) return;
  const auto undisturbed = defer_signals();
  unlink(path_.c_str());
  temporary_files().paths.erase(path_);
}

void TemporaryFile::rename_to(const fs::path& destination) {
  const auto undisturbed = defer_signals();
  if (rename(path_.c_str(), destination.c_str()) != 0) fail_with_errno(destination.string(), "write");
  is_renamed_ = true;
  temporary_files().paths.erase(path_);
}

StagedFile::StagedFile(const fs::path& destination) : destination_(fs::weakly_canonical(fs::absolute(destination))) {
  if (fs::exists(destination_) && !fs::is_regular_file(destination_))
    throw Failure(fmt::format("{}: is no regular file, and cannot be replaced", destination.string()));
  if (!fs::is_directory(destination_.parent_path()))
    throw Failure(fmt::format("{}: its folder does not exist", destination.string()));
  const auto hidden_path = [&](std::string_view mark) {
    return destination_.parent_path() / fmt::format(".{}{}{}", destination_.filename().string(), mark, staged_suffix);
  };

  const auto undisturbed = defer_signals();
  const std::optional<LockedFile> usual = lock_file(hidden_path(""), false);
  if (!usual) throw Failure(fmt::format("{}: another run is writing it", destination.string()));
  if (usual->is_locked) {
    hidden_.emplace(hidden_path(""));
    file_.emplace(usual->file.descriptor(), destination.string());
    file_->resize(0);
    return;
  }
  unlink(hidden_path("").c_str());
  const fs::path own_path = hidden_path(fmt::format("~{:08x}", std::random_device()()));
  const File own(own_path, O_RDWR | O_CREAT | O_EXCL);
  hidden_.emplace(own_path);
  file_.emplace(own.descriptor(), destination.string());
}

void StagedFile::publish() {
  file_->sync();
  hidden_->rename_to(destination_);
  File(destination_.parent_path(), O_RDONLY).sync();
}

std::string_view published_name(std::string_view name) {
  if (!name.starts_with('.') || !name.substr(1).ends_with(staged_suffix)) return name;
  name = name.substr(1, name.size() - 1 - staged_suffix.size());
  return name.substr(0, name.rfind('~'));
}

File nameless_file(const fs::path& folder, const std::string& name) {
  int descriptor = open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // NFS and FUSE have no such files.
    const auto undisturbed = defer_signals();
    std::string path = folder / ".forkscan-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) fail_with_errno(name, "create");
    unlink(path.c_str());
  }
  const std::unique_ptr<int, void (*)(int*)> original(&descriptor, [](int* copied) { close(*copied); });
  return {descriptor, name};
}

void write_file(const fs::path& path, std::string_view bytes) {
  StagedFile staged(path);
  staged.file().write(bytes);
  staged.publish();
}

// Not by fs::temp_directory_path(), whose error names no folder, and comes even if no file is ever needed.
fs::path system_temporary_folder() {
  const char* const named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

}  // namespace forkscan
