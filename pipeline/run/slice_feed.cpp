#include "run/slice_feed.hpp"

namespace forkscan {

std::uint64_t stored_size(const Source& source, Range range) {
  return source.seekable ? std::min(range.end, source.size) - range.begin : source.size;
}

bool SliceFeed::next(FedSlice& fed) {
  for (; current_ < assignments_.size(); ++current_) {
    fed.assignment = &assignments_[current_];
    const Source& source = *(fed.source = &inputs_.sources[fed.assignment->source]);
    const Range range = fed.assignment->range;
    if (!slicer_) slicer_ = source.reader->slicer(source, range);
    if (slicer_(fed.slice)) {
      const std::uint64_t start = source.seekable ? std::min(range.begin, fed.slice.progress) : 0;
      fed.progress = bytes_done_ + fed.slice.progress - start;
      const std::uint64_t size = stored_size(source, range);
      fed.read_fraction = size == 0 ? 0 : static_cast<double>(fed.slice.progress - start) / static_cast<double>(size);
      return true;
    }
    slicer_ = nullptr;
    after_source_(fed.assignment->source);
    bytes_done_ += stored_size(source, range);
  }
  return false;
}

}  // namespace forkscan
