#include "batches.hpp"

#include <algorithm>

#include "base/cpu.hpp"
#include "encode/feature_sets.hpp"

namespace forkscan {
namespace {

// Rows are taken in groups, whose boards stay in cache while each set is made from them.
constexpr std::size_t group_size = 256;

class IndexWriter {
 public:
  explicit IndexWriter(std::size_t rows) : joined_{{}, Buffer((rows + 1) * sizeof(std::int64_t))} {
    joined_.offsets.as<std::int64_t>()[0] = 0;
    reserve(64 * rows);
  }

  template <class Index>
  void add(std::span<const Views<Index>> active, std::size_t raise, std::size_t size) {
    if (end_ + active.size() > capacity_) reserve(2 * (end_ + active.size()));
    std::int32_t* const white = joined_.views.white.as<std::int32_t>().data() + end_;
    std::int32_t* const black = joined_.views.black.as<std::int32_t>().data() + end_;
    unsigned too_high = 0;
    for (std::size_t at = 0; at < active.size(); ++at) {
      const unsigned for_white = active[at][0], for_black = active[at][1];
      too_high |= static_cast<unsigned>(std::max(for_white, for_black) >= static_cast<unsigned>(size));
      white[at] = static_cast<std::int32_t>(for_white + raise);
      black[at] = static_cast<std::int32_t>(for_black + raise);
    }
    if (too_high != 0) throw Failure("the dataset is damaged: a stored index is beyond its feature set");
    end_ += active.size();
  }

  void end_row() { joined_.offsets.as<std::int64_t>()[++rows_] = static_cast<std::int64_t>(end_); }

  JoinedIndices finish() && {
    joined_.views.white.size = joined_.views.black.size = end_ * sizeof(std::int32_t);
    return std::move(joined_);
  }

 private:
  void reserve(std::size_t capacity) {
    capacity_ = capacity;
    for (Buffer* view : {&joined_.views.white, &joined_.views.black}) {
      const Buffer old = std::exchange(*view, Buffer(capacity * sizeof(std::int32_t)));
      std::copy_n(old.bytes.get(), end_ * sizeof(std::int32_t), view->bytes.get());
    }
  }

  JoinedIndices joined_;
  std::size_t rows_ = 0, end_ = 0, capacity_ = 0;
};

template <class Index>
std::span<const Views<Index>> stored_row(const StoredSet& stored, std::size_t row) {
  const auto& [offsets, indices] = stored;
  if (row + 1 >= offsets.size() || offsets(row) > offsets(row + 1) || offsets(row + 1) > indices.shape(0))
    throw Failure("the dataset is damaged: a feature set's offsets point outside its indices");
  return {static_cast<const Views<Index>*>(indices.data()) + offsets(row), offsets(row + 1) - offsets(row)};
}

// The rows are scattered over megabytes, so each is asked for this many rows before it is needed.
// GCC deletes the call of a function that only prefetches, so these are forced inline.
constexpr std::size_t rows_ahead = 12;

[[gnu::always_inline]] inline void prefetch_board(const Boards& boards, std::size_t row) {
  const Bitboard* const sets = boards.pieces.data() + 12 * row;
  for (const Bitboard* word : {sets, sets + 6, sets + 11, boards.castling.data() + row}) __builtin_prefetch(word);
}

// Where a row's indices lie is known only once its offset has come.
[[gnu::always_inline]] inline void prefetch_stored(const StoredSet& stored, std::size_t near_row, std::size_t far_row) {
  const auto& [offsets, indices] = stored;
  __builtin_prefetch(offsets.data() + far_row);
  const std::size_t start = std::min<std::size_t>(offsets(near_row), indices.shape(0));
  const char* const bytes = static_cast<const char*>(indices.data()) + 2 * indices.itemsize() * start;
  __builtin_prefetch(bytes);
  __builtin_prefetch(bytes + 64);
}

class SetJoiner {
 public:
  explicit SetJoiner(const BatchRequest& request) : request_(request), writer_(request.rows.size()) {
    for (std::size_t at = 0; at < request.sets.size(); ++at) {
      const FeatureSet& set = *sets_.emplace_back(&feature_set(request.sets[at]));
      const std::optional<StoredSet>& stored = request.stored.at(at);
      if (stored && (stored->first.size() <= request.boards.size() ||
                     stored->second.itemsize() != (set.size > 1U << 16 ? 4U : 2U)))
        throw Failure(fmt::format("the dataset is damaged: /features/{} has the wrong length or type", set.name));
      needs_boards_ = needs_boards_ || !stored;
      if (!stored && set.encode == nullptr) of_kernels_.forks = true;
      if (!stored && set.from_proofs != nullptr) of_kernels_ = with_proofs(of_kernels_);
      active_.resize(std::max(active_.size(), set.most_active));
    }
  }

  JoinedIndices join() && {
    for (const std::int64_t row : request_.rows)
      if (static_cast<std::size_t>(row) >= request_.boards.size()) throw std::out_of_range("no such position");
    for (std::size_t first = 0; first < request_.rows.size(); first += group_size) {
      const std::size_t size = std::min(request_.rows.size() - first, group_size);
      if (needs_kernels()) evaluate_group(first, size);
      tuned_to_cpu([&] {
        for (std::size_t at = 0; at < size; ++at) add_row(at, first + at);
      });
    }
    return std::move(writer_).finish();
  }

 private:
  [[nodiscard]] bool needs_kernels() const { return of_kernels_.forks || of_kernels_.prove; }

  // Beyond the batch's end, its last.
  [[nodiscard]] std::size_t row_at(std::size_t place) const {
    return request_.rows[std::min(place, request_.rows.size() - 1)];
  }

  [[nodiscard]] Board load_board(std::size_t place) const {
    prefetch_board(request_.boards, row_at(place + rows_ahead));
    return request_.boards.at(row_at(place));
  }

  void evaluate_group(std::size_t first, std::size_t size) {
    for (std::size_t at = 0; at < size; ++at) boards_[at] = load_board(first + at);
    batch_.clear();
    for (const Board& board : std::span(boards_).first(size)) batch_.push_back(board);
    evaluate(batch_, of_kernels_, results_);
  }

  void add_row(std::size_t in_group, std::size_t place) {
    if (needs_boards_ && !needs_kernels()) boards_[in_group] = load_board(place);
    const std::size_t row = row_at(place);
    std::size_t raise = 0;
    for (std::size_t at = 0; at < sets_.size(); raise += sets_[at++]->size) {
      const FeatureSet& set = *sets_[at];
      const std::optional<StoredSet>& stored = request_.stored[at];
      if (stored) prefetch_stored(*stored, row_at(place + rows_ahead / 2), row_at(place + rows_ahead));
      if (stored && stored->second.itemsize() == 2)
        writer_.add(stored_row<std::uint16_t>(*stored, row), raise, set.size);
      else if (stored) writer_.add(stored_row<std::uint32_t>(*stored, row), raise, set.size);
      else if (set.encode == nullptr) writer_.add(results_.forks[in_group], raise, set.size);
      else writer_.add(encoded(set, in_group), raise, set.size);
    }
    writer_.end_row();
  }

  std::span<const Feature> encoded(const FeatureSet& set, std::size_t in_group) {
    return {active_.data(), set.encode_row(boards_[in_group], results_, in_group, active_.data())};
  }

  const BatchRequest& request_;
  std::vector<const FeatureSet*> sets_;
  bool needs_boards_ = false;
  Request of_kernels_;
  std::array<Board, group_size> boards_;
  std::vector<Feature> active_;
  Batch batch_;
  Results results_;
  IndexWriter writer_;
};

}  // namespace

JoinedIndices join_sets(const BatchRequest& request) { return SetJoiner(request).join(); }

ViewPair padded(const JoinedIndices& joined, std::size_t& width) {
  const auto offsets = joined.offsets.as<std::int64_t>();
  const std::size_t rows = offsets.size() - 1;
  std::size_t longest = 1;
  for (std::size_t row = 0; row < rows; ++row)
    longest = std::max<std::size_t>(longest, offsets[row + 1] - offsets[row]);
  if (width == 0) width = longest;
  if (longest > width)
    throw UsageError(fmt::format("a position has {} active features, and the width is {}; raise it, or leave it out",
                                 longest, width));

  const auto pad = [&](const Buffer& view) {
    Buffer table(rows * width * sizeof(std::int32_t));
    std::int32_t* out = table.as<std::int32_t>().data();
    for (std::size_t row = 0; row < rows; ++row, out += width) {
      std::fill_n(out, width, -1);
      std::copy(view.as<std::int32_t>().data() + offsets[row], view.as<std::int32_t>().data() + offsets[row + 1], out);
    }
    return table;
  };
  return {pad(joined.views.white), pad(joined.views.black)};
}

}  // namespace forkscan
