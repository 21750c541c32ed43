#include "pipeline/support.hpp"

#include <fcntl.h>

#include <ranges>

#include "io/compression.hpp"
#include "run/parts.hpp"

namespace forkscan {

ParsedRows read_all(const SourceList& inputs, std::size_t parts) {
  ParsedRows all;
  for (std::size_t part = 0; part < parts; ++part) {
    for (const auto& [at, range] : assign_part(inputs.sources, part, parts)) {
      for_each_slice(inputs.sources[at], range, [&](const ParsedRows& parsed) {
        all.rows.append_range(parsed.rows);
        all.faults.append_range(parsed.faults |
                                std::views::filter([](const Fault& fault) { return fault.warning == nullptr; }));
        all.tally += parsed.tally;
      });
    }
  }
  return all;
}

ParsedRows read_text(std::string_view text, const ReadOptions& options) {
  return read_all(memory_source("text", text, options));
}

std::string with_fens(std::string_view pattern) {
  std::string text;
  while (!pattern.empty()) {
    if (take(pattern, "<W>")) text += start_fen;
    else if (take(pattern, "<B>")) text += after_e4;
    else text += pattern[0], pattern.remove_prefix(1);
  }
  return text;
}

std::string reading_of(std::string_view pattern, const ReadOptions& options) {
  const std::string text = with_fens(pattern);
  const SourceList inputs = memory_source("text", text, options);
  const ParsedRows parsed = read_all(inputs);
  std::string found = inputs.origins[0].format + ": " + fmt::to_string(fmt::join(labels(parsed.rows), ", "));
  for (const auto& [reason, number] : parsed.tally.skipped) found += fmt::format(" <{}>", reason);
  return found;
}

std::string refusal_of(std::string_view pattern, const ReadOptions& options) {
  return message_of<Failure>([&] { reading_of(pattern, options); });
}

std::string warnings_of(std::string_view pattern, const ReadOptions& options) {
  return fmt::to_string(fmt::join(memory_source("text", with_fens(pattern), options).sources[0].warnings, "\n"));
}

std::vector<Row> rows_of(const fs::path& dataset) { return read_all(find_sources({dataset}, {}, dataset_source)).rows; }

std::string unpacked_file(const fs::path& path) {
  const auto stream = unpacked(file_stream(File(path, O_RDONLY)), path);
  std::string bytes;
  while (stream->append_to(bytes, 1 << 20)) continue;
  return bytes;
}

Lines labels(const std::vector<Row>& rows) {
  Lines lines;
  for (const Row& row : rows)
    lines.push_back(fmt::format("{} {} {}", row.move ? to_uci(row.position, row.move) : "-",
                                row.score == no_score ? "-" : std::to_string(row.score),
                                row.result == no_result ? "-" : std::to_string(row.result)));
  return lines;
}

Lines fens(const std::vector<Row>& rows) {
  Lines lines;
  for (const Row& row : rows) lines.push_back(to_fen(row.position));
  return lines;
}

Lines spelled(const std::vector<Row>& rows, bool places) {
  Lines lines = labels(rows);
  for (auto&& [line, row] : std::views::zip(lines, rows))
    line += fmt::format(" in {} at {}:{}", to_fen(row.position), places ? row.file : 0, places ? row.offset : 0);
  return lines;
}

testing::AssertionResult mentions(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.contains(part)) << '"' << text << "\" should hold \"" << part << '"';
}

void InFolder::SetUp() {
  std::string pattern = fs::temp_directory_path() / "forkscan-test-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = pattern;
}

std::string InFolder::written(std::string_view name, std::string_view bytes) const {
  fs::create_directories((folder_ / name).parent_path());
  File(path(name), O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
  return path(name);
}

Summary InFolder::run(ExtractOptions options, std::string_view output) const {
  options.output = path(output);
  options.quiet = true;
  options.force = !options.resume;
  return extract(options);
}

std::string InFolder::exported(std::string_view dataset, const std::string& format, bool drop_unfit) const {
  export_rows({{.inputs = {path(dataset)},
                .output = path("exported"),
                .reading = {.score_scales = {{"", 1}}},
                .force = true,
                .quiet = true},
               format,
               drop_unfit});
  return read_file(path("exported"));
}

}  // namespace forkscan
