#include "input/datasets.hpp"

#include "base/checksums.hpp"
#include "dataset/dataset.hpp"
#include "formats/labels/placeholders.hpp"

namespace forkscan {
namespace {

// Offsets into a dataset count stretches, each as if it were this long, so that it weighs like other inputs.
constexpr std::uint64_t stretch_weight = 32 * rows_per_chunk;

std::string identity_of_dataset(const fs::path& path) {
  const std::optional<FileStamp> file = stamp_of(path);
  return file ? file->identity() : "manifest " + file_checksum(path / manifest_name);
}

// A dataset does not keep the mark, so the rule is applied again to the rows that it has.
void mark_placeholders(std::span<Row> rows, const std::vector<Origin>& origins) {
  PlaceholderFinder placeholders;
  for (const Row* last = nullptr; Row& row : rows) {
    const Origin& origin = origins[row.file];
    if (origin.score_unit != "stockfish" || origin.score_scale != 1) continue;
    if (last != nullptr && (row.file != last->file || (origin.has_games && row.offset != last->offset)))
      placeholders = {};
    placeholders.mark(row, ply_of(row.position));
    last = &row;
  }
}

void require_identity(const std::string& name, const std::string& identity) {
  if (!fs::exists(name) || identity_of_dataset(name) != identity)
    throw Failure(fmt::format("{}: has changed since the run began", name));
}

class DatasetReader : public Reader {
  // Throws Failure if it has changed since its source was made.
  [[nodiscard]] virtual std::shared_ptr<const Dataset> dataset_of(const Readable& source) const = 0;

  [[nodiscard]] Slicer slicer(const Readable& source, Range range) const override {
    return [&source, range, dataset = dataset_of(source)](Slice& slice) mutable {
      if (range.begin >= std::min(range.end, source.size)) return false;
      slice = {.source = &source, .offset = range.begin, .progress = range.begin + stretch_weight, .opened = dataset};
      range.begin += stretch_weight;
      return true;
    };
  }
  void parse(const Slice& slice, ParsedRows& out) const override {
    const auto& dataset = *static_cast<const Dataset*>(slice.opened.get());
    const Dataset::Stretch stretch = dataset.stretch(slice.offset / stretch_weight);
    out.rows = stretch.rows();
    if (out.request != nullptr) out.metadata = stretch.file->metadata(out.rows, stretch.begin, out.request->tags);
    if (shuffles_behind(dataset.header().options) == 0) mark_placeholders(out.rows, dataset.header().origins);
  }
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& /*source*/, std::uint64_t offset) const override {
    return offset - offset % stretch_weight;
  }
};

// The dataset is open from its first slice until its last one is parsed.
class SequentialDatasetReader final : public DatasetReader {
 public:
  SequentialDatasetReader(std::string identity, Hdf5Opener open) : identity_(std::move(identity)), open_(open) {}

 private:
  [[nodiscard]] std::shared_ptr<const Dataset> dataset_of(const Readable& source) const override {
    auto dataset = std::make_shared<const Dataset>(source.name, open_);
    require_identity(source.name, identity_);
    return dataset;
  }

  std::string identity_;
  Hdf5Opener open_;
};

class RandomAccessDatasetReader final : public DatasetReader {
 public:
  RandomAccessDatasetReader(const Source& source, std::shared_ptr<const Dataset> dataset)
      : identity_(source.identity),
        dataset_(std::move(dataset)),
        watched_(dataset_->shards().empty() ? fs::path(source.name) : fs::path(source.name) / manifest_name),
        stamp_(stamp_of(watched_)) {}

 private:
  // The stamp spares reading the manifest.
  [[nodiscard]] std::shared_ptr<const Dataset> dataset_of(const Readable& source) const override {
    if (stamp_of(watched_) != stamp_) require_identity(source.name, identity_);
    return dataset_;
  }

  std::string identity_;
  std::shared_ptr<const Dataset> dataset_;
  fs::path watched_;
  std::optional<FileStamp> stamp_;
};

bool may_be_dataset(const fs::path& path) { return fs::is_directory(path) || is_hdf5(path); }

// Without its reader.
Source source_for_dataset(const fs::path& path, const Dataset& dataset) {
  Source source({.name = path, .size = dataset.stretches() * stretch_weight, .seekable = true},
                identity_of_dataset(path));
  source.is_dataset = true;
  source.options = dataset.header().options;
  source.origins = dataset.header().origins;
  source.stores_metadata = dataset.header().content.metadata;
  source.stored_tags = dataset.header().content.tags;
  return source;
}

}  // namespace

unsigned shuffles_behind(const std::string& options) {
  const Json made_with = parse_counts(options, false);
  if (!made_with.is_object()) return 0;
  return made_with.value("earlier-shuffles", 0U) + (made_with.contains("shuffle") ? 1 : 0);
}

void require_order_for_placeholders(const SourceList& inputs) {
  for (const Source& source : inputs.sources)
    if (source.is_dataset && shuffles_behind(source.options) > 0)
      throw UsageError(
          fmt::format("{}: is shuffled, and only the order of the games tells placeholder zeros; give "
                      "--drop-placeholder-zeros to the run that shuffles, and here leave it out, or give "
                      "--preset with --without drop-placeholder-zeros",
                      source.name));
}

DatasetOpener sequential_dataset_opener(Hdf5Opener open) {
  return [open](const fs::path& path) -> std::optional<Source> {
    if (!may_be_dataset(path)) return std::nullopt;
    Source source = source_for_dataset(path, Dataset(path, open));
    source.reader = std::make_shared<SequentialDatasetReader>(source.identity, open);
    return source;
  };
}

DatasetOpener random_access_dataset_opener(Hdf5Opener open, std::size_t most_open) {
  return [files = std::make_shared<OpenFiles>(open, most_open)](const fs::path& path) -> std::optional<Source> {
    if (!may_be_dataset(path)) return std::nullopt;
    const auto dataset = std::make_shared<const Dataset>(path, files);
    Source source = source_for_dataset(path, *dataset);
    source.reader = std::make_shared<RandomAccessDatasetReader>(source, dataset);
    return source;
  };
}

}  // namespace forkscan
