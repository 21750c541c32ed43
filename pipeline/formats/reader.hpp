// What every input format provides: cutting its bytes into slices, in order, and parsing those in parallel.
#pragma once

#include <functional>
#include <limits>

#include "formats/parsed_rows.hpp"
#include "io/stream.hpp"
#include "io/text_decoder.hpp"

namespace forkscan {

inline constexpr std::uint64_t to_the_end = std::numeric_limits<std::uint64_t>::max();

// All that a reader knows of its file, pipe or archive member.
struct Readable {
  std::string name;
  std::uint64_t size = 0;  // As stored; 0 for a pipe.
  bool seekable = false;   // Offsets run from 0 to `size`, and can be jumped to.
  Opener open;             // Decompressed, but not decoded. A pipe opens once.
  Encoding encoding;
  bool is_lenient = false;   // Damage or truncation ends it without an error.
  bool counts_rows = false;  // It is a table without bytes to point to, so the places of rows and faults are its rows.
  // Null if the run wants none, and while the source is examined: no filter may thin the rows that test its labels.
  std::shared_ptr<const MetadataRequest> metadata;

  [[nodiscard]] bool is_text() const { return !encoding.name.empty(); }
  [[nodiscard]] bool has_text() const { return is_text() || counts_rows; }
};

// Offsets into a source's bytes, after decompression.
struct Range {
  std::uint64_t begin = 0, end = to_the_end;
};

// Whole records, a few thousand positions' worth.
struct Slice {
  const Readable* source = nullptr;
  std::uint64_t offset = 0;            // Slicing again from here gives this slice and those after it.
  std::string bytes;                   // Text is UTF-8, in plain chess spelling, and its lines end in a line feed.
  std::uint64_t progress = 0;          // Of Readable::size.
  double parse_seconds = 0;            // CPU time that the slicer has spent on parsing, in parallel.
  OffsetMap offsets;                   // For text.
  std::shared_ptr<const void> opened;  // What its reader must keep open until it is parsed.
  bool is_last = false;                // Of its range. Only a ByteReader sets it.
  std::string truncation;              // The damage that has ended a lenient source after this slice, if any.
};

// Fills in the next slice, or says that there is none. The source is open for as long as this lives.
using Slicer = std::move_only_function<bool(Slice&)>;

// One source's format and dialect. It does not change once made, so threads share it.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  // `range` begins and ends at offsets from align() or Slice::offset.
  [[nodiscard]] virtual Slicer slicer(const Readable& source, Range range) const = 0;
  // In text, the offsets that it gives to rows and faults are places in the slice. The caller maps them to the file.
  virtual void parse(const Slice& slice, ParsedRows& out) const = 0;
  // A place near `offset` to divide a seekable source between two processes, if the format has such places.
  [[nodiscard]] virtual std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const = 0;
  // A slice of whole records from about the first `size` bytes of `head`. `is_whole`: the source ends with `head`.
  [[nodiscard]] virtual Slice sample(const Readable& source, std::string_view /*head*/, std::size_t /*size*/,
                                     bool /*is_whole*/) const {
    return {&source};
  }

  // A seekable source can also be read in segments, in any order, if it has entry points. A segment is about so long.
  [[nodiscard]] virtual std::uint64_t segment_size() const { return 1 << 20; }
  // As align(), but a place that can be reached without reading what lies before it.
  [[nodiscard]] virtual std::optional<std::uint64_t> entry_point(const Readable& source, std::uint64_t offset) const {
    return align(source, offset);
  }
  // Parses all between two entry points on this thread, and hands it over a few thousand rows at a time.
  using TakeRows = std::function<void(const Slice&, ParsedRows&)>;
  virtual void read_segment(const Readable& source, Range range, const TakeRows& take) const;
};

// A format whose slices are stretches of its bytes. By itself it can be read only from its start.
class ByteReader : public Reader {
 public:
  [[nodiscard]] Slicer slicer(const Readable& source, Range range) const final;
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const override;
  [[nodiscard]] Slice sample(const Readable& source, std::string_view head, std::size_t size,
                             bool is_whole) const override;
  [[nodiscard]] std::uint64_t segment_size() const override { return 4 * slice_size(); }

  // `bytes` begins with a record. Gives the start of one at `from` or soon after, or npos if `bytes` shows none.
  [[nodiscard]] virtual std::size_t slice_end(std::string_view bytes, std::size_t from) const = 0;
  // It bounds a slice's rows, so a format with few bytes to a row has a smaller one.
  [[nodiscard]] virtual std::size_t slice_size() const { return 1 << 18; }
};

// Text that can be entered anywhere.
class TextReader : public ByteReader {
 public:
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const override;
  [[nodiscard]] std::size_t slice_end(std::string_view bytes, std::size_t from) const override {
    return sure_start(bytes, from);
  }

  // The first place from `from` on, which is above 0, where a record surely begins, wherever `text` has begun.
  // npos if it shows none.
  [[nodiscard]] virtual std::size_t sure_start(std::string_view text, std::size_t from) const = 0;
};

// The text that readers would get of these bytes from the start of a file.
std::string decoded(std::string_view bytes, const Encoding& encoding, bool is_whole);

}  // namespace forkscan
