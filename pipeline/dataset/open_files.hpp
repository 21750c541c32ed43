// The files that stay open between reads: those that were used last. Datasets and threads may share it.
#pragma once

#include <mutex>

#include "dataset/file_reader.hpp"

namespace forkscan {

class Dataset;

class OpenFiles {
 public:
  OpenFiles(Hdf5Opener open, std::size_t most) : opener_(open), most_(most) {}

  [[nodiscard]] Hdf5Opener opener() const { return opener_; }
  // Notes that `file` has been used, and lets the oldest go if there are too many.
  void keep(const Dataset& owner, std::shared_ptr<const FileReader> file);
  void let_go(const Dataset& owner);

 private:
  struct Held {
    const Dataset* owner;
    std::shared_ptr<const FileReader> file;
  };

  Hdf5Opener opener_;
  std::size_t most_;
  std::mutex mutex_;
  std::vector<Held> files_;  // The latest is last.
};

}  // namespace forkscan
