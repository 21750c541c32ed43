#include "io/archive.hpp"

#include <archive_entry.h>
#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/libarchive.hpp"

namespace forkscan {
namespace {

// An archive that is open, and how far it has been read.
struct OpenArchive {
  explicit OpenArchive(const std::string& name) : library(name) {}

  LibArchive library;
  archive_entry* entry = nullptr;  // The last of those passed; null at the end.
  std::size_t entries_passed = 0;
  bool entry_is_unread = false;
};

class MemberStream final : public Stream {
 public:
  explicit MemberStream(std::shared_ptr<OpenArchive> opened) : opened_(std::move(opened)) {
    opened_->entry_is_unread = false;
  }

  std::size_t read(char* out, std::size_t size) override {
    const std::size_t got = opened_->library.read(out, size);
    position_ += got;
    return got;
  }
  [[nodiscard]] std::uint64_t progress() const override { return position_; }

 private:
  std::shared_ptr<OpenArchive> opened_;
  std::uint64_t position_ = 0;
};

class Archive : public std::enable_shared_from_this<Archive> {
 public:
  Archive(std::string name, std::function<void(LibArchive&)> open, std::shared_ptr<std::shared_ptr<void>> latest)
      : name_(std::move(name)), open_(std::move(open)), latest_(std::move(latest)) {}

  // Returns the archive at its end.
  std::shared_ptr<OpenArchive> list(const Archives::Visit& visit) {
    for (std::size_t index = 0;; ++index) {
      const std::shared_ptr<OpenArchive> opened = at_entry(index);
      archive_entry* const entry = opened->entry;
      if (entry == nullptr) return opened;
      const char* const stored_name = archive_entry_pathname(entry);
      const fs::path path = stored_name == nullptr ? fmt::format("member {}", index + 1) : stored_name;
      // A link has no bytes, and so gets the warning of an unknown file.
      const bool is_link = archive_entry_hardlink(entry) != nullptr || archive_entry_filetype(entry) == AE_IFLNK;
      if ((archive_entry_filetype(entry) != AE_IFREG && !is_link) || path.filename().string().starts_with('.'))
        continue;
      if (archive_entry_is_encrypted(entry) != 0) throw Failure(fmt::format("{}: is encrypted; unzip it first", name_));
      visit({path, static_cast<std::uint64_t>(archive_entry_size(entry)),
             [self = shared_from_this(), index] { return self->open_member(index); }});
    }
  }

 private:
  std::unique_ptr<Stream> open_member(std::size_t index) {
    std::shared_ptr<OpenArchive> opened = at_entry(index);
    if (opened->entry == nullptr) throw Failure(fmt::format("{}: has lost members since the run began", name_));
    return std::make_unique<MemberStream>(std::move(opened));
  }

  // libarchive reads only forwards, so the way back is to begin again.
  std::shared_ptr<OpenArchive> at_entry(std::size_t index) {
    std::shared_ptr<OpenArchive> opened = opened_.lock();
    if (!opened || index + (opened->entry_is_unread ? 1 : 0) < opened->entries_passed) {
      opened_ = opened = std::make_shared<OpenArchive>(name_);
      open_(opened->library);
    }
    *latest_ = opened;
    for (; opened->entries_passed <= index; ++opened->entries_passed) {
      opened->entry = opened->library.next_entry();
      opened->entry_is_unread = opened->entry != nullptr;
      if (opened->entry == nullptr) break;
    }
    return opened;
  }

  std::string name_;
  std::function<void(LibArchive&)> open_;
  std::shared_ptr<std::shared_ptr<void>> latest_;
  std::weak_ptr<OpenArchive> opened_;
};

}  // namespace

bool is_zip(PeekStream& stream) { return is_one_of(stream.peek(4), {"PK\3\4", "PK\5\6"}); }

bool is_tar(PeekStream& stream) {
  constexpr std::size_t magic_at = 257;
  const std::string_view header = stream.peek(512);
  return header.size() == 512 && header.substr(magic_at).starts_with("ustar") && header[magic_at - 1] == '\0';
}

void Archives::list_zip(const std::string& name, std::function<File()> open, const Visit& visit) const {
  const auto open_zip = [open = std::move(open)](LibArchive& library) {
    archive_read_support_format_zip_seekable(library.handle());
    library.open_zip(open());
  };
  std::make_shared<Archive>(name, open_zip, latest_)->list(visit);
}

void Archives::list_tar(const std::string& name, Opener open, const Visit& visit) const {
  const auto open_tar = [open = std::move(open)](LibArchive& library) {
    archive_read_support_format_tar(library.handle());
    // This also reads a compressed tar to its very end, where the checksum is.
    archive_read_set_format_option(library.handle(), "tar", "read_concatenated_archives", "1");
    library.open(open());
  };
  const std::shared_ptr<OpenArchive> at_end = std::make_shared<Archive>(name, open_tar, latest_)->list(visit);
  if (!at_end->library.has_ended_in_zeros()) at_end->library.fail("the tar lacks the empty blocks that end it");
}

}  // namespace forkscan
