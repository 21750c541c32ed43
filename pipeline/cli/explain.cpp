// forkscan explain: one position, from the command line or from a dataset.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/text.hpp"
#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "chess/setup.hpp"
#include "chess/spelling.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/picture_file.hpp"
#include "dataset/dataset.hpp"
#include "explain/pictures.hpp"
#include "explain/words.hpp"
#include "store/library_file.hpp"

namespace forkscan {
namespace {

// The move is the one that was played there, if that is known.
Row row_to_explain(const ExplainOptions& options) {
  const std::string& first = options.position.at(0);
  if (!options.row) {
    if (std::error_code absent; first != "startpos" && fs::exists(first, absent))
      throw UsageError(fmt::format("{}: is a file or folder; to explain a row of a dataset, add --row N", first));
    return {parse_setup(fmt::to_string(fmt::join(options.position, " ")))};
  }
  const Dataset dataset(first, open_with_libhdf5);
  if (*options.row >= dataset.header().rows)
    throw UsageError(fmt::format("{}: has {}, counted from 0, so there is no row {}", first,
                                 counted(dataset.header().rows, "row"), *options.row));
  const Row row = dataset.row(*options.row);
  if (options.position.size() == 1) return row;
  return {after_moves(row.position,
                      respelled(fmt::to_string(fmt::join(options.position.begin() + 1, options.position.end(), " "))))};
}

}  // namespace

void explain_command(const ExplainOptions& options) {
  const PictureFile picture(options.svg, "svg");
  const Row row = row_to_explain(options);
  const Findings findings = examine_position(row.position);
  if (picture.is_wanted()) picture.write(board_svg(findings, options.flip));
  if (options.json) {
    std::puts(findings_json(findings).c_str());
    return;
  }
  const bool colored = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  std::puts(board_diagram(findings, colored, options.flip).c_str());
  show(to_fen(row.position));
  if (row.move) show(fmt::format("The dataset's move is {}.", to_san(row.position, row.move)));
  std::fputs(in_words(findings, options.all).c_str(), stdout);
}

}  // namespace forkscan
