// Where an export goes: a file that appears when it is whole, or a stream.
#pragma once

#include "base/staged_file.hpp"
#include "run/extract_options.hpp"

namespace forkscan {

class ExportTarget {
 public:
  ExportTarget(const ExtractOptions& options, bool is_text);

  void write(std::string_view bytes) const { (staged_ ? staged_->file() : stream_.value()).write(bytes); }
  void finish();

  // The file's own, or for a stream the system's.
  [[nodiscard]] fs::path temporary_folder() const;

 private:
  std::optional<File> stream_;
  std::optional<StagedFile> staged_;
};

}  // namespace forkscan
