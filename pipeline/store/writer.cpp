#include "store/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "dataset/origin_lists.hpp"
#include "encode/feature_sets.hpp"
#include "names.hpp"
#include "packing/seal.hpp"
#include "store/file_driver.hpp"

namespace forkscan {

class FileWriter::Open {
 public:
  Open(const File& file, const std::string& name, const Schema& schema, bool compressed)
      : check_(name + ": cannot write"),
        schema_(schema),
        compressed_(compressed),
        on_disk_(file),
        driver_(file),
        datasets_(schema.columns().size()) {
    const h5::Handle access = h5::file_access(check_);
    driver_.set_in(access, check_);
    check_(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));  // Its metadata has checksums.
    check_(H5Pset_meta_block_size(access, metadata_block));
    check_(H5Pset_small_data_block_size(access, 0));  // Else lists would fill gaps among the chunks, outside the seal.
    driver_.run([&] { file_ = check_.own(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access)); });
  }

  // Enters the chunks in HDF5's indices, and takes their bytes.
  std::vector<PlacedChunks::Placed> place(std::span<Chunk> chunks) {
    std::vector<hsize_t> entries(datasets_.size());
    for (const Chunk& chunk : chunks) entries[chunk.column] = chunk.first + chunk.entries;
    std::vector<PlacedChunks::Placed> placed;
    driver_.run([&] {
      for (Chunk& chunk : chunks) {
        const Column& column = schema_.columns()[chunk.column];
        h5::Handle& dataset = datasets_[chunk.column];
        if (chunk.first == 0) dataset = create_column(column, chunk.capacity);
        if (chunk.entries == 0) continue;
        // Growing a dataset costs as much as adding a chunk, so it is done once for all of these.
        if (const hsize_t all = std::exchange(entries[chunk.column], 0); all > 0)
          check_(H5Dset_extent(dataset, extent(column, all).data()));
        if (const auto address = address_for(chunk, dataset)) placed.push_back({*address, std::move(chunk.packed)});
        seal_.add_chunk(column.path, chunk.crc);
      }
    });
    return placed;
  }

  // Every string is written here, at the file's end, where the seal covers it.
  void finish(const Header& header) {
    std::uint64_t strings_from = 0;
    driver_.run([&] {
      hsize_t size = 0;
      check_(H5Fget_filesize(file_, &size));
      // HDF5 may yet take back the unused part of its last block of metadata.
      strings_from = size - std::min(size, metadata_block);
      describe_and_close(header);
    });
    seal_.write(on_disk_, strings_from);
  }

 private:
  static constexpr hsize_t metadata_block = 2048, origins_per_chunk = 32;

  std::optional<std::uint64_t> address_for(const Chunk& chunk, hid_t dataset) {
    return driver_.hold_back(chunk.packed, [&] {
      const std::array<hsize_t, 3> corner{chunk.first, 0, 0};
      check_(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner.data(), chunk.packed.size(), chunk.packed.data()));
    });
  }

  void describe_and_close(const Header& header) {
    for (const auto& [dataset, column] : std::views::zip(datasets_, schema_.columns()))
      set(dataset, "description", column.meaning);
    write_origins(header);
    write_header(header);
    for (h5::Handle& dataset : datasets_) check_(dataset.close());
    // A close can succeed on a full disk, so everything is flushed before the file is called complete.
    check_(H5Fflush(file_, H5F_SCOPE_GLOBAL));
    set(file_, "complete", 1);
    groups_.clear();
    check_(H5Fflush(file_, H5F_SCOPE_GLOBAL));
    check_(H5Fincrement_filesize(file_, seal_.size()));
    check_(file_.close());
  }

  static std::vector<hsize_t> extent(const Column& column, hsize_t entries) {
    std::vector<hsize_t> sizes{entries};
    for (const std::size_t size : column.shape) sizes.push_back(size);
    return sizes;
  }

  // Without times, the same input gives the same bytes.
  [[nodiscard]] h5::Handle timeless(hid_t list_class) const {
    h5::Handle list = check_.own(H5Pcreate(list_class));
    check_(H5Pset_obj_track_times(list, false));
    return list;
  }

  hid_t group(const fs::path& path) {
    if (path.empty()) return file_;
    if (!groups_.contains(path)) {
      const hid_t parent = group(path.parent_path());
      groups_[path] =
          check_.own(H5Gcreate2(parent, path.filename().c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
    }
    return groups_[path];
  }

  void set_attribute(hid_t object, const char* name, hid_t type, const void* value) const {
    const h5::Handle space = check_.own(H5Screate(H5S_SCALAR));
    check_(H5Awrite(check_.own(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type, value));
  }
  void set(hid_t object, const char* name, std::uint64_t value) const {
    set_attribute(object, name, H5T_STD_I64LE, &value);
  }
  void set(hid_t object, const char* name, const std::string& text) const {
    const char* const start = text.c_str();
    set_attribute(object, name, h5::string_type(check_), &start);
  }

  h5::Handle create(const fs::path& path, hid_t type, hid_t space, hid_t creation) {
    return check_.own(H5Dcreate2(group(path.parent_path()), path.filename().c_str(), type, space, H5P_DEFAULT, creation,
                                 H5P_DEFAULT));
  }

  h5::Handle create_column(const Column& column, std::size_t chunk_entries) {
    const int rank = static_cast<int>(column.shape.size()) + 1;
    const h5::Handle creation = timeless(H5P_DATASET_CREATE);
    check_(H5Pset_chunk(creation, rank, extent(column, chunk_entries).data()));
    const Filters filters = filters_for(column, compressed_);
    if (filters.shuffle) check_(H5Pset_shuffle(creation));
    if (filters.deflate) check_(H5Pset_deflate(creation, 1));
    if (filters.fletcher) check_(H5Pset_fletcher32(creation));
    const h5::Handle space =
        check_.own(H5Screate_simple(rank, extent(column, 0).data(), extent(column, H5S_UNLIMITED).data()));
    return create(column.path, h5::type_of(column.type), space, creation);
  }

  // The lists always have an entry for each input of the run. Those that are not written take no room.
  void write_origins(const Header& header) {
    const std::vector<Origin>& origins = header.origins;
    const hsize_t first = header.first_origin, listed = origins.size(), unlimited = H5S_UNLIMITED;
    const hsize_t all = std::max<hsize_t>(listed, header.all_origins);
    const h5::Handle creation = timeless(H5P_DATASET_CREATE);
    if (!header.lists_all_origins()) {
      check_(H5Pset_chunk(creation, 1, &origins_per_chunk));
      set(group("source"), "first_listed", first);
      set(group("source"), "listed", listed);
    }
    // Without a limit to its size, the index of the chunks has gaps too.
    const h5::Handle space = check_.own(H5Screate_simple(1, &all, header.lists_all_origins() ? nullptr : &unlimited));
    // HDF5 would clear a megabyte for each list, to convert its entries in. A string takes 16 bytes there.
    const h5::Handle transfer = check_.own(H5Pcreate(H5P_DATASET_XFER));
    check_(H5Pset_buffer(transfer, std::min<hsize_t>(16 * (listed + 1), 1 << 20), nullptr, nullptr));
    const auto write_list = [&](const char* path, const char* meaning, hid_t type, auto get) {
      const auto values = origins | std::views::transform(get) | std::ranges::to<std::vector>();
      h5::Handle dataset = create(path, type, space, creation);
      set(dataset, "description", meaning);
      const auto [in_memory, in_file] = h5::select_entries(check_, dataset, first, listed);
      if (listed > 0) check_(H5Dwrite(dataset, type, in_memory, in_file, transfer, values.data()));
      check_(dataset.close());
    };
    for (const OriginText& text : origin_texts)
      write_list(text.path, text.meaning, h5::string_type(check_),
                 [&](const Origin& origin) { return (origin.*text.member).c_str(); });
    for (const OriginFlag& flag : origin_flags)
      write_list(flag.path, flag.meaning, H5T_STD_U8LE,
                 [&](const Origin& origin) { return std::uint8_t{origin.*flag.member}; });
    write_list(score_scales_path, "what each input file's scores were multiplied by", H5T_IEEE_F64LE,
               [](const Origin& origin) { return origin.score_scale; });
  }

  void write_header(const Header& header) {
    const Content& content = header.content;
    const std::string level(level_names[std::to_underlying(content.tactics)]);
    for (const std::string& name : content.features) set(group("features/" + name), "size", feature_set(name).size);
    if (content.tactics != Level::none) set(group("tactics"), "level", level);
    set(file_, "format", "forkscan");
    set(file_, "format_version", format_version);
    set(file_, "program_version", header.program_version);
    set(file_, "features", fmt::to_string(fmt::join(content.features, ",")));
    set(file_, "tactics", level);
    set(file_, "planes", content.planes ? 1 : 0);
    set(file_, "mate_threats", content.mate_threats ? 1 : 0);
    if (content.prove) set(file_, "prove", 1);
    if (content.metadata) set(file_, "metadata", 1);
    if (!content.tags.empty()) set(file_, "tags", json_text(content.tags));
    set(file_, "compression", compressed_ ? "gzip" : "none");
    set(file_, "options", header.options);
    set(file_, "positions", header.rows);
    set(file_, "positions_read", total(header.tally.read));
    set(file_, "records_skipped", total(header.tally.skipped));
    set(file_, "positions_dropped", total(header.tally.dropped));
    set(file_, "skipped", json_text(header.tally.skipped));
    set(file_, "dropped", json_text(header.tally.dropped));
    set(file_, "notes", json_text(header.tally.notes));
    for (const char* label : {"score", "result", "move"})
      set(file_, fmt::format("positions_with_{}", label).c_str(), count_of(header.tally.labelled, label));
  }

  h5::Checker check_;
  const Schema& schema_;
  bool compressed_;
  const File& on_disk_;
  h5::FileDriver driver_;
  h5::Handle file_;
  std::map<fs::path, h5::Handle> groups_;
  std::vector<h5::Handle> datasets_;
  Seal seal_;
};

FileWriter::FileWriter(const fs::path& path, const Schema& schema, bool compressed) : staged_(path) {
  const auto lock = h5::enter();
  open_ = std::make_unique<Open>(staged_.file(), path, schema, compressed);
}

FileWriter::~FileWriter() = default;

std::shared_ptr<PlacedChunks> FileWriter::add(std::vector<Chunk> chunks) {
  // Other work drives HDF5 out of the caches, so it is much faster on many chunks in a row than on a few.
  constexpr std::size_t enough_bytes = 1 << 20, enough_chunks = 512;
  for (Chunk& chunk : chunks) {
    collected_bytes_ += chunk.packed.size();
    collected_.push_back(std::move(chunk));
  }
  return collected_bytes_ >= enough_bytes || collected_.size() >= enough_chunks ? place_collected() : nullptr;
}

std::shared_ptr<PlacedChunks> FileWriter::place_collected() {
  std::vector<Chunk> chunks = std::exchange(collected_, {});
  collected_bytes_ = 0;
  std::erase_if(handed_out_, std::mem_fn(&PlacedChunks::is_stored));
  const auto lock = h5::enter();
  return handed_out_.emplace_back(std::make_shared<PlacedChunks>(staged_.file(), open_->place(chunks)));
}

const fs::path& FileWriter::finish(const Header& header) {
  place_collected();
  for (const std::shared_ptr<PlacedChunks>& placed : handed_out_) placed->store();
  const auto lock = h5::enter();
  open_->finish(header);
  return staged_.path();
}

}  // namespace forkscan
