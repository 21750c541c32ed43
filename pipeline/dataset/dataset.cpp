#include "dataset/dataset.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <ranges>

#include "base/checksums.hpp"
#include "base/errors.hpp"
#include "shard/run_state.hpp"

namespace forkscan {

Dataset::Dataset(fs::path path, std::shared_ptr<OpenFiles> open_files, const std::set<std::string>& checked)
    : path_(std::move(path)), open_files_(std::move(open_files)) {
  const auto add_stretches = [&](std::uint64_t rows) {
    first_stretches_.push_back(first_stretches_.back() + (rows + rows_per_chunk - 1) / rows_per_chunk);
  };
  std::optional<Manifest> manifest;
  if (fs::is_directory(path_)) {
    require_finished(path_);
    manifest = read_manifest(path_);
    shards_ = manifest->shards;
  }
  slots_ = std::vector<Slot>(std::max<std::size_t>(shards_.size(), 1));
  for (auto&& [slot, shard] : std::views::zip(slots_, shards_)) slot.is_checked = checked.contains(shard.checksum);
  header_ = file(0)->header();
  if (manifest && !manifest->origins.empty()) {
    if (manifest->origins.size() != header_.all_origins)
      throw Failure(fmt::format("{}: this shard has other sources than the manifest", file(0)->name()));
    header_.origins = manifest->origins;
  } else {  // A shard by itself keeps the numbers that its inputs have in their run.
    header_.origins.insert(header_.origins.begin(), header_.first_origin, Origin());
    header_.origins.resize(header_.all_origins);
  }
  header_.first_origin = 0;
  if (!manifest) {
    add_stretches(header_.rows);
    return;
  }
  header_.tally = manifest->tally;
  header_.rows = 0;
  for (const Shard& shard : shards_) {
    header_.rows += shard.rows;
    add_stretches(shard.rows);
  }
  for (const std::uint32_t lacking : manifest->files_without_plies) header_.origins.at(lacking).has_plies = false;
}

std::uint64_t Dataset::bytes() const {
  std::uint64_t sum = shards_.empty() ? fs::file_size(path_) : 0;
  for (const Shard& shard : shards_) sum += shard.bytes;
  return sum;
}

std::string Dataset::fingerprint() const {
  std::string checksums;
  for (const Shard& shard : shards_) checksums += shard.checksum;
  if (!shards_.empty()) return text_checksum(checksums);
  const std::shared_ptr<const FileReader> single = file(0);
  return single->seal() ? single->seal()->fingerprint() : fmt::format("{} bytes", bytes());
}

std::shared_ptr<const FileReader> Dataset::file(std::size_t index) const {
  Slot& slot = slots_.at(index);
  const std::scoped_lock lock(slot.mutex);
  std::shared_ptr<const FileReader> reader = slot.file.lock();
  if (!reader) {
    check_locked(index);
    reader = std::make_shared<FileReader>(shards_.empty() ? path_ : path_ / shards_[index].file, open_files_->opener());
    const std::uint64_t rows = reader->header().rows;
    if (!shards_.empty() && rows != shards_[index].rows)
      throw Failure(fmt::format("{}: this shard has {} rows, and the manifest says {}", reader->name(), rows,
                                shards_[index].rows));
    if (const bool is_reopened = first_stretches_.size() > 1; shards_.empty() && is_reopened && rows != header_.rows)
      throw Failure(fmt::format("{}: has changed since it was opened: it had {} rows, and has {}", reader->name(),
                                header_.rows, rows));
    slot.file = reader;
  }
  open_files_->keep(*this, reader);
  return reader;
}

void Dataset::check(std::size_t index) const {
  const std::scoped_lock lock(slots_.at(index).mutex);
  check_locked(index);
}

void Dataset::check_locked(std::size_t index) const {
  if (shards_.empty()) return;
  Slot& slot = slots_[index];
  const std::optional<FileStamp> stamp = stamp_of(path_ / shards_[index].file);
  if (slot.checked_stamp && slot.checked_stamp != stamp) slot.is_checked = false;
  if (!slot.is_checked) require_checksum(path_, shards_[index]);
  slot.checked_stamp = stamp;
  slot.is_checked = true;
}

// It takes no lock, so that the child of a fork may ask.
std::vector<std::string> Dataset::checked() const {
  std::vector<std::string> checksums;
  for (const auto& [slot, shard] : std::views::zip(slots_, shards_))
    if (slot.is_checked) checksums.push_back(shard.checksum);
  return checksums;
}

Dataset::Stretch Dataset::stretch(std::size_t index) const {
  const std::size_t shard = std::ranges::upper_bound(first_stretches_, index) - first_stretches_.begin() - 1;
  Stretch stretch{file(shard), (index - first_stretches_[shard]) * rows_per_chunk, 0};
  stretch.end = std::min(stretch.begin + rows_per_chunk, stretch.file->header().rows);
  return stretch;
}

std::vector<std::size_t> Dataset::sample(std::uint64_t rows) const {
  const std::size_t taken = header_.rows <= rows ? stretches() : (rows * stretches() + header_.rows - 1) / header_.rows;
  std::vector<std::size_t> numbers;
  for (std::size_t at = 0; at < taken; ++at) numbers.push_back(at * stretches() / taken);
  return numbers;
}

Row Dataset::row(std::uint64_t index) const {
  std::size_t shard = 0;
  for (; shard < shards_.size() && index >= shards_[shard].rows; ++shard) index -= shards_[shard].rows;
  return Stretch{file(shard), index, index + 1}.rows()[0];
}

void Dataset::check_all_shards() const {
  tbb::parallel_for(std::size_t{0}, shards_.size(), [&](std::size_t index) { std::ignore = file(index); });
}

}  // namespace forkscan
