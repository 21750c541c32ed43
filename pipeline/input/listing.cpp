#include "input/listing.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/errors.hpp"
#include "io/table_server.hpp"
#include "shard/manifest.hpp"

namespace forkscan {
namespace {

using Kind = ListedInput::Kind;

std::optional<FileStamp> stamp_now(const std::string& path, Kind kind) {
  if (kind == Kind::dataset_folder) return stamp_of(fs::path(path) / manifest_name);
  return stamp_of(kind == Kind::standard_input ? "/dev/stdin" : path);  // The shell may have put a file there.
}

class Lister {
 public:
  explicit Lister(fs::path output) : output_path_(std::move(output)) { look_for_output(); }

  void add_input(const std::string& path) {
    if (TableServer::holds_in_memory(path)) listed_.push_back({path, Kind::table_in_memory, input_, true, {}});
    else if (path != "-") add_path(path, true);
    else if (!std::ranges::contains(listed_, Kind::standard_input, &ListedInput::kind))
      add(path, Kind::standard_input, true);
    else throw UsageError("standard input (-) can be read only once");
    ++input_;
  }

  std::vector<ListedInput> finish() && { return std::move(listed_); }

 private:
  using FileId = std::pair<dev_t, ino_t>;
  static FileId id_of(const struct stat& status) { return {status.st_dev, status.st_ino}; }

  void look_for_output() {
    if (struct stat status{}; !output_ && stat(output_path_.c_str(), &status) == 0) output_ = id_of(status);
  }

  void add(const std::string& path, Kind kind, bool is_named) {
    listed_.push_back({path, kind, input_, is_named, stamp_now(path, kind)});
  }

  void add_path(const std::string& path, bool is_named) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) fail_with_errno(path, "open");
    if (S_ISDIR(status.st_mode)) look_for_output();  // Another part may just have made it.
    if (!is_named && id_of(status) == output_) return;
    if (S_ISREG(status.st_mode)) listed_.push_back({path, Kind::file, input_, is_named, FileStamp(status)});
    else if (S_ISDIR(status.st_mode)) add_folder(path, id_of(status), is_named);
    else if (is_named) add(path, Kind::pipe, true);
  }

  void add_folder(const std::string& folder, FileId id, bool is_named) {
    if (std::ranges::contains(open_folders_, id)) return;  // A loop.
    const std::vector<std::string> names = names_in_folder(folder);
    if (is_dataset_folder(folder, names)) return add(folder, Kind::dataset_folder, is_named);
    open_folders_.push_back(id);
    const std::string prefix = fs::path(folder) / "";
    for (const std::string& name : names)
      if (!name.starts_with('.')) add_path(prefix + name, false);
    open_folders_.pop_back();
  }

  fs::path output_path_;
  std::optional<FileId> output_;
  std::vector<FileId> open_folders_;
  std::vector<ListedInput> listed_;
  std::size_t input_ = 0;
};

}  // namespace

void ListedInput::require_unchanged() const {
  if (!stamp) return;
  const std::optional<FileStamp> now = stamp_now(path, kind);
  if (now == stamp) return;
  std::string how = "it is gone";
  if (now && now->size != stamp->size && kind != Kind::dataset_folder)
    how = fmt::format("it had {} bytes, and has {}", fmt::group_digits(stamp->size), fmt::group_digits(now->size));
  else if (now) how = "it has been written to, touched or replaced";
  throw Failure(fmt::format("{}: has changed since the run began: {}", path == "-" ? "stdin" : path, how));
}

std::vector<ListedInput> list_inputs(const std::vector<std::string>& inputs, const fs::path& output) {
  Lister lister(output);
  for (const std::string& input : inputs) lister.add_input(input);
  return std::move(lister).finish();
}

}  // namespace forkscan
