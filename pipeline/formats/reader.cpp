#include "formats/reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "chess/spelling.hpp"

namespace forkscan {
namespace {

// The part of a source that has been read and is not yet used. Text is decoded as it comes in.
class Window {
 public:
  Window(const Readable& source, Range range)
      : source_(&source), stream_(source.open()), unread_(range), offsets_(range.begin, source.encoding.width) {
    stream_->skip(range.begin);
    if (source.is_text()) decoder_.emplace(source.encoding, range.begin, plain_spelling);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t offset_of(std::size_t place) const { return offsets_.in_file(place); }

  // False if the range ends before the window has that size.
  bool widen_to(std::size_t size) {
    while (bytes_.size() < size && !has_ended_) {
      const std::size_t had = bytes_.size();
      const std::uint64_t left = unread_.end - unread_.begin,
                          wanted = std::min<std::uint64_t>((size - had) * source_->encoding.width, left);
      has_ended_ = !stream_->append_to(bytes_, wanted) || wanted == left;
      unread_.begin += wanted;
      if (decoder_) decoder_->decode(bytes_, had, has_ended_, offsets_);
      // A line that the damage has cut could pass for a complete one, with a shorter number or move.
      if (const std::size_t line_end = decoder_ && !stream_->get_error().empty() ? bytes_.rfind('\n') : npos;
          line_end != npos)
        bytes_.resize(line_end + 1);
    }
    return bytes_.size() >= size;
  }

  // Takes out all before `place`.
  Slice take_front(std::size_t place) {
    std::string rest = bytes_.substr(place);
    bytes_.resize(place);
    const std::uint64_t offset = std::exchange(start_, offset_of(place));
    Slice slice{source_, offset, std::exchange(bytes_, std::move(rest)), stream_->progress(), 0, offsets_.split(place)};
    slice.is_last = has_ended_ && bytes_.empty();
    if (slice.is_last && !std::exchange(has_given_last_, true)) slice.truncation = stream_->get_error();
    return slice;
  }

 private:
  const Readable* source_;
  std::unique_ptr<Stream> stream_;
  Range unread_;
  std::uint64_t start_ = unread_.begin;
  std::string bytes_;
  OffsetMap offsets_;
  std::optional<TextDecoder> decoder_;
  bool has_ended_ = false, has_given_last_ = false;
};

constexpr std::size_t least_slack = 1 << 12;

// The end of the shortest slice that has `size` bytes; or of all that is left.
std::size_t find_slice_end(const ByteReader& reader, const Readable& source, Window& window, std::size_t size) {
  for (std::size_t slack = least_slack; slack <= longest_stretch; slack *= 4) {
    const bool more = window.widen_to(size + slack);
    const std::size_t end = window.bytes().size() > size ? reader.slice_end(window.bytes(), size) : npos;
    if (end != npos) return end;
    if (!more) return window.bytes().size();
  }
  throw Failure(fmt::format("{}: no record ends within 16 MB of byte {}", source.name, window.offset_of(size)));
}

}  // namespace

void Reader::read_segment(const Readable& source, Range range, const TakeRows& take) const {
  Slicer next = slicer(source, range);
  ParsedRows parsed;
  for (Slice slice; next(slice); parsed.clear()) {
    parsed.request = source.metadata.get();
    parse(slice, parsed);
    take(slice, parsed);
  }
}

Slicer ByteReader::slicer(const Readable& source, Range range) const {
  return [this, &source, window = Window(source, range)](Slice& slice) mutable {
    slice = window.take_front(find_slice_end(*this, source, window, slice_size()));
    return !slice.bytes.empty() || !slice.truncation.empty();
  };
}

std::optional<std::uint64_t> ByteReader::align(const Readable& /*source*/, std::uint64_t /*offset*/) const {
  return std::nullopt;
}

Slice ByteReader::sample(const Readable& source, std::string_view head, std::size_t size, bool is_whole) const {
  std::size_t end = head.size() > size ? slice_end(head, size) : npos;
  if (end == npos && is_whole && source.is_text()) end = head.size();
  for (std::size_t from = std::min(size, head.size()); end == npos && from > 0; from /= 2) end = slice_end(head, from);
  return {&source, 0, std::string(head.substr(0, end == npos ? 0 : end))};
}

// It may have to read far, but in bounded memory. Successive windows overlap by half.
std::optional<std::uint64_t> TextReader::align(const Readable& source, std::uint64_t offset) const {
  Window window(source, {.begin = offset});
  for (std::size_t size = least_slack;; size = std::min(4 * size, longest_stretch)) {
    const bool more = window.widen_to(size);
    if (const std::size_t start = sure_start(window.bytes(), 1); start != npos) return window.offset_of(start);
    if (!more) return source.size;
    if (size == longest_stretch) window.take_front(size / 2);
  }
}

std::string decoded(std::string_view bytes, const Encoding& encoding, bool is_whole) {
  std::string text(bytes);
  OffsetMap unused;
  TextDecoder(encoding, 0, plain_spelling).decode(text, 0, is_whole, unused);
  return text;
}

}  // namespace forkscan
