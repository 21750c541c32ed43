// What an input says of a position beside its labels: who played, with how much time, and in which game or puzzle.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "chess/row.hpp"

namespace forkscan {

// A row's numbers.
struct Metadata {
  static constexpr std::int8_t unknown = -1;

  std::int32_t clock_ms = unknown;  // What the mover had left after its previous move, or the starting time.
  std::int32_t base_seconds = unknown, increment_seconds = unknown;
  std::int16_t mover_elo = unknown, opponent_elo = unknown, puzzle_rating = unknown;
  std::int8_t mover_is_bot = unknown, opponent_is_bot = unknown;

  friend bool operator==(const Metadata&, const Metadata&) = default;
};

// A row's texts, which are empty where they are unknown. The user's tags follow these.
enum class MetadataText : std::uint8_t { time_control, game_id, puzzle_id, themes, first_tag };
constexpr MetadataText tag_text(std::size_t tag) {
  return MetadataText(std::to_underlying(MetadataText::first_tag) + tag);
}

// Each row has a copy of its texts in a file and in a shuffle, so these bound the memory of a slice.
inline constexpr std::size_t longest_metadata_text = 1024, most_tags = 64;

// Tags that differ only in the case of ASCII letters are one tag.
bool is_same_tag(std::string_view one, std::string_view other);

// The metadata of some rows, which point into it. So filters may drop and move the rows without knowing of it. Either
// all of the rows have an entry, or the table is empty and nothing is known of any.
class MetadataTable {
 public:
  // The rows of a game share theirs.
  struct Texts {
    std::uint32_t first = 0, count = 0;
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const Metadata& numbers(const Row& row) const {
    static constexpr Metadata nothing;
    return empty() ? nothing : entries_[row.metadata].numbers;
  }
  [[nodiscard]] std::string_view text(const Row& row, MetadataText which) const {
    if (empty() || std::to_underlying(which) >= entries_[row.metadata].texts.count) return {};
    const std::size_t at = entries_[row.metadata].texts.first + std::to_underlying(which);
    return {letters_.data() + starts_[at], letters_.data() + starts_[at + 1]};
  }

  // In the order of MetadataText, and within the limits above.
  Texts add_texts(std::span<const std::string_view> texts);
  void add(Row& row, const Metadata& numbers, Texts texts) {
    row.metadata = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({numbers, texts});
  }

  // A row's entry as bytes, to wait in a shuffle. unpack() ignores what follows them, and takes none as all unknown.
  void pack(const Row& row, std::string& bytes) const;
  void unpack(Row& row, std::string_view bytes);

 private:
  struct Entry {
    Metadata numbers;
    Texts texts;
  };

  void add_text(std::string_view text);

  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_;  // Of each text, and then the end of the last.
  std::string letters_;
};

}  // namespace forkscan
