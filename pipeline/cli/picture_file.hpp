// The file that --svg or --html names.
#pragma once

#include <string>
#include <string_view>

namespace forkscan {

// It replaces an earlier file of its format, but no other. Make it before the work, so that a refusal wastes none.
class PictureFile {
 public:
  // `format` is "svg" or "html". An empty path means that none is wanted. Throws UsageError for a name that says
  // another format, and Failure if the file cannot or must not be written.
  PictureFile(std::string path, std::string_view format);

  [[nodiscard]] bool is_wanted() const { return !path_.empty(); }
  // Whole or not at all.
  void write(std::string_view text) const;

 private:
  std::string path_;
};

}  // namespace forkscan
