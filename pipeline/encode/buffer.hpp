// The memory of columns. It is never cleared, as all of it is about to be written.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

namespace forkscan {

// Part of one column, shared until the last chunk that needs it is compressed.
struct Buffer {
  std::shared_ptr<std::byte[]> bytes;
  std::size_t size = 0;

  Buffer() = default;
  explicit Buffer(std::size_t size_in_bytes) : bytes(new std::byte[size_in_bytes]), size(size_in_bytes) {}

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes.get()), size / sizeof(T)};
  }
};

// A Buffer that is written in at most `parts` parts, which are expected to be of similar size.
class GrowingBuffer {
 public:
  explicit GrowingBuffer(std::size_t parts) : parts_left_(parts) {}

  // Room for the next part.
  template <class T>
  std::span<T> extend(std::size_t count) {
    const std::size_t had = buffer_.size, added = count * sizeof(T);
    if (had + added > capacity_) grow(added);
    --parts_left_;
    buffer_.size += added;
    return {reinterpret_cast<T*>(buffer_.bytes.get() + had), count};
  }
  [[nodiscard]] const Buffer& written() const { return buffer_; }

 private:
  // By enough for all later parts, if they are a quarter larger than this one.
  void grow(std::size_t added) {
    capacity_ = buffer_.size + added + (parts_left_ - 1) * (added + added / 4);
    Buffer larger(capacity_);
    std::copy_n(buffer_.bytes.get(), buffer_.size, larger.bytes.get());
    buffer_.bytes = std::move(larger.bytes);
  }

  Buffer buffer_{0};
  std::size_t capacity_ = 0, parts_left_;
};

}  // namespace forkscan
