// Batches for a trainer, made ahead of time on threads of its own. They are the same at any number of threads.
#pragma once

#include <future>

#include "stream/tensors.hpp"

namespace forkscan {

struct StreamStart {
  std::uint64_t epoch = 0;  // The number of the first pass.
  Seat seat;
  std::optional<StreamPlace> place;  // From a batch of a stream with the same settings, epoch and seat.
};

// An endless stream with enough data deals its segments to the ranks. Otherwise each rank reads and filters all, and
// makes features for its own part of each step: only so can ranks agree on the end, or on the duplicates.
bool deals_segments(const StreamPlan& plan, std::size_t ranks);

struct StreamBatch {
  Tensors tensors;
  StreamPlace after;
  std::size_t truncated = 0;  // Rows that were cut to the width.
};

class BatchStream {
 public:
  // `on_news` is called, on any thread, when poll() or has_ended() may have something new to say.
  BatchStream(std::shared_ptr<const StreamPlan> plan, const StreamStart& start, std::function<void()> on_news);
  BatchStream(const BatchStream&) = delete;
  BatchStream& operator=(const BatchStream&) = delete;
  ~BatchStream();

  // Tells its threads to end, and says whether they have within so long. One may be waiting for a pipe.
  bool stop(std::chrono::duration<double> patience);

  // The next batch, if it is ready. Throws what has gone wrong in its place.
  std::optional<StreamBatch> poll();
  // Whether poll() has given the last.
  [[nodiscard]] bool has_ended() const;
  // Of all that has been read since the last call, which is ahead of the batches.
  StreamReport take_report();

 private:
  class Work;
  std::unique_ptr<Work> work_;
  std::vector<std::future<void>> threads_;  // Their destructors wait.
};

}  // namespace forkscan
