// The files behind the paths that the user gave. None is opened here.
#pragma once

#include <vector>

#include "base/file.hpp"

namespace forkscan {

struct ListedInput {
  enum class Kind : std::uint8_t { file, dataset_folder, pipe, standard_input, table_in_memory };

  std::string path;
  Kind kind;
  std::size_t input;  // Which of the user's paths led here.
  bool is_named;      // The user asked for this very file, so it may not be passed over.
  // Of the file, or of a dataset's manifest, when it was listed. A pipe has none.
  std::optional<FileStamp> stamp;

  // Throws Failure if that is no longer its stamp.
  void require_unchanged() const;
};

// "-" is standard input. Folders are searched in the order of their names, leaving out hidden files and `output`.
std::vector<ListedInput> list_inputs(const std::vector<std::string>& inputs, const fs::path& output);

}  // namespace forkscan
