// Finds the objects of a JSON source, which simdjson then parses one at a time. They may stand one to a line, follow
// each other, fill a list, or fill a list under one key of an outer object, as in chess.com's {"games": [...]}.
// A list of FEN strings is read as objects with the key "fen".
#pragma once

#include <simdjson.h>

#include <functional>

#include "formats/reader.hpp"

namespace forkscan {

using JsonObject = simdjson::dom::object;

// The object lives until this thread parses the next. Throws BadRecord.
JsonObject parse_object(std::string_view record);

class JsonLayout {
 public:
  // The layout under which `fits` holds for the first records of `head`, if there is one.
  static std::optional<JsonLayout> find(std::string_view head, const std::function<bool(const JsonLayout&)>& fits);

  [[nodiscard]] bool is_by_line() const { return is_by_line_; }
  // Removes the next record from `text`, which begins between two. Empty at the end.
  std::string_view take_record(std::string_view& text) const;
  // Calls `visit` for the sound objects at the start of `head`.
  void sample(std::string_view head, std::size_t most, const std::function<void(JsonObject)>& visit) const;

 private:
  bool is_by_line_ = true;
  bool has_string_records_ = false;
  // Both have their quotes, and are empty where there is no outer object.
  std::string list_key_;
  std::string first_key_;  // Of the first record in that list. Other lists whose first record has it are read too.
};

class JsonReader : public TextReader {
 public:
  explicit JsonReader(JsonLayout layout) : layout_(std::move(layout)) {}

  // Only records that stand one to a line can be found from anywhere.
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const final;
  [[nodiscard]] std::size_t sure_start(std::string_view text, std::size_t from) const final;

 protected:
  // Records that follow each other with the same key stay in one slice. By default they have none.
  [[nodiscard]] virtual bool has_keys() const { return false; }
  [[nodiscard]] virtual std::optional<std::string> key_of(std::string_view /*record*/) const { return std::nullopt; }

  // Calls `add(object, place)` for each record, which adds its rows or throws BadRecord.
  void for_each_object(const Slice& slice, ParsedRows& out,
                       const std::function<void(JsonObject, std::size_t)>& add) const;

 private:
  JsonLayout layout_;
};

}  // namespace forkscan
