#include "io/text_decoder.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <span>
#include <utility>

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace forkscan {
namespace {

constexpr std::size_t wide_piece = 1 << 13;  // Bytes to convert at a time, so that the units stay in the cache.

std::shared_ptr<UConverter> open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  UConverter* const converter = ucnv_open(name.c_str(), &status);
  if (converter == nullptr) throw UsageError(fmt::format("--encoding {} is no encoding that ICU knows", excerpt(name)));
  return {converter, ucnv_close};
}

// Whether `test` holds for any of 128 bytes. Without an early exit, the compiler tests sixteen of them at once.
constexpr std::size_t scan_block = 128;
template <class Test>
bool any_in_block(const char* bytes, Test test) {
  std::uint8_t found = 0;
  for (std::size_t at = 0; at < scan_block; ++at) found |= test(bytes + at);
  return found != 0;
}

std::size_t ascii_length(std::string_view bytes) {
  std::string_view rest = bytes;
  while (rest.size() >= scan_block && !any_in_block(rest.data(), [](const char* byte) { return *byte & 0x80; }))
    rest.remove_prefix(scan_block);
  take_while(rest, is_ascii);
  return bytes.size() - rest.size();
}

// How many bytes at the start, in whole blocks, are ASCII without a carriage return, and so stay as they are. Most
// files are nothing else. One thread decodes for all the others, so this spares it a second pass over them.
std::size_t plain_length(std::string_view bytes) {
  constexpr std::size_t block = 4 * scan_block;
  std::size_t length = 0;
  for (; length + block <= bytes.size(); length += block) {
    std::uint8_t found = 0;
    for (const char byte : std::string_view(&bytes[length], block)) found |= byte | (byte == '\r' ? 0xFF : 0);
    if (found >= 0x80) break;
  }
  return length;
}

// The detector is slow, so it gets the head's first bytes and those that are not ASCII. They come in groups of four,
// which keeps wide characters whole.
std::string telling_bytes(std::string_view head) {
  constexpr std::size_t start_size = 64, group = 4, most = 2048;
  std::string bytes(head.substr(0, start_size));
  for (std::size_t at = bytes.size(); at < head.size() && bytes.size() < most; at += group) {
    if (is_ascii(head[at - 1])) at += ascii_length(head.substr(at)) / group * group;
    bytes += head.substr(at, group);
  }
  return bytes;
}

// Chess files hold too little prose for ICU to tell one code page from another, so it is asked only for Unicode.
const char* detected_encoding(std::string_view head) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string bytes = telling_bytes(head);
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  std::int32_t found = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &found, &status);
  for (const UCharsetMatch* const match : std::span(matches, found)) {
    const std::string_view name = ucsdet_getName(match, &status);
    // Plain ASCII gets a low rating as UTF-8, and any text at all gets one as UTF-16.
    if (name == "UTF-8" || (name.starts_with("UTF") && ucsdet_getConfidence(match, &status) >= 50)) return name.data();
  }
  return "windows-1252";
}

// Carriage returns that no line feed follows end lines, as on old Macs. Those at the end wait for the next piece.
void end_lines_with_line_feeds(std::string& text, std::size_t from, bool is_last) {
  const auto is_lone = [](const char* byte) { return static_cast<int>(byte[0] == '\r') & (byte[1] != '\n' ? 1 : 0); };
  while (from > 0 && text[from - 1] == '\r') --from;
  for (std::size_t at = text.find('\r', from); at != npos; at = text.find('\r', at)) {
    while (at + scan_block < text.size() && !any_in_block(&text[at], is_lone)) at += scan_block;
    const std::size_t end = std::min(text.find_first_not_of('\r', at), text.size());
    if (end == text.size() ? is_last : text[end] != '\n') std::fill(&text[at], &text[end], '\n');
    at = std::max(end, at + 1);
  }
}

}  // namespace

Encoding encoding_of(std::string_view head, const std::string& named) {
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), nullptr, &status);
  const std::string name = marked != nullptr ? marked : named.empty() ? detected_encoding(head) : named;
  const std::shared_ptr<UConverter> converter = open_converter(name);
  return {ucnv_getName(converter.get(), &status), static_cast<unsigned>(ucnv_getMinCharSize(converter.get()))};
}

std::vector<OffsetMap::Mark>::const_iterator OffsetMap::first_beyond(std::size_t place) const {
  return std::ranges::upper_bound(marks_, place, {}, &Mark::place);
}

OffsetMap OffsetMap::split(std::size_t place) {
  OffsetMap rest(in_file(place), width_);
  const auto later = first_beyond(place);
  for (const Mark& moved : std::span(later, marks_.cend())) rest.mark(moved.place - place, moved.offset);
  marks_.erase(later, marks_.end());
  return std::exchange(*this, std::move(rest));
}

TextDecoder::TextDecoder(const Encoding& encoding, std::uint64_t start, Respell respell)
    : converter_(open_converter(encoding.name)), width_(encoding.width), offset_(start), respell_(respell) {}

bool TextDecoder::is_inside_character() const {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_toUCountPending(converter_.get(), &status) > 0;
}

// Where ASCII takes one byte it is UTF-8 already, so only the words with other bytes go through ICU.
void TextDecoder::decode(std::string& text, std::size_t fresh, bool is_last, OffsetMap& offsets) {
  if (width_ == 1 && !is_inside_character() && (fresh == 0 || text[fresh - 1] != '\r')) {
    const std::size_t plain = tuned_to_cpu([&] { return plain_length(std::string_view(text).substr(fresh)); });
    fresh += plain;
    offset_ += plain;
  }
  const auto ready_length = [&](std::string_view bytes) {
    return width_ > 1 || is_inside_character() ? 0 : ascii_length(bytes);
  };
  const std::size_t in_place = ready_length(std::string_view(text).substr(fresh));
  offset_ += in_place;
  bytes_.assign(text, fresh + in_place);
  text.resize(fresh + in_place);
  for (std::string_view rest = bytes_; !rest.empty();) {
    // After a character that began in an earlier call, ICU miscounts its offsets, so that one is finished by itself.
    const std::size_t length = is_inside_character() ? width_ : width_ > 1 ? wide_piece : rest.find_first_of(" \n", 1);
    convert(rest.substr(0, length), false, text, offsets);
    rest.remove_prefix(std::min(length, rest.size()));
    const std::string_view ready = rest.substr(0, ready_length(rest));
    text += ready;
    offset_ += ready.size();
    rest.remove_prefix(ready.size());
  }
  if (is_last) convert("", true, text, offsets);
  end_lines_with_line_feeds(text, fresh, is_last);
}

void TextDecoder::convert(std::string_view bytes, bool is_last, std::string& text, OffsetMap& offsets) {
  const std::size_t room = 2 * bytes.size() + 8;
  units_.resize(std::max(units_.size(), room));
  sources_.resize(units_.size());
  UErrorCode status = U_ZERO_ERROR;
  const char* next_byte = bytes.data();
  char16_t* end = units_.data();
  // What the encoding does not allow becomes U+FFFD.
  ucnv_toUnicode(converter_.get(), &end, end + room, &next_byte, next_byte + bytes.size(), sources_.data(),
                 static_cast<UBool>(is_last), &status);
  const std::u16string_view units(units_.data(), end);
  const std::uint64_t start = std::exchange(offset_, offset_ + bytes.size());

  for (std::size_t at = 0; at < units.size();) {
    const auto* const ascii_end =
        std::find_if(units.begin() + at, units.end(), [](char16_t unit) { return unit > 127; });
    const std::size_t had = text.size(), ascii = ascii_end - units.begin() - at;
    text.resize(had + ascii);
    std::copy_n(units.begin() + at, ascii, text.data() + had);
    at += ascii;
    if (at == units.size()) break;

    UChar32 code = 0;
    U16_NEXT(units, at, units.size(), code);
    // The first line of wide text has the offset 0 in datasets, so its byte-order mark is a blank within that line.
    if (code == U'\uFEFF' && width_ > 1) text += ' ';
    else if (const char* const plain = respell_(code)) text += plain;
    else icu::UnicodeString(code).toUTF8String(text);
    offsets.mark(text.size(), at < units.size() ? start + std::max(sources_[at], 0)
                                                : offset_ - ucnv_toUCountPending(converter_.get(), &status));
  }
}

}  // namespace forkscan
