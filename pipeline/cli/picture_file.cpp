#include "cli/picture_file.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/staged_file.hpp"
#include "base/text.hpp"
#include "dataset/file_reader.hpp"

namespace forkscan {
namespace {

// In small letters, and without the dot.
std::string format_by_name(const fs::path& path) {
  const std::string extension = folded(path.extension().string());
  return extension == "htm" ? "html" : extension;
}

// How to get a file of the format `named`, in place of one of the format `ours`. Empty if the name says nothing.
std::string way_to_write(const std::string& named, std::string_view ours) {
  if (named == "svg") return "--svg writes that";
  if (named == "html") return "`forkscan info DATASET --html FILE` writes that";
  if (named == "pdf" && ours == "html") return "give a .html name, and print the page from a browser";
  if (is_one_of(named, {"png", "pdf", "ps", "eps", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "tif", "tiff", "ico"}))
    return fmt::format("give {}a .svg name, and convert that with, for example, {}", ours == "svg" ? "" : "--svg ",
                       is_one_of(named, {"png", "pdf", "ps", "eps"}) ? "rsvg-convert -f " + named : "ImageMagick");
  if (is_one_of(named, {"json", "jsonl", "ndjson"})) return "--json prints JSON on standard output";
  if (is_one_of(named, {"txt", "md", "log"})) return "the words go to standard output, which > can send to a file";
  if (is_one_of(named, {"h5", "hdf5", "hdf"})) return "`forkscan extract` writes datasets";
  if (is_one_of(named, {"parquet", "pq", "csv", "tsv", "arrow", "feather"}))
    return "`python -m forkscan.table DATASET FILE` writes its rows as .parquet or .csv";
  if (is_one_of(named, {"binpack", "bin", "plain", "bf", "bullet", "vf", "viri", "marlin", "fen", "epd"}))
    return "`forkscan export` writes a dataset's rows in other formats";
  if (is_one_of(named, {"gz", "svgz", "zst", "xz", "bz2", "lz4", "zip", "tar", "tgz", "7z"}))
    return fmt::format("give a .{} name, and pack the file afterwards", ours);
  if (is_one_of(named, {"pgn", "npy", "npz", "pt", "xls", "xlsx", "doc", "docx", "pptx", "tex", "yaml", "yml", "toml"}))
    return fmt::format("give a .{} name", ours);
  return "";
}

}  // namespace

PictureFile::PictureFile(std::string path, std::string_view format) : path_(std::move(path)) {
  if (!is_wanted()) return;
  const std::string named = format_by_name(path_);
  if (const std::string way = named == format ? "" : way_to_write(named, format); !way.empty())
    throw UsageError(
        fmt::format("{}: --{} writes {}, not .{}; {}", path_, format, format == "svg" ? "SVG" : "HTML", named, way));
  if (fs::is_regular_file(path_) && fs::file_size(path_) > 0) {
    // A link is written through, so what counts is the name of the file behind it.
    if (format_by_name(fs::canonical(path_)) != format)
      throw Failure(fmt::format("{}: exists, and is no .{} file", path_, format));
    if (is_hdf5(path_)) throw Failure(fmt::format("{}: exists, and is a dataset", path_));
  }
  const StagedFile trial(path_);  // It fails now if it would fail later, and leaves nothing.
}

void PictureFile::write(std::string_view text) const { write_file(path_, text); }

}  // namespace forkscan
