// A forkscan file, or a folder of shards, read as one.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "dataset/open_files.hpp"
#include "shard/manifest.hpp"

namespace forkscan {

class Dataset {
 public:
  // Rows of one file that share their chunks.
  struct Stretch {
    std::shared_ptr<const FileReader> file;
    std::uint64_t begin, end;  // Within that file.

    [[nodiscard]] std::vector<Row> rows() const { return file->rows(file->read(begin, end), begin); }
    // For the result of rows(), or its first few. It is empty if the file has none, and its tags are the file's.
    [[nodiscard]] MetadataTable metadata(std::span<Row> its_rows) const {
      return file->metadata(its_rows, begin, file->header().content.tags);
    }
  };

  // Only the file that was used last stays open.
  Dataset(fs::path path, Hdf5Opener open) : Dataset(std::move(path), std::make_shared<OpenFiles>(open, 1)) {}
  // `checked` is from checked() of an earlier one. Those shards are not read for their checksums again.
  Dataset(fs::path path, std::shared_ptr<OpenFiles> open_files, const std::set<std::string>& checked = {});
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;
  ~Dataset() { close(); }

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const std::vector<Shard>& shards() const { return shards_; }  // None for a single file.
  [[nodiscard]] std::uint64_t bytes() const;
  // Whether a checksum covers all of it: the manifest's, or the file's seal.
  [[nodiscard]] bool is_fully_checked() const { return !shards_.empty() || file(0)->seal(); }
  // The same for a copy, and another for other rows. A file without a seal has only its size to show.
  [[nodiscard]] std::string fingerprint() const;

  // The stretches are numbered in the order of their rows. A shard's checksum is checked when it is first used.
  [[nodiscard]] std::size_t stretches() const { return first_stretches_.back(); }
  [[nodiscard]] Stretch stretch(std::size_t index) const;
  // The numbers of stretches that hold about `rows` rows, spread evenly; all, if the dataset has no more.
  [[nodiscard]] std::vector<std::size_t> sample(std::uint64_t rows) const;
  [[nodiscard]] Row row(std::uint64_t index) const;  // Which must be below header().rows.
  void check_all_shards() const;

  // A shard, or the single file.
  [[nodiscard]] std::shared_ptr<const FileReader> file(std::size_t index) const;
  // Tests its checksum, if it is a shard that is new or has been touched since, without opening it.
  void check(std::size_t index) const;
  [[nodiscard]] std::vector<std::string> checked() const;  // The checksums that have been found right.
  // Closes the files that nothing is reading, until they are needed again.
  void close() const { open_files_->let_go(*this); }

 private:
  struct Slot {
    std::mutex mutex;
    std::weak_ptr<const FileReader> file;
    std::atomic<bool> is_checked = false;
    std::optional<FileStamp> checked_stamp;
  };

  void check_locked(std::size_t index) const;

  fs::path path_;
  std::shared_ptr<OpenFiles> open_files_;
  Header header_;
  std::vector<Shard> shards_;
  std::vector<std::size_t> first_stretches_{0};
  mutable std::vector<Slot> slots_;
};

}  // namespace forkscan
