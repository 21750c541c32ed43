// Bytes from a file, a pipe or an archive.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/file.hpp"

namespace forkscan {

inline constexpr std::string_view truncation_hint = "; --lenient reads the part before it";

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  // Less than `size` only at the end. Throws Failure if the container is damaged.
  virtual std::size_t read(char* out, std::size_t size) = 0;
  virtual void skip(std::uint64_t size);
  // How many bytes of the file, as it is stored, have been used.
  [[nodiscard]] virtual std::uint64_t progress() const = 0;
  // Returns the damage that has ended a lenient stream, or an empty string.
  [[nodiscard]] virtual std::string get_error() const { return {}; }

  // Reads up to `size` more bytes onto the end of `bytes`. False if there were fewer.
  bool append_to(std::string& bytes, std::size_t size);
};

// A stream whose first bytes can be looked at before they are read.
class PeekStream final : public Stream {
 public:
  explicit PeekStream(std::unique_ptr<Stream> inner) : inner_(std::move(inner)) {}

  // Only before the first read.
  std::string_view peek(std::size_t size);
  std::size_t read(char* out, std::size_t size) override;
  void skip(std::uint64_t size) override;
  [[nodiscard]] std::uint64_t progress() const override { return inner_->progress(); }
  [[nodiscard]] std::string get_error() const override { return inner_->get_error(); }

 private:
  std::unique_ptr<Stream> inner_;
  std::string head_;
  std::size_t used_ = 0;
};

// Gives the same bytes afresh each time.
using Opener = std::function<std::unique_ptr<Stream>()>;

std::unique_ptr<Stream> file_stream(File file);
// `bytes` must outlive the stream.
std::unique_ptr<Stream> memory_stream(std::string_view bytes);

}  // namespace forkscan
