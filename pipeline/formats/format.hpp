// An input format, with its exporter if it has one. A new one is a file in this folder and its lines in catalog.cpp.
#pragma once

#include <span>

#include "formats/exporter.hpp"
#include "formats/labels/convention.hpp"
#include "formats/read_options.hpp"
#include "formats/reader.hpp"

namespace forkscan {

// How much of a source is read to tell its format, and how much of that is parsed to test its labels.
inline constexpr std::size_t head_size = 1 << 18, sampled_size = head_size / 2;

// The start of a source, from which a reader settles its dialect, and what it finds out there.
struct Head {
  std::string_view name, bytes;  // Text is decoded.
  const ReadOptions& options;
  Origin origin;  // Filled from the format's traits; a dialect may correct it.
  std::vector<std::string> warnings;
  // How the labels will be read, which is then tested against the first rows. It begins as the format's own.
  Convention convention;
  double stored_scale = 1;        // What the source says that its scores have been multiplied by.
  bool scales_scores = false;     // The reader follows --score-scale itself, so as to round only once.
  bool names_centipawns = false;  // A heading says that the scores are centipawns.
  bool states_scores = false;     // It has tested its scores' conventions itself, and put them into the origin.
};

using ReaderPointer = std::shared_ptr<const Reader>;

// A reader that needs nothing from the head has no constructor.
template <class Kind>
ReaderPointer make_reader(Head& head) {
  if constexpr (std::is_constructible_v<Kind, Head&>) return std::make_shared<Kind>(head);
  else return std::make_shared<Kind>();
}

struct Format {
  enum Trait : unsigned { text = 1, moves = 2, games = 4 };

  std::string_view name, convention;
  unsigned traits;
  bool (*recognise)(const Head& head);  // Null for bare records, which are told apart by trying to read them.
  ReaderPointer (*open)(Head& head);
  ExportFormat exported{};

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

// In the order in which they are tried.
std::span<const Format> formats();
// Throws UsageError for an unknown name.
const Format& format_named(std::string_view name);

}  // namespace forkscan
