#include "input/arrow_sources.hpp"

#include <fmt/ranges.h>

#include "input/examine.hpp"

namespace forkscan {

std::optional<Source> arrow_source(const TableStart& start, const ListedInput& listed, const ReadOptions& options) {
  const bool is_file = listed.kind == ListedInput::Kind::file;
  Source source({.name = listed.path, .is_lenient = options.lenient, .counts_rows = true},
                is_file ? listed.stamp->identity() : "");
  if (is_file) source.size = start.size_in_offsets(listed.stamp->size);
  source.seekable = source.size > 0;

  // The tests that search a head for a word find it among these cells.
  std::string fens;
  for (const std::string_view fen : start.cells_of(start.fen_column())) (fens += fen) += '\n';
  Format format = format_named("csv");
  format.name = is_file ? "parquet" : "arrow";
  Head head = head_for(format, source.name, fens, options);
  if (!start.holds_chess(head)) {
    if (!listed.is_named && options.lenient) return std::nullopt;
    if (start.rows.empty()) throw Failure(fmt::format("{}: the table has no rows", source.name));
    if (options.fen_column.empty() && options.game_column.empty())
      throw Failure(
          fmt::format("{}: none of its columns ({}) holds FENs or games; --fen-column or --game-column names one",
                      source.name, excerpt(fmt::to_string(fmt::join(start.header, ", ")))));
  }
  source.reader = start.open(source, head);
  examine(head, start.sample(source), start.is_whole(), source);
  return source;
}

}  // namespace forkscan
