#include "input/source.hpp"

#include "base/text.hpp"
#include "formats/labels/values.hpp"

namespace forkscan {
namespace {

// A win in n moves takes 2n - 1 plies, and a loss 2n.
std::int16_t from_other_side(std::int16_t score, MateUnit mates) {
  if (score == no_score || (mates == MateUnit::moves && score == -mate_score)) return score;
  const bool counts_moves = mates == MateUnit::moves && std::abs(score) > highest_plain_score;
  return static_cast<std::int16_t>(-score + (counts_moves ? 1 : 0));
}

void turn_blacks_labels(const Source& source, std::span<Row> rows) {
  for (Row& row : rows) {
    if (row.position.turn == Color::white) continue;
    if (source.turns_blacks_scores) row.score = from_other_side(row.score, *source.turns_blacks_scores);
    if (source.turns_blacks_results) row.result = mover_result(row.result, Color::black);
  }
}

void collect_statistics(const Source& source, const Slice& slice, ParsedRows& parsed) {
  ReadStatistics& statistics = parsed.statistics;
  if (source.label_validator && source.label_validator->tests_rows()) {
    statistics.labels.add_scores(parsed.rows);
    if (!source.origins[0].has_games) statistics.labels.add_results(parsed.rows);
  }
  if (source.is_text()) {
    const bool ends_within_line = slice.is_last && !slice.bytes.ends_with('\n');
    // A PGN reader knows whether its last game is complete.
    if (source.origins[0].format != "pgn") statistics.ends_within_record = parsed.is_last_record_bad();
    statistics.ends_within_record &= ends_within_line;
    statistics.byte_count = slice.bytes.size();
    parsed.begin_records(slice.bytes.size(), 0);
  }
  if (!slice.truncation.empty())
    parsed.note("damaged or truncated input, read up to there", slice.truncation,
                source.is_text() ? slice.bytes.size() : slice.offset);
}

void find_undeclared_scores(const Source& source, ParsedRows& parsed) {
  if (!source.is_dataset && source.origins[0].declares_scores()) return;
  std::vector<std::uint32_t>& files = parsed.files_with_undeclared_scores;
  for (std::uint32_t last_file = -1; const Row& row : parsed.rows)
    if (row.score != no_score && std::exchange(last_file, row.file) != row.file &&
        !source.origins[row.file].declares_scores())
      files.push_back(source.first_file + row.file);
}

// A stale KQkq gives such rights to kings and rooks that have moved, and one FEN alone cannot show that.
void note_chess960_rights(ParsedRows& parsed) {
  const auto is_chess960 = [](const Row& row) { return !castles_as_standard(row.position); };
  if (const auto rows = std::ranges::count_if(parsed.rows, is_chess960); rows > 0)
    parsed.tally.notes["castling rights that only Chess960 allows, and so read as Chess960"] += rows;
}

// From places in the slice's text to lines and to the file's bytes.
void locate_in_file(const Slice& slice, ParsedRows& parsed) {
  const std::string_view text = slice.bytes;
  if (parsed.lines == 0) parsed.lines = count_lines(text);
  for (Fault& fault : parsed.faults) {
    fault.line = count_lines(text.substr(0, fault.offset));
    fault.offset = slice.offsets.in_file(fault.offset);
  }
  for (Row& row : parsed.rows) row.offset = slice.offsets.in_file(row.offset);
}

void complete_rows(const Source& source, const Slice& slice, ParsedRows& parsed) {
  if (source.turns_blacks_scores || source.turns_blacks_results) turn_blacks_labels(source, parsed.rows);
  if (source.placeholders != ZeroScores::none)
    if (const std::size_t count = clear_placeholders(parsed.rows, source.placeholders, source.origins[0].has_games);
        count > 0)
      parsed.tally.notes[placeholder_note] += count;
  collect_statistics(source, slice, parsed);
  find_undeclared_scores(source, parsed);
  if (source.may_have_stale_rights) note_chess960_rights(parsed);
  if (source.is_text()) locate_in_file(slice, parsed);
  if (parsed.request != nullptr) parsed.follow_request();
  if (source.first_file != 0 || std::ranges::count(source.score_scales, 1) != std::ssize(source.score_scales)) {
    for (Row& row : parsed.rows) {
      if (const double scale = source.score_scales[row.file]; scale != 1)
        row.score = scaled_score(row.score, scale, parsed.tally);
      row.file += source.first_file;
    }
  }
  parsed.tally.read[source.input] = parsed.positions_read();
}

}  // namespace

ParsedRows parse_slice(const Source& source, const Slice& slice) {
  ParsedRows parsed;
  parsed.request = source.metadata.get();
  parsed.rows.reserve(std::min<std::size_t>(slice.bytes.size(), 1 << 13));
  source.reader->parse(slice, parsed);
  complete_rows(source, slice, parsed);
  return parsed;
}

void read_segment(const Source& source, Range range, const Reader::TakeRows& take) {
  source.reader->read_segment(source, range, [&](const Slice& slice, ParsedRows& parsed) {
    complete_rows(source, slice, parsed);
    take(slice, parsed);
  });
}

void for_each_slice(const Source& source, Range range, const std::function<void(ParsedRows&)>& take) {
  Slicer next = source.reader->slicer(source, range);
  for (Slice slice; next(slice);) {
    ParsedRows parsed = parse_slice(source, slice);
    take(parsed);
  }
}

}  // namespace forkscan
