#include "fuzz/targets.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/setup.hpp"
#include "chess/spelling.hpp"
#include "encode/columns.hpp"
#include "encode/feature_sets.hpp"
#include "encode/metadata_columns.hpp"
#include "explain/pictures.hpp"
#include "explain/words.hpp"
#include "fuzz/deflate_laws.hpp"
#include "input/survey.hpp"
#include "run/parts.hpp"
#include "select/tactic_test.hpp"
#include "shard/manifest.hpp"

namespace forkscan {
namespace {

void require(bool holds, const char* law) {
  if (!holds) throw std::logic_error(law);
}

// For the parsers that want a file.
class ScratchFolder {
 public:
  ScratchFolder() { fs::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path with(std::string_view name, std::string_view bytes) const {
    File(path_ / name, O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
    return path_ / name;
  }

 private:
  fs::path path_ = fs::temp_directory_path() / ("forkscan-fuzz-" + std::to_string(getpid()));
};

const std::vector<std::string> fuzzed_tags{"Event", "Opening"};

// Whatever a reader lets through must pass the checks on a stored column, and come back from it.
void require_storable_metadata(std::span<const Row> rows, const MetadataTable& metadata) {
  static const Schema schema({.features = {}, .tactics = Level::none, .metadata = true, .tags = fuzzed_tags});
  const Block block = schema.compute(rows, best_isa(), metadata);
  for (std::size_t at = schema.first_metadata_column(); at < block.columns.size(); ++at) {
    const Column& column = schema.columns()[at];
    if (column.offsets) require(!first_bad_text(block.columns[*column.offsets], block.columns[at]), "a text is sound");
    else if (!column.is_offsets) require(!first_bad_number(column, block.columns[at]), "a number is sound");
  }
  std::vector<Row> again(rows.size());
  const MetadataTable stored =
      metadata_in(std::span(block.columns).subspan(schema.first_metadata_column()), fuzzed_tags, fuzzed_tags, again);
  std::string packed, packed_again;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    metadata.pack(rows[at], packed);
    stored.pack(again[at], packed_again);
    require(packed == packed_again, "metadata comes back from its columns");
  }
}

std::vector<Row> rows_in_parts(const SourceList& inputs, std::size_t parts) {
  std::vector<Row> rows;
  for (std::size_t part = 0; part < parts; ++part) {
    for (const auto& [at, range] : assign_part(inputs.sources, part, parts)) {
      Slicer next = inputs.sources[at].reader->slicer(inputs.sources[at], range);
      // A few compressed bytes can stand for any number of rows.
      for (Slice slice; rows.size() < 10'000 && next(slice);) {
        const ParsedRows parsed = parse_slice(inputs.sources[at], slice);
        rows.append_range(parsed.rows);
        if (!parsed.metadata.empty()) require_storable_metadata(parsed.rows, parsed.metadata);
        for (const Fault& fault : parsed.faults)
          require(printable(fault.message) == fault.message, "a fault's message is printable");
      }
    }
  }
  return rows;
}

bool same_row(const Row& one, const Row& other) {
  return one.position == other.position && one.move == other.move && one.score == other.score &&
         one.result == other.result && one.file == other.file && one.offset == other.offset;
}

// Whatever a reader lets through goes to the kernels, and must come back from a file.
void require_storable(std::span<const Row> rows) {
  static const Schema everything = [] {
    Content content{.features = {}, .tactics = Level::all, .planes = true};
    for (const FeatureSet& set : feature_sets()) content.features.emplace_back(set.name);
    return Schema(content);
  }();
  const Block block = everything.compute(rows, best_isa());
  for (std::size_t at = 0; at < rows.size(); ++at)
    require(same_row(Schema::row_of(block, at), rows[at]), "a row comes back from its columns");
}

bool read_rows(const SourceList& inputs) {
  const std::vector<Row> rows = rows_in_parts(inputs, 1);
  try {
    for (const Row& row : rows) {
      require(parse_fen(to_fen(row.position)) == row.position, "a position comes back from its FEN");
      require(!row.move || is_legal(row.position, row.move), "a move is legal");
    }
    require_storable(std::span(rows).last(std::min<std::size_t>(rows.size(), 8)));
    if (!rows.empty() && inputs.sources[0].seekable && rows.size() < 10'000)
      require(std::ranges::equal(rows_in_parts(inputs, 3), rows, same_row), "three parts give the rows of one");
  } catch (const std::runtime_error& error) {
    throw std::logic_error(std::string("what was read is refused later: ") + error.what());
  }
  return !rows.empty();
}

// A format that may have metadata is read with it too. That takes other ways through the tags and the columns.
bool read_as(std::string_view format, std::string_view bytes) {
  ReadOptions options{.format = std::string(format)};
  const bool has_rows = read_rows(memory_source("input", bytes, options));
  if (!is_one_of(format, {"pgn", "csv", "csv-games", "json"})) return has_rows;
  options.metadata = {.stores = true, .tags = fuzzed_tags};
  require(read_rows(memory_source("input", bytes, options)) == has_rows, "metadata loses no game");
  return has_rows;
}

// The text and its offsets must not depend on the pieces in which the bytes come.
void decode(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes);
  const auto in_pieces = [&](std::size_t size) {
    TextDecoder decoder(encoding, 0, plain_spelling);
    OffsetMap offsets(0, encoding.width);
    std::string text;
    for (std::size_t at = 0; at <= bytes.size(); at += size) {
      const std::size_t fresh = text.size();
      decoder.decode(text += bytes.substr(at, size), fresh, at + size > bytes.size(), offsets);
    }
    std::vector<std::uint64_t> line_starts;
    for (std::size_t end = text.find('\n'); end != npos; end = text.find('\n', end + 1))
      line_starts.push_back(offsets.in_file(end + 1));
    return std::pair(text, line_starts);
  };
  const auto whole = in_pieces(bytes.size() + 1);
  require(in_pieces(encoding.width) == whole && in_pieces(12) == whole, "text is the same in any pieces");
  for (std::string_view text = whole.first; !text.empty();) require(take_character(text) >= 0, "text is UTF-8");
}

void explain(std::string_view fen) {
  const Findings findings = examine_position(parse_setup(fen));
  require(in_words(findings, true).ends_with('\n'), "the words are whole lines");
  require(findings_json(findings).ends_with('}'), "the JSON is whole");
  require(trim(board_svg(findings)).ends_with("</svg>"), "the picture is whole");
}

}  // namespace

bool try_parser(std::string_view target, std::string_view bytes) {
  static const ScratchFolder scratch;
  try {
    if (target == "explain") explain(bytes);
    else if (target == "text") decode(bytes);
    else if (target == "deflate") try_deflate(bytes);
    else if (target == "tar") return read_rows(memory_source("input", bytes));
    else if (target == "tactic") std::ignore = TacticTest(std::string(bytes));
    else if (target == "manifest") parse_manifest(scratch.with(manifest_name, bytes).parent_path());
    else if (target == "zip") return read_rows(find_sources({scratch.with("input.zip", bytes)}, {}));
    else return read_as(target == "auto" ? "" : target, bytes);
    return true;
  } catch (const Failure&) {
    return false;
  } catch (const UsageError&) {
    return false;
  } catch (const BadRecord&) {
    require(target == "explain", "a bad record is counted, not thrown");
    return false;
  }
}

}  // namespace forkscan
