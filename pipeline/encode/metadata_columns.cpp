#include "encode/metadata_columns.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "encode/computed.hpp"

namespace forkscan {
namespace {

// Calls `visit(name, meaning, member)` for each.
template <class Visit>
constexpr void for_each_number(Visit visit) {
  visit("mover_elo", "the rating of the side to move", &Metadata::mover_elo);
  visit("opponent_elo", "the rating of the other side", &Metadata::opponent_elo);
  visit("clock_ms", "the milliseconds that the mover had left after its previous move, or the starting time",
        &Metadata::clock_ms);
  visit("base_seconds", "the time of the game's first period", &Metadata::base_seconds);
  visit("increment_seconds", "what each move adds in that period", &Metadata::increment_seconds);
  visit("mover_is_bot", "1 if the side to move is a program, else 0", &Metadata::mover_is_bot);
  visit("opponent_is_bot", "1 if the other side is a program, else 0", &Metadata::opponent_is_bot);
  visit("puzzle_rating", "the rating of the puzzle", &Metadata::puzzle_rating);
}

constexpr std::size_t number_columns = [] {
  std::size_t columns = 0;
  for_each_number([&](auto... /*unused*/) { ++columns; });
  return columns;
}();

struct TextName {
  const char *name, *meaning;
};
constexpr std::array<TextName, std::to_underlying(MetadataText::first_tag)> text_names{{
    {"time_control", "the time control, as PGN spells it"},
    {"game_id", "the game's id"},
    {"puzzle_id", "the puzzle's id"},
    {"themes", "the puzzle's themes, with spaces between"},
}};

void add_text_columns(const std::string& group, const std::string& meaning, MetadataText which,
                      std::vector<Column>& columns) {
  // A block's offsets go on from the strip before, and share its last entry.
  const auto append_ends = [which](const Computed& computed, GrowingBuffer& out) {
    const auto earlier = out.written().as<std::uint64_t>();
    std::uint64_t end = earlier.empty() ? 0 : earlier.back();
    const std::size_t first = earlier.empty() ? 1 : 0;
    const std::span ends = out.extend<std::uint64_t>(first + computed.rows.size());
    if (first == 1) ends[0] = 0;
    for (std::size_t at = first; const Row& row : computed.rows)
      ends[at++] = end += computed.metadata->text(row, which).size();
  };
  const auto append_letters = [which](const Computed& computed, GrowingBuffer& out) {
    std::size_t size = 0;
    for (const Row& row : computed.rows) size += computed.metadata->text(row, which).size();
    char* next = out.extend<char>(size).data();
    if (size == 0) return;
    for (const Row& row : computed.rows) next = std::ranges::copy(computed.metadata->text(row, which), next).out;
  };
  columns.push_back({.path = group + "/offsets",
                     .meaning = "row i owns the bytes from offsets[i] up to offsets[i + 1] of this group's text",
                     .type = {sizeof(std::uint64_t), false},
                     .is_offsets = true,
                     .append = append_ends});
  columns.push_back({.path = group + "/text",
                     .meaning = meaning + "; UTF-8, empty if unknown",
                     .type = {1, false},
                     .offsets = columns.size() - 1,
                     .append = append_letters});
}

std::string_view text_of_row(const Buffer& offsets, const Buffer& letters, std::size_t row) {
  const auto starts = offsets.as<std::uint64_t>();
  return {letters.as<char>().data() + starts[row], starts[row + 1] - starts[row]};
}

template <class Number>
std::optional<std::size_t> first_outside(const Buffer& values, Number most) {
  const auto numbers = values.as<Number>();
  const auto bad = std::ranges::find_if(numbers, [=](Number one) { return one < Metadata::unknown || one > most; });
  return bad == numbers.end() ? std::nullopt : std::optional<std::size_t>(bad - numbers.begin());
}

}  // namespace

void validate_tags(std::span<const std::string> tags) {
  constexpr std::size_t longest_name = 100;
  if (tags.size() > most_tags) throw UsageError(fmt::format("there are more than {} tags", most_tags));
  for (const std::string& tag : tags) {
    if (is_one_of(tag, {"", ".", ".."}) || tag.contains('/') || tag.size() > longest_name || printable(tag) != tag)
      throw UsageError(
          fmt::format("the tag {} cannot name a group in HDF5; it must be up to {} bytes of printable text without a "
                      "slash, and other than . and ..",
                      excerpt(tag), longest_name));
    if (std::ranges::count_if(tags, [&](const std::string& other) { return is_same_tag(tag, other); }) > 1)
      throw UsageError(fmt::format("the tag {} is named twice", excerpt(tag)));
  }
}

void add_metadata_columns(std::span<const std::string> tags, std::vector<Column>& columns) {
  for_each_number([&]<class Number>(const char* name, const char* meaning, Number Metadata::* member) {
    const auto append = [member](const Computed& computed, GrowingBuffer& out) {
      std::ranges::transform(computed.rows, out.extend<Number>(computed.rows.size()).begin(),
                             [&](const Row& row) { return computed.metadata->numbers(row).*member; });
    };
    columns.push_back({.path = fmt::format("metadata/{}", name),
                       .meaning = fmt::format("{}; -1 unknown", meaning),
                       .type = {sizeof(Number), true},
                       .append = append});
  });
  for (const auto& [index, text] : std::views::enumerate(text_names))
    add_text_columns(fmt::format("metadata/{}", text.name), text.meaning, MetadataText(index), columns);
  for (const auto& [index, tag] : std::views::enumerate(tags))
    add_text_columns("tags/" + tag, "the input's tag or column of this name", tag_text(index), columns);
}

std::size_t metadata_column_count(std::size_t tags) { return number_columns + 2 * (text_names.size() + tags); }

MetadataTable metadata_in(std::span<const Buffer> stored, std::span<const std::string> stored_tags,
                          std::span<const std::string> wanted_tags, std::span<Row> rows) {
  // For each text of the table, its offsets and then its letters; or null.
  std::vector<const Buffer*> groups;
  for (std::size_t at = 0; at < text_names.size(); ++at) groups.push_back(&stored[number_columns + 2 * at]);
  for (const std::string& tag : wanted_tags) {
    const auto found = std::ranges::find_if(stored_tags, [&](const std::string& one) { return is_same_tag(one, tag); });
    groups.push_back(found == stored_tags.end() ? nullptr
                                                : &stored[metadata_column_count(found - stored_tags.begin())]);
  }

  MetadataTable table;
  MetadataTable::Texts shared;
  std::vector<std::string_view> texts(groups.size()), texts_before;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t at = 0; at < groups.size(); ++at)
      if (groups[at] != nullptr) texts[at] = text_of_row(groups[at][0], groups[at][1], row);
    if (texts != texts_before) shared = table.add_texts(texts_before = texts);
    Metadata numbers;
    const Buffer* column = stored.data();
    for_each_number([&]<class Number>(const char* /*name*/, const char* /*meaning*/, Number Metadata::* member) {
      numbers.*member = (column++)->as<Number>()[row];
    });
    table.add(rows[row], numbers, shared);
  }
  return table;
}

std::optional<std::size_t> first_bad_number(const Column& column, const Buffer& values) {
  if (column.type.size == 1) return first_outside<std::int8_t>(values, 1);
  if (column.type.size == 2) return first_outside(values, std::numeric_limits<std::int16_t>::max());
  return first_outside(values, std::numeric_limits<std::int32_t>::max());
}

std::optional<std::size_t> first_bad_text(const Buffer& offsets, const Buffer& letters) {
  const bool is_plain = is_all_ascii({letters.as<char>().data(), letters.size});
  for (std::size_t row = 0; row + 1 < offsets.as<std::uint64_t>().size(); ++row) {
    const std::string_view text = text_of_row(offsets, letters, row);
    if (text.size() > longest_metadata_text || (!is_plain && !is_utf8(text))) return row;
  }
  return std::nullopt;
}

}  // namespace forkscan
