#include "input/finder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/limits.hpp"
#include "base/staged_file.hpp"
#include "formats/format.hpp"
#include "input/arrow_sources.hpp"
#include "input/file_role.hpp"
#include "input/sniff.hpp"
#include "io/compression.hpp"
#include "io/table_server.hpp"

namespace forkscan {
namespace {

using FileOpener = std::function<File()>;

// An archive is read twice, to list it and for its rows, so one that comes down a pipe is copied to a nameless file.
FileOpener spooled(Stream& pipe, const std::string& name) {
  const auto copy = std::make_shared<File>(system_temporary_folder(), O_RDWR | O_TMPFILE);
  std::string block;
  for (bool more = true; more; block.clear()) {
    more = pipe.append_to(block, 1 << 20);
    copy->write(block);
  }
  return [copy, name] {
    File file(copy->descriptor(), name);
    file.seek(0);
    return file;
  };
}

Opener stream_of(const FileOpener& open) {
  return [open] { return file_stream(open()); };
}

// Excel's and LibreOffice's files are zips too.
bool is_part_of_workbook(std::string_view member) {
  return member.starts_with("xl/") || is_one_of(member, {"content.xml", "META-INF/manifest.xml"});
}

bool never_has_metadata(const Source& source) {
  if (source.is_dataset) return !source.stores_metadata;
  const auto format = std::ranges::find(formats(), source.origins[0].format, &Format::name);
  return format != formats().end() && !is_one_of(format->convention, {"pgn", "table"});
}

// Throws UsageError if the source cannot be filtered so.
void ask_for_metadata(std::shared_ptr<const MetadataRequest> request, Source& source) {
  constexpr PossibleMetadata everything{true, true, true, true, true};
  const PossibleMetadata stored = source.stores_metadata ? everything : PossibleMetadata();
  validate(request->filter, source.name, source.is_dataset ? stored : source.origins[0].may_have);
  if (never_has_metadata(source)) source.warnings.emplace_back("has no metadata, so that of its rows is unknown");
  source.metadata = std::move(request);
}

class Finder {
 public:
  Finder(const ReadOptions& options, const Archives& archives, const std::set<std::string>* wanted)
      : options_(options), archives_(archives), wanted_(wanted) {}

  void add_listed(const ListedInput& listed, const DatasetOpener& open_dataset) {
    using enum ListedInput::Kind;
    if (listed.kind == standard_input) return add_standard_input();
    if (listed.kind == table_in_memory) return add_table(listed);
    if (listed.kind == pipe) return add_pipe(File(listed.path, O_RDONLY), listed.path);
    if (std::optional<Source> dataset = open_dataset ? open_dataset(listed.path) : std::nullopt)
      return add_dataset(std::move(*dataset));
    if (listed.kind == file) add_file(listed);
  }

  // `stored` has what is known of the bytes as they are stored, and opens them.
  // `named`: the user asked for this very file, so it may not be passed over.
  void add_stored(Source stored, bool named) {
    auto raw = std::make_unique<PeekStream>(stored.open());
    stored.seekable = stored.seekable && !is_compressed(*raw);
    std::unique_ptr<PeekStream> content = unpacked(std::move(raw), stored.name, options_.lenient);
    stored.open = [open = std::move(stored.open), name = stored.name, is_lenient = options_.lenient] {
      return unpacked(open(), name, is_lenient);
    };
    if (!is_tar(*content)) return add_content(std::move(stored), peek_prefix(*content), named);
    content.reset();
    add_tar(stored);
  }

  Contents finish() && {
    if (!options_.metadata.is_set()) return std::move(found_);
    const auto request = std::make_shared<const MetadataRequest>(options_.metadata);
    for (Source& source : found_.sources) ask_for_metadata(request, source);
    return std::move(found_);
  }

 private:
  void add_standard_input() {
    if (isatty(STDIN_FILENO) != 0) say("reading standard input; end it with Ctrl-D");
    add_pipe(File(STDIN_FILENO, "stdin"), "stdin");
  }

  void add_pipe(File file, const std::string& name) {
    const auto content =
        std::make_shared<std::unique_ptr<PeekStream>>(unpacked(file_stream(std::move(file)), name, options_.lenient));
    PeekStream& stream = **content;
    if (is_zip(stream)) add_zip(Source({.name = name}), spooled(stream, name));
    else if (is_tar(stream)) add_tar(Source({.name = name, .open = stream_of(spooled(stream, name))}));
    else
      add_content(Source({.name = name, .open = [content] { return std::move(*content); }}), peek_prefix(stream), true);
  }

  void add_file(const ListedInput& listed) {
    const FileOpener open = [path = listed.path] { return File(path, O_RDONLY); };
    Source file({.name = listed.path, .size = listed.stamp->size, .seekable = true, .open = stream_of(open)},
                listed.stamp->identity());
    {
      PeekStream start(file.open());
      if (is_zip(start)) return add_zip(file, open);
      if (start.peek(parquet_signature.size()) == parquet_signature) return add_table(listed);
    }
    add_stored(std::move(file), listed.is_named);
  }

  void add_table(const ListedInput& listed) {
    // Such as _metadata, which has the signature but no rows. Parquet's other readers pass them over too.
    if (!listed.is_named && fs::path(listed.path).filename().string().starts_with('_')) return;
    try {
      const TableStart start(TableServer::shared(), listed.path, options_);
      if (start.rows.empty() && !listed.is_named) return;  // An empty part of a larger table.
      if (std::optional<Source> table = arrow_source(start, listed, options_))
        return found_.sources.push_back(std::move(*table));
    } catch (const NoTableServer& lack) {
      const char* const kind = listed.kind == ListedInput::Kind::file ? "a Parquet file" : "an Arrow table";
      if (listed.is_named || !options_.lenient)
        throw Failure(fmt::format("{}: is {}, and {}", listed.path, kind, lack.what()));
      found_.advice = fmt::format("holds a Parquet file, and {}", lack.what());
    }
    found_.unknown_files.push_back(listed.path);
  }

  void add_zip(const Source& zip, const FileOpener& open) {
    archives_.list_zip(zip.name, open, [&](const Member& member) { add_member(zip, member); });
  }

  void add_tar(const Source& tar) {
    if (++open_tars_ > most_layers) throw Failure(fmt::format("{}: lies within more than eight archives", tar.name));
    archives_.list_tar(tar.name, tar.open, [&](const Member& member) { add_member(tar, member); });
    --open_tars_;
  }

  // Itself, or a member of it.
  [[nodiscard]] bool is_wanted(const std::string& name) const {
    if (wanted_ == nullptr || wanted_->contains(name)) return true;
    const auto within = wanted_->lower_bound(name + '/');
    return within != wanted_->end() && within->starts_with(name + '/');
  }

  void add_member(const Source& archive, const Member& member) {
    Source stored({.name = archive.name + '/' + member.path, .size = member.size, .open = member.open},
                  archive.identity);
    if (!is_wanted(stored.name)) return;
    stored.is_member = true;
    if (!is_part_of_workbook(member.path) || !member.path.ends_with(".xml"))
      return add_stored(std::move(stored), false);
    found_.advice = workbook_advice;
    found_.unknown_files.push_back(stored.name);
  }

  void add_content(Source source, Prefix prefix, bool named) {
    const std::string_view head = prefix.bytes;
    source.is_lenient = options_.lenient;
    const FileRole role = named ? FileRole::data : get_file_role(source.name, head.size());
    if (role == FileRole::document ||
        !sniff(prefix, options_, named || (role == FileRole::data && !options_.lenient), source)) {
      if (const std::string_view advice = advice_on(head); !advice.empty()) found_.advice = advice;
      return found_.unknown_files.push_back(source.name);
    }
    found_.sources.push_back(std::move(source));
  }

  // Scores that a dataset holds scaled are no longer in their source's unit.
  void add_dataset(Source dataset) {
    for (Origin& origin : dataset.origins) {
      dataset.stored_scales.push_back(origin.score_scale);
      dataset.score_scales.push_back(options_.find_scale(origin.score_scale == 1 ? origin.score_unit : "").value_or(1));
      origin.score_scale *= dataset.score_scales.back();
    }
    found_.sources.push_back(std::move(dataset));
  }

  const ReadOptions& options_;
  const Archives& archives_;
  const std::set<std::string>* wanted_;
  Contents found_;
  int open_tars_ = 0;
};

}  // namespace

Contents find_contents(const ListedInput& listed, const ReadOptions& options, const DatasetOpener& open_dataset,
                       const Archives& archives, const std::set<std::string>* wanted) {
  Finder finder(options, archives, wanted);
  finder.add_listed(listed, open_dataset);
  return std::move(finder).finish();
}

SourceList memory_source(const std::string& name, std::string_view bytes, const ReadOptions& options) {
  const Archives archives;
  Finder finder(options, archives, nullptr);
  const auto open = [bytes] { return memory_stream(bytes); };
  finder.add_stored(Source({.name = name, .size = bytes.size(), .seekable = true, .open = open}), true);
  Contents contents = std::move(finder).finish();
  SourceList list{.unknown_files = contents.unknown_files};
  for (Source& source : contents.sources) list.add(std::move(source));
  return list;
}

}  // namespace forkscan
