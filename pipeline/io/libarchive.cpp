#include "io/libarchive.hpp"

#include <fmt/format.h>

#include <clocale>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace forkscan {

void fail_damaged(std::string_view name, std::uint64_t at, std::string_view cause) {
  throw DamagedArchive(fmt::format("{}: damaged or cut archive, near byte {}: {}", name, at, cause), cause);
}

void LibArchive::open(std::unique_ptr<Stream> packed) {
  packed_ = std::move(packed);
  if (archive_read_open2(handle(), this, nullptr, feed, skip, nullptr) != ARCHIVE_OK) fail_with_its_words();
}

void LibArchive::open_zip(File file) {
  file_.emplace(std::move(file)).seek(0);
  if (archive_read_open_fd(handle(), file_->descriptor(), packed_block) != ARCHIVE_OK)
    throw Failure(fmt::format("{}: damaged or cut archive: the zip's directory is missing", name_));
}

archive_entry* LibArchive::next_entry() {
  // libarchive turns names into the encoding of the thread's locale, and loses those that it cannot spell there.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle(), &entry);
  uselocale(before);
  if (status == ARCHIVE_EOF) return nullptr;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_with_its_words();
  return entry;
}

std::size_t LibArchive::read(char* out, std::size_t size) {
  std::size_t done = 0;
  for (la_ssize_t got = 1; done < size && got > 0; done += got) {
    got = archive_read_data(handle(), out + done, size - done);
    if (got < 0) fail_with_its_words();
  }
  return done;
}

std::uint64_t LibArchive::progress() const {
  return packed_ ? packed_->progress() : archive_filter_bytes(handle(), -1);
}

bool LibArchive::has_used_all() {
  char next = 0;
  return archive_filter_bytes(handle(), -1) >= fed_ && packed_->read(&next, 1) == 0;
}

la_ssize_t LibArchive::feed(archive* /*handle*/, void* context, const void** block) noexcept {
  auto& self = *static_cast<LibArchive*>(context);
  if (self.feed_error_) return ARCHIVE_FATAL;
  try {
    self.block_.resize(packed_block);
    const std::string_view got(self.block_.data(), self.packed_->read(self.block_.data(), packed_block));
    const std::size_t last = got.find_last_not_of('\0');
    self.trailing_zeros_ = last == npos ? self.trailing_zeros_ + got.size() : got.size() - last - 1;
    self.fed_ += std::ssize(got);
    *block = got.data();
    return std::ssize(got);
  } catch (...) {
    self.feed_error_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

la_int64_t LibArchive::skip(archive* /*handle*/, void* context, la_int64_t size) noexcept {
  auto& self = *static_cast<LibArchive*>(context);
  try {
    self.packed_->skip(size);
    self.trailing_zeros_ = 0;
    self.fed_ += size;
    return size;
  } catch (...) {
    self.feed_error_ = std::current_exception();
    return 0;  // libarchive would take an error for a count, and ask for ever. Now it reads instead, and fails there.
  }
}

void LibArchive::fail_with_its_words() const {
  if (feed_error_) std::rethrow_exception(feed_error_);
  const char* const words = archive_error_string(handle());
  fail(words == nullptr ? "it ends early" : trim(words));
}

}  // namespace forkscan
