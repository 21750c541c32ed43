#include "input/sniff.hpp"

#include "base/limits.hpp"
#include "input/arrow_sources.hpp"
#include "input/examine.hpp"

namespace forkscan {
namespace {

// Bare records have no signature. A format fits if most of the first records are sound in it.
const Format* try_record_formats(std::string_view bytes, const ReadOptions& options, const Source& source) {
  constexpr std::size_t tried_size = 2048;
  std::vector<const Format*> fitting, exact;
  for (const Format& format : formats()) {
    if (format.recognise != nullptr) continue;
    Head head = head_for(format, source.name, bytes, options);
    const ReaderPointer reader = format.open(head);
    ParsedRows parsed;
    reader->parse(reader->sample(source, bytes, tried_size, false), parsed);
    if (parsed.rows.size() <= total(parsed.tally.skipped)) continue;
    fitting.push_back(&format);
    if (bytes.size() >= head_size || reader->sample(source, bytes, npos, true).bytes.size() == bytes.size())
      exact.push_back(&format);
  }
  if (!exact.empty()) fitting = exact;
  if (fitting.size() > 1)
    throw Failure(fmt::format("{}: reads as both {} and {}; say which with --format", source.name, fitting[0]->name,
                              fitting[1]->name));
  return fitting.empty() ? nullptr : fitting[0];
}

const Format* binary_format_of(std::string_view bytes, const ReadOptions& options, const Source& source) {
  for (const Format& format : formats())
    if (!format.has(Format::text) && format.recognise != nullptr && format.recognise({source.name, bytes, options}))
      return &format;
  // The zeros of UTF-32 can pass for empty squares.
  const Format* const records = try_record_formats(bytes, options, source);
  return records != nullptr && encoding_of(bytes).width == 4 &&
                 !decoded(bytes, encoding_of(bytes), false).contains("\uFFFD")
             ? nullptr
             : records;
}

// Containers that hide files which the user surely wants read.
void refuse_containers(std::string_view bytes, std::string_view name) {
  const auto refuse = [&](std::string_view cause) { throw Failure(fmt::format("{}: {}", name, cause)); };
  if (bytes.starts_with("PK\3\4")) refuse("is a zip inside another archive; unpack it first");
  if (bytes.starts_with("7z\xBC\xAF") || bytes.starts_with("Rar!\x1A"))
    refuse("is a 7z or rar archive; unpack it first");
  if (bytes.starts_with("\x89HDF")) refuse("is an HDF5 file, which can be read only as a plain file");
}

// Such text may contain FENs or moves, and the other text formats would read only a part of them.
bool begins_like_json(std::string_view text) {
  text = trim_front(text);
  take(text, "[");
  return take_after_spaces(text, "{") && take_after_spaces(text, "\"") && take_until(text, '"').size() < 100 &&
         take_after_spaces(text, ":");
}

const Format* text_format_of(const Head& head) {
  // Only tables have columns.
  const bool is_table = !head.options.fen_column.empty(), is_json = begins_like_json(head.bytes);
  for (const Format& format : formats()) {
    if (!format.has(Format::text) || (is_table && format.convention != "table")) continue;
    if ((!is_json || is_one_of(format.name, {"json", "lichess-evals"})) && format.recognise(head)) return &format;
  }
  return is_table ? &format_named(is_json ? "json" : "csv") : nullptr;
}

[[noreturn]] void refuse_unknown(std::string_view text, bool is_complete, std::string_view name) {
  if (trim(text).empty() && is_complete) throw Failure(fmt::format("{}: is empty", name));
  const std::string_view first_line = trim(trim_front(text).substr(0, trim_front(text).find('\n')));
  std::string cause = "is in no known format";
  std::string_view hint = "--format names one";
  if (first_line.size() > longest_line && !(is_complete && begins_like_json(text))) {
    cause = "its first line is longer than the limit of 1 MB";
    hint = "Shorten its header or its first record";
  } else if (begins_like_json(text)) {
    cause = "is JSON, but its records have no key with a FEN, and no known key with a game's moves";
    hint = "--fen-column or --game-column names a key, as in game.pgn";
  } else if (!is_complete) {
    cause += fmt::format(", or its header is longer than the limit of {} KB", head_size >> 10);
  }
  throw Failure(fmt::format("{}: {}; it begins {}. {}", name, cause, excerpt(first_line.substr(0, 40)), hint));
}

}  // namespace

std::string_view advice_on(std::string_view bytes) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0")) return workbook_advice;
  if (bytes.starts_with("ARROW1"))
    return "is or holds an Arrow IPC file; give forkscan.extract its table, as pyarrow.feather.read_table reads it";
  if (!bytes.starts_with(parquet_signature)) return "";
  return "is or holds Parquet, which cannot be read from a pipe or an archive; save or unpack it as a plain file";
}

Prefix peek_prefix(PeekStream& stream) {
  const std::string_view start = stream.peek(head_size);
  const bool may_need_more =
      start.size() == head_size &&
      (count_lines(start) < 4 || (begins_like_json(start) && !trim(start.substr(0, start.find('\n'))).ends_with('}')));
  const std::size_t size = may_need_more ? 2 * longest_line + head_size : head_size;
  const std::string_view bytes = stream.peek(size);
  return {bytes, bytes.size() < size};
}

bool sniff(Prefix prefix, const ReadOptions& options, bool required, Source& source) {
  auto [bytes, is_whole] = prefix;
  refuse_containers(bytes, source.name);
  if (const std::string_view advice = advice_on(bytes); !advice.empty())
    return required ? throw Failure(fmt::format("{}: {}", source.name, advice)) : false;
  const Format* format =
      options.format.empty() ? binary_format_of(bytes, options, source) : &format_named(options.format);

  std::string text;
  if (format == nullptr || format->has(Format::text)) {
    source.encoding = encoding_of(bytes, options.encoding);
    source.seekable = source.seekable && source.encoding.width == 1;
    bytes = text = decoded(bytes, source.encoding, is_whole);
    if (format == nullptr) format = text_format_of({source.name, text, options});
    if (format == nullptr && required) refuse_unknown(text, is_whole, source.name);
    if (format == nullptr) return false;
  }
  Head head = head_for(*format, source.name, bytes, options);
  source.reader = format->open(head);
  examine(head, is_whole, source);
  return true;
}

}  // namespace forkscan
