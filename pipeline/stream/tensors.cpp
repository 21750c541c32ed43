#include "stream/tensors.hpp"

#include <sys/mman.h>

#include <utility>

#include "base/cpu.hpp"
#include "chess/fen.hpp"
#include "stream/past_cache.hpp"

namespace forkscan {
namespace {

class TensorFiller {
 public:
  // Their boards stay in the cache while each set is made from them.
  static constexpr std::size_t group_size = 256;

  TensorFiller(const StreamPlan& plan, const Tensors& tensors)
      : plan_(plan), tensors_(tensors), row_(2 * tensors.width, -1) {
    std::size_t longest = 0;
    for (const FeatureSet* set : plan.sets) {
      if (set->encode == nullptr) request_.forks = true;
      if (set->from_proofs != nullptr) request_ = with_proofs(request_);
      longest += set->most_active;
    }
    active_.resize(longest);
  }

  // The rows are scattered over megabytes, so all of a group are asked for before the first is needed.
  void add_group(const Round& round, std::size_t first, std::size_t size, std::size_t first_out) {
    std::array<const PackedRow*, group_size> rows;
    for (std::size_t at = 0; at < size; ++at) {
      rows[at] = &round[first + at];
      __builtin_prefetch(rows[at]);
      __builtin_prefetch(reinterpret_cast<const char*>(rows[at] + 1) - 1);
    }
    for (std::size_t at = 0; at < size; ++at) {
      boards_[at] = rows[at]->board();
      write_labels(*rows[at], boards_[at], first_out + at);
    }
    thread_local Batch batch;
    thread_local Results results;
    if (request_.forks || request_.prove) {
      batch.clear();
      for (const Board& board : std::span(boards_).first(size)) batch.push_back(board);
      evaluate(batch, request_, results);
    }
    for (std::size_t at = 0; at < size; ++at) write_indices(active_inputs(at, results), boards_[at], first_out + at);
  }

  [[nodiscard]] std::size_t truncated() const { return truncated_; }

 private:
  void write_labels(const PackedRow& row, const Board& board, std::size_t at) const {
    constexpr float none = std::numeric_limits<float>::quiet_NaN();
    const auto is_blacks_turn = static_cast<float>(std::to_underlying(board.turn));
    tensors_.us.as<float>()[at] = 1 - is_blacks_turn;
    tensors_.them.as<float>()[at] = is_blacks_turn;
    tensors_.outcome.as<float>()[at] = row.result == no_result ? none : static_cast<float>(row.result + 1) / 2;
    tensors_.score.as<float>()[at] = row.score == no_score ? none : static_cast<float>(row.score);
    tensors_.piece_count.as<std::int64_t>()[at] = piece_count(row);
  }

  // Each set's indices are raised by the sizes of the sets before it.
  std::span<const Feature> active_inputs(std::size_t at, const Results& results) {
    Feature* end = active_.data();
    std::uint32_t raise = 0;
    for (const FeatureSet* set : plan_.sets) {
      if (set->encode == nullptr) {
        for (const auto& [white, black] : results.forks[at]) *end++ = {white + raise, black + raise};
      } else {
        const std::span added(end, set->encode_row(boards_[at], results, at, end));
        if (raise > 0)
          for (Feature& views : added) views = {views[0] + raise, views[1] + raise};
        end += added.size();
      }
      raise += set->size;
    }
    return {active_.data(), end};
  }

  void write_indices(std::span<const Feature> active, const Board& board, std::size_t at) {
    const std::size_t width = tensors_.width;
    if (active.size() > width) active = cut_to_width(active, board);
    std::int32_t* __restrict const white = row_.data();
    std::int32_t* __restrict const black = white + width;
    for (std::size_t place = 0; place < active.size(); ++place) {
      white[place] = static_cast<std::int32_t>(active[place][0]);
      black[place] = static_cast<std::int32_t>(active[place][1]);
    }
    copy_past_cache({white, width}, tensors_.white.as<std::int32_t>().data() + at * width);
    copy_past_cache({black, width}, tensors_.black.as<std::int32_t>().data() + at * width);
    std::fill_n(white, active.size(), -1);
    std::fill_n(black, active.size(), -1);
  }

  [[gnu::noinline]] std::span<const Feature> cut_to_width(std::span<const Feature> active, const Board& board) {
    if (!plan_.options.truncate)
      throw UsageError(fmt::format("{} has {} active inputs, and the width is {}; raise it, or pass truncate=True",
                                   to_fen({board}), active.size(), tensors_.width));
    ++truncated_;
    return active.first(tensors_.width);
  }

  const StreamPlan& plan_;
  const Tensors& tensors_;
  std::vector<std::int32_t> row_;  // White's view and then Black's. Between rows it is all padding.
  Request request_;                // What the sets need of the kernels.
  std::array<Board, group_size> boards_;
  std::vector<Feature> active_;
  std::size_t truncated_ = 0;
};

}  // namespace

TablePool::TablePool(std::size_t table_bytes, std::size_t most_spare)
    : table_bytes_(table_bytes), most_spare_(most_spare) {
  spare_.reserve(most_spare);  // So that giving back cannot fail.
}

Buffer TablePool::take(std::size_t bytes) {
  // A small table, or a short last one, would keep more memory than it is worth.
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes != table_bytes_ || bytes < huge_page) return Buffer(bytes);
  Memory memory(nullptr, std::free);
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    memory = std::move(spare_.back());
    spare_.pop_back();
  }
  if (!memory) {
    memory.reset(
        static_cast<std::byte*>(std::aligned_alloc(huge_page, (bytes + huge_page - 1) / huge_page * huge_page)));
    if (!memory) throw std::bad_alloc();
    madvise(memory.get(), bytes, MADV_HUGEPAGE);
  }
  const auto give_back = [weak_pool = weak_from_this()](std::byte* table) {
    Memory returned(table, std::free);
    const std::shared_ptr<TablePool> pool = weak_pool.lock();
    if (!pool) return;
    // It never waits: after a fork, the thread that holds the lock is gone.
    const std::unique_lock lock(pool->mutex_, std::try_to_lock);
    if (lock && pool->spare_.size() < pool->most_spare_) pool->spare_.push_back(std::move(returned));
  };
  Buffer buffer;
  buffer.bytes = {memory.release(), give_back};
  buffer.size = bytes;
  return buffer;
}

Tensors::Tensors(std::size_t its_rows, std::size_t its_width, TablePool& pool)
    : rows(its_rows),
      width(its_width),
      us(rows * sizeof(float)),
      them(us.size),
      outcome(us.size),
      score(us.size),
      white(pool.take(rows * width * sizeof(std::int32_t))),
      black(pool.take(white.size)),
      piece_count(rows * sizeof(std::int64_t)) {}

std::size_t fill_tensors(const StreamPlan& plan, const BatchRows& batch, std::size_t begin, std::size_t end,
                         const Tensors& tensors) {
  TensorFiller filler(plan, tensors);
  std::size_t run_start = 0;
  for (const RoundRows& run : batch.runs) {
    const std::size_t run_end = run_start + run.end - run.begin, stop = std::min(end, run_end);
    for (std::size_t first = std::max(begin, run_start); first < stop; first += TensorFiller::group_size) {
      const std::size_t size = std::min(TensorFiller::group_size, stop - first);
      tuned_to_cpu([&] { filler.add_group(*run.round, run.begin + first - run_start, size, first); });
    }
    run_start = run_end;
  }
  finish_copies_past_cache();
  return filler.truncated();
}

}  // namespace forkscan
