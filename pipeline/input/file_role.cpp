#include "input/file_role.hpp"

#include "base/text.hpp"

namespace forkscan {

std::string_view get_extension(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::size_t point = std::min(name.rfind('.'), name.size());
  const bool is_compressed = is_one_of(name.substr(point), {".gz", ".bz2", ".xz", ".zst"});
  return name.substr(is_compressed ? std::min(name.substr(0, point).rfind('.'), point) : point);
}

FileRole get_file_role(std::string_view path, std::size_t prefix_size) {
  std::string_view name = path.substr(path.rfind('/') + 1), extension = get_extension(path);
  const std::string stem = folded(name.substr(0, name.size() - extension.size()));
  take(extension, ".");
  const std::string type = folded(take_until(extension, '.'));
  const bool is_generic = is_one_of(type, {"", "txt", "json", "bin", "dat", "data", "gz", "bz2", "xz", "zst"});
  if (is_one_of(type, {"md", "rst", "html", "htm", "pdf", "py", "ipynb", "sh"}) ||
      (is_generic && is_one_of(stem, {"readme", "license", "licence", "copying", "changelog", "notice"})))
    return FileRole::document;
  constexpr std::size_t min_generic_data_size = 64 << 10;
  if (is_generic) return prefix_size >= min_generic_data_size ? FileRole::data : FileRole::optional;
  const bool is_data = is_one_of(type, {"pgn", "epd", "fen", "fens", "fns", "csv", "tsv", "jsonl", "ndjson", "parquet",
                                        "arrow", "feather", "binpack", "plain", "sfens", "bf", "vf", "viri", "marlin"});
  return is_data && prefix_size > 0 ? FileRole::data : FileRole::optional;
}

}  // namespace forkscan
