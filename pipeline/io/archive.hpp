// Zip and tar archives, whose members are opened when they are needed.
#pragma once

#include <vector>

#include "io/stream.hpp"

namespace forkscan {

bool is_zip(PeekStream& stream);
bool is_tar(PeekStream& stream);

struct Member {
  std::string path;  // Within the archive.
  std::uint64_t size;
  Opener open;  // Ends the use of any other member's stream.
};

// The archives of one job. The one that was used last stays open, so that reading its members in order takes linear
// time. All others are closed, so that there may be any number of them. For one thread at a time.
class Archives {
 public:
  using Visit = std::function<void(const Member&)>;

  // Each calls `visit` for the archive's files, in their order, but not for hidden ones.
  // A zip's directory is at its end, so it must be a file. A tar may be any stream.
  void list_zip(const std::string& name, std::function<File()> open, const Visit& visit) const;
  void list_tar(const std::string& name, Opener open, const Visit& visit) const;

 private:
  std::shared_ptr<std::shared_ptr<void>> latest_ = std::make_shared<std::shared_ptr<void>>();
};

}  // namespace forkscan
