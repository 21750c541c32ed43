// A libarchive reader whose faults are exceptions.
#pragma once

#include <archive.h>

#include <exception>

#include "base/errors.hpp"
#include "io/stream.hpp"

namespace forkscan {

inline constexpr std::size_t packed_block = 1 << 16;

struct DamagedArchive : Failure {
  DamagedArchive(const std::string& message, std::string_view its_cause) : Failure(message), cause(its_cause) {}
  std::string cause;
};

// Throws DamagedArchive.
[[noreturn]] void fail_damaged(std::string_view name, std::uint64_t at, std::string_view cause);

class LibArchive {
 public:
  explicit LibArchive(std::string name) : name_(std::move(name)) {}
  LibArchive(const LibArchive&) = delete;
  LibArchive& operator=(const LibArchive&) = delete;

  // Name the formats and filters on it, and then open it in one of two ways.
  [[nodiscard]] archive* handle() const { return handle_.get(); }
  void open(std::unique_ptr<Stream> packed);
  void open_zip(File file);

  // Null beyond the last. Its name is in UTF-8, if the archive says what it is in.
  archive_entry* next_entry();
  // From that entry. Less than `size` only at its end.
  std::size_t read(char* out, std::size_t size);

  [[nodiscard]] std::uint64_t progress() const;
  // Whether no byte of the stream is left over.
  bool has_used_all();
  // Whether the last 512 bytes that it has taken from the stream are zeros.
  [[nodiscard]] bool has_ended_in_zeros() const { return trailing_zeros_ >= 512; }
  [[noreturn]] void fail(std::string_view cause) const { fail_damaged(name_, progress(), cause); }

 private:
  static la_ssize_t feed(archive* handle, void* context, const void** block) noexcept;
  static la_int64_t skip(archive* handle, void* context, la_int64_t size) noexcept;
  [[noreturn]] void fail_with_its_words() const;

  std::string name_, block_;
  std::unique_ptr<Stream> packed_;
  std::optional<File> file_;
  la_int64_t fed_ = 0;
  std::size_t trailing_zeros_ = 0;
  std::exception_ptr feed_error_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

}  // namespace forkscan
