#include "dataset/open_files.hpp"

namespace forkscan {

// No file is closed under the mutex, as that waits for HDF5's lock, whose holder may be waiting for the mutex.
void OpenFiles::keep(const Dataset& owner, std::shared_ptr<const FileReader> file) {
  std::shared_ptr<const FileReader> oldest;
  const std::scoped_lock lock(mutex_);
  std::erase_if(files_, [&](const Held& held) { return held.file == file; });
  files_.push_back({&owner, std::move(file)});
  if (files_.size() <= most_) return;
  oldest = std::move(files_.front().file);
  files_.erase(files_.begin());
}

void OpenFiles::let_go(const Dataset& owner) {
  std::vector<Held> before;
  const std::scoped_lock lock(mutex_);
  before = files_;
  std::erase_if(files_, [&](const Held& held) { return held.owner == &owner; });
}

}  // namespace forkscan
