// The one place where bytes become text. Readers get UTF-8 whose lines end in a line feed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct UConverter;

namespace forkscan {

struct Encoding {
  std::string name;    // As ICU calls it. Empty for bytes that are no text.
  unsigned width = 1;  // The bytes that an ASCII character takes.
};

// What a byte-order mark says; else the encoding that the user has named; else what ICU's detector finds.
// Throws UsageError for a name that ICU does not know.
Encoding encoding_of(std::string_view head, const std::string& named = "");

// Leads from a place in decoded text back to the byte of the file that it came from.
class OffsetMap {
 public:
  OffsetMap() = default;
  OffsetMap(std::uint64_t start, unsigned width) : marks_{{0, start}}, width_(width) {}

  [[nodiscard]] std::uint64_t in_file(std::size_t place) const {
    const Mark& last = marks_.size() == 1 ? marks_[0] : first_beyond(place)[-1];
    return last.offset + width_ * (place - last.place);
  }
  // Says where the text from `place` on came from.
  void mark(std::size_t place, std::uint64_t offset) { marks_.push_back({place, offset}); }
  // Gives the map of the text before `place`, and keeps that of the rest, which then counts from 0.
  OffsetMap split(std::size_t place);

 private:
  // Between two marks there is only ASCII.
  struct Mark {
    std::size_t place;
    std::uint64_t offset;
  };
  [[nodiscard]] std::vector<Mark>::const_iterator first_beyond(std::size_t place) const;

  std::vector<Mark> marks_{Mark{0, 0}};
  unsigned width_ = 1;
};

// Decodes a file's bytes as they come, in pieces of any size.
class TextDecoder {
 public:
  // Gives ASCII to stand for a character beyond it, or null to keep the character.
  using Respell = const char* (*)(char32_t);

  // `start` is the offset in the file of the first byte to come.
  TextDecoder(const Encoding& encoding, std::uint64_t start, Respell respell);

  // `text` holds what has been decoded, and from `fresh` on the next bytes, which are replaced by their text.
  void decode(std::string& text, std::size_t fresh, bool is_last, OffsetMap& offsets);

 private:
  void convert(std::string_view bytes, bool is_last, std::string& text, OffsetMap& offsets);
  [[nodiscard]] bool is_inside_character() const;

  std::shared_ptr<UConverter> converter_;
  unsigned width_;
  std::uint64_t offset_;  // Of the next byte.
  Respell respell_;
  std::string bytes_;
  std::u16string units_;
  std::vector<std::int32_t> sources_;  // For each unit, the byte that it came from.
};

}  // namespace forkscan
