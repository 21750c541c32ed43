// Joins a feed and the stages that follow it into a TBB pipeline, and times them.
#pragma once

#include <tbb/parallel_pipeline.h>

#include <atomic>
#include <mutex>
#include <utility>

#include "base/clock.hpp"
#include "run/row_feed.hpp"
#include "run/stages.hpp"

namespace forkscan {

// `Work` is a RowSlice, with room for what the later stages make of it.
template <class Work>
class RowPipeline {
 public:
  using Step = std::function<void(Work&)>;

  // Prepares the feed, so make it within run_on_threads().
  explicit RowPipeline(RowFeed& feed, bool is_timed = false) : feed_(feed), is_timed_(is_timed) {
    feed.prepare();
    chain_ = tbb::make_filter<void, Held>(tbb::filter_mode::serial_in_order,
                                          [this](tbb::flow_control& control) { return next_slice(control); });
    add_parallel(Stage::parse, [&feed](Work& work) { feed.parse(work); });
    // Without this stop, a slice stays in the cache of the core that parsed it.
    if (feed.needs_select()) add_serial(Stage::select, [&feed](Work& work) { feed.select(work); });
  }

  void add_parallel(Stage which, Step step) { add(tbb::filter_mode::parallel, which, std::move(step)); }
  // It gets the slices in their order.
  void add_serial(Stage which, Step step) { add(tbb::filter_mode::serial_in_order, which, std::move(step)); }

  void run(int threads) {
    const auto release = tbb::make_filter<Held, void>(tbb::filter_mode::parallel, [this](Held work) { let_go(work); });
    tbb::parallel_pipeline(threads == 1 ? 1 : 3 * threads, chain_ & release);
    feed_.finish(true);
  }

  void timed(Stage which, const Step& step, Work& work) {
    const double start = now();
    step(work);
    seconds_[std::to_underlying(which)] += now() - start;
  }

  [[nodiscard]] StageSeconds seconds() const {
    StageSeconds seconds{};
    std::ranges::copy(seconds_, seconds.begin());
    return seconds;
  }

 private:
  // When a stage throws, TBB forgets the slices that wait for a serial one. So it gets only their addresses.
  using Held = Work*;

  Held hold_new() {
    std::unique_ptr<Work> work = std::make_unique<Work>();
    const std::scoped_lock lock(mutex_);
    return in_flight_.emplace_back(std::move(work)).get();
  }

  void let_go(Held work) {
    std::unique_ptr<Work> owned;  // Freed outside the lock.
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(in_flight_, work, &std::unique_ptr<Work>::get);
    owned = std::move(*found);
    in_flight_.erase(found);
  }

  [[nodiscard]] double now() const { return is_timed_ ? thread_seconds() : 0; }

  Held next_slice(tbb::flow_control& control) {
    Held work = hold_new();
    const double start = now();
    if (!feed_.split(*work)) control.stop();
    const double parsing = work->fed.slice.parse_seconds;
    seconds_[std::to_underlying(Stage::split)] += now() - start - parsing;
    seconds_[std::to_underlying(Stage::parse)] += parsing;
    return work;
  }

  void add(tbb::filter_mode mode, Stage which, Step step) {
    chain_ = chain_ & tbb::make_filter<Held, Held>(mode, [this, which, step = std::move(step)](Held work) {
               timed(which, step, *work);
               return work;
             });
  }

  RowFeed& feed_;
  bool is_timed_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Work>> in_flight_;
  tbb::filter<void, Held> chain_;
  std::array<std::atomic<double>, stage_names.size()> seconds_{};
};

}  // namespace forkscan
