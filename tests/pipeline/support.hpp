#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "dataset/dataset.hpp"
#include "run/dataset_source.hpp"
#include "run/export.hpp"

namespace forkscan {

using Lines = std::vector<std::string>;

inline const std::string start_fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
inline const std::string after_e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1";
inline const fs::path sample_path = fs::path(FORKSCAN_SOURCE) / "datasets/sample.pgn.zst";

// All that the readers give, divided into `parts` as ranks would divide it.
ParsedRows read_all(const SourceList& inputs, std::size_t parts = 1);
ParsedRows read_text(std::string_view text, const ReadOptions& options = {});

// In a pattern, <W> and <B> stand for the start position and the one after e4.
std::string with_fens(std::string_view pattern);
// The format, each row's labels, and each reason for a bad record.
std::string reading_of(std::string_view pattern, const ReadOptions& options = {});
std::string refusal_of(std::string_view pattern, const ReadOptions& options = {});
std::string warnings_of(std::string_view pattern, const ReadOptions& options = {});

std::vector<Row> rows_of(const fs::path& dataset);
std::string unpacked_file(const fs::path& path);

// "e2e4 35 1" for each row: move, score and result, with "-" for none.
Lines labels(const std::vector<Row>& rows);
Lines fens(const std::vector<Row>& rows);
// FEN and labels; and with `places`, file and offset.
Lines spelled(const std::vector<Row>& rows, bool places = false);

// The message of the exception that `work` throws.
template <class Error, class Work>
std::string message_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

testing::AssertionResult mentions(const std::string& text, std::string_view part);

// A test with a folder of its own.
class InFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string path(std::string_view name) const { return folder_ / name; }
  [[nodiscard]] std::string written(std::string_view name, std::string_view bytes) const;
  // Quietly, replacing the output.
  Summary run(ExtractOptions options, std::string_view output = "out.h5") const;
  [[nodiscard]] std::string exported(std::string_view dataset, const std::string& format,
                                     bool drop_unfit = false) const;

 private:
  fs::path folder_;
};

}  // namespace forkscan
