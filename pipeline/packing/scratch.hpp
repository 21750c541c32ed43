// Working memory that a thread keeps from one chunk to the next.
#pragma once

#include <cstddef>
#include <memory>

namespace forkscan {

// It is never filled with zeros, so room for a worst case that does not come costs no pages.
template <class T>
class Scratch {
 public:
  // What it held before may be lost.
  T* room_for(std::size_t count) {
    if (count > capacity_) {
      items_ = std::make_unique_for_overwrite<T[]>(count);
      capacity_ = count;
    }
    return items_.get();
  }

 private:
  std::unique_ptr<T[]> items_;
  std::size_t capacity_ = 0;
};

}  // namespace forkscan
