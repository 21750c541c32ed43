#include "run/export_target.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace forkscan {

ExportTarget::ExportTarget(const ExtractOptions& options, bool is_text) {
  if (options.output == "-") {
    if (!is_text && isatty(STDOUT_FILENO) != 0) throw UsageError("binary data cannot go to a terminal; use -o FILE");
    stream_.emplace(STDOUT_FILENO, "stdout");
  } else if (fs::is_other(options.output)) {
    stream_.emplace(options.output, O_WRONLY);
  } else {
    if (is_one_of(fs::path(options.output).extension().string(), {".gz", ".bz2", ".xz", ".zst", ".zip"}))
      throw UsageError(
          fmt::format("{}: export does not compress; pipe `-o -` into a program that does", options.output));
    require_absent(options.output, options.force);
    staged_.emplace(options.output);
  }
}

void ExportTarget::finish() {
  if (staged_) staged_->publish();
}

fs::path ExportTarget::temporary_folder() const {
  return staged_ ? staged_->path().parent_path() : system_temporary_folder();
}

}  // namespace forkscan
