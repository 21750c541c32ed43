#include "io/stream.hpp"

#include <unistd.h>

#include <algorithm>

namespace forkscan {
namespace {

class FileStream final : public Stream {
 public:
  explicit FileStream(File file) : file_(std::move(file)) {}

  std::size_t read(char* out, std::size_t size) override {
    const std::size_t got = file_.read(out, size);
    position_ += got;
    return got;
  }
  void skip(std::uint64_t size) override {
    if (lseek(file_.descriptor(), static_cast<off_t>(size), SEEK_CUR) >= 0) position_ += size;
    else Stream::skip(size);
  }
  [[nodiscard]] std::uint64_t progress() const override { return position_; }

 private:
  File file_;
  std::uint64_t position_ = 0;
};

class MemoryStream final : public Stream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(char* out, std::size_t size) override {
    const std::size_t got = bytes_.copy(out, size, position_);
    position_ += got;
    return got;
  }
  [[nodiscard]] std::uint64_t progress() const override { return position_; }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace

void Stream::skip(std::uint64_t size) {
  std::string unwanted(std::min<std::uint64_t>(size, 1 << 18), '\0');
  while (size > 0) {
    const std::size_t got = read(unwanted.data(), std::min<std::uint64_t>(size, unwanted.size()));
    if (got == 0) return;
    size -= got;
  }
}

bool Stream::append_to(std::string& bytes, std::size_t size) {
  const std::size_t end = bytes.size() + size;
  bytes.reserve(end);
  // In growing steps, so that a short stream touches little of the room.
  for (std::size_t step = 1 << 12; bytes.size() < end; step *= 16) {
    const std::size_t had = bytes.size(), wanted = std::min(step, end - had);
    bytes.resize(had + wanted);
    bytes.resize(had + read(bytes.data() + had, wanted));
    if (bytes.size() < had + wanted) return false;
  }
  return true;
}

std::string_view PeekStream::peek(std::size_t size) {
  if (head_.size() < size) inner_->append_to(head_, size - head_.size());
  return std::string_view(head_).substr(0, size);
}

std::size_t PeekStream::read(char* out, std::size_t size) {
  const std::size_t from_head = head_.copy(out, size, used_);
  used_ += from_head;
  return from_head + (size > from_head ? inner_->read(out + from_head, size - from_head) : 0);
}

void PeekStream::skip(std::uint64_t size) {
  const std::size_t from_head = std::min<std::uint64_t>(size, head_.size() - used_);
  used_ += from_head;
  if (size > from_head) inner_->skip(size - from_head);
}

std::unique_ptr<Stream> file_stream(File file) { return std::make_unique<FileStream>(std::move(file)); }
std::unique_ptr<Stream> memory_stream(std::string_view bytes) { return std::make_unique<MemoryStream>(bytes); }

}  // namespace forkscan
