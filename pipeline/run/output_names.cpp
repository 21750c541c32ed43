#include "run/output_names.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace forkscan {
namespace {

struct TellingName {
  std::string_view extension, format, advice;
  bool is_refused_for_hdf5 = false;  // The others may be in scripts that have always worked.
};

constexpr std::string_view picture_advice = "info --svg and explain --svg draw pictures, as SVG";

constexpr auto telling_names = std::to_array<TellingName>({
    {"parquet", "Parquet", table_advice, true},
    {"csv", "CSV", table_advice, true},
    {"binpack", "binpack", "forkscan export --to binpack writes that", true},
    {"png", "PNG", picture_advice, true},
    {"parq", "Parquet", table_advice},
    {"pq", "Parquet", table_advice},
    {"tsv", "TSV", table_advice},
    {"arrow", "Arrow", table_advice},
    {"feather", "Arrow", table_advice},
    {"vf", "viri", "forkscan export --to viri writes that"},
    {"fen", "fen", "forkscan export --to fen writes that"},
    {"plain", "plain", "forkscan export --to plain writes that"},
    {"svg", "SVG", picture_advice},
    {"html", "HTML", "forkscan info --html writes a page"},
    {"h5", "hdf5", "forkscan extract writes that"},
    {"hdf5", "hdf5", "forkscan extract writes that"},
    {"pgn", "PGN", "forkscan writes no PGN"},
    {"json", "JSON", table_advice},
    {"jsonl", "JSON", table_advice},
    {"npy", "NumPy", "forkscan.open gives NumPy arrays"},
    {"npz", "NumPy", "forkscan.open gives NumPy arrays"},
});

// "csv" for "out/Games.CSV.gz" and for "games.csv/".
std::string telling_extension(std::string_view output) {
  while (output.ends_with('/')) output.remove_suffix(1);
  const fs::path path(output);
  const bool is_compressed = is_one_of(folded(path.extension().string()), {"gz", "bz2", "xz", "zst"});
  return folded((is_compressed ? path.stem() : path).extension().string());
}

}  // namespace

void check_output_name(const std::string& output, std::string_view written, bool warns) {
  const auto* const name = std::ranges::find(telling_names, telling_extension(output), &TellingName::extension);
  if (name == telling_names.end() || name->format == written) return;
  const auto shown = [](std::string_view format) { return format == "hdf5" ? "HDF5" : format; };
  const std::string message = fmt::format("{}: its name says {}, but this command writes {}; {}", output,
                                          shown(name->format), shown(written), name->advice);
  if (name->is_refused_for_hdf5 && written == "hdf5") throw UsageError(message);
  if (warns) say("warning: " + message);
}

}  // namespace forkscan
