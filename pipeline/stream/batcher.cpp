#include "stream/batcher.hpp"

#include <utility>

#include "base/text.hpp"

namespace forkscan {

// The last step but one leaves the last a row for each rank. Where batches are too small for that, it takes them all.
std::size_t Batcher::rows_of_step() const {
  const std::size_t full = seat_.ranks * batch_size_;
  if (waiting_rows_ < seat_.ranks)
    throw UsageError(fmt::format("{} cannot give a batch to each of {} ranks and workers",
                                 counted(waiting_rows_, "position"), seat_.ranks));
  if (waiting_rows_ <= full || waiting_rows_ < 2 * seat_.ranks) return waiting_rows_;
  return std::min(full, waiting_rows_ - seat_.ranks);
}

std::optional<BatchRows> Batcher::next() {
  const std::size_t enough = seat_.ranks * batch_size_ + (seat_.ranks > 1 ? seat_.ranks : 0);
  while (waiting_rows_ < enough && mixer_.has_round()) {
    const std::shared_ptr<const Round> round = mixer_.take_round();
    if (rows_done_ > round->size()) throw Failure("the inputs have fewer rows than when the state was saved");
    const RoundRows rows{round, std::exchange(rows_done_, 0), round->size()};
    if (rows.begin < rows.end) waiting_.push_back(rows);
    waiting_rows_ += rows.end - rows.begin;
  }
  if (waiting_rows_ == 0 || (waiting_rows_ < enough && !mixer_.has_ended())) return std::nullopt;

  const std::size_t step = rows_of_step();
  const std::size_t own_begin = step * seat_.rank / seat_.ranks, own_end = step * (seat_.rank + 1) / seat_.ranks;
  BatchRows batch{.size = own_end - own_begin};
  for (std::size_t done = 0; done < step;) {
    RoundRows& front = waiting_.front();
    const std::size_t taken = std::min(step - done, front.end - front.begin);
    const std::size_t low = std::max(done, own_begin), high = std::min(done + taken, own_end);
    if (low < high) batch.runs.push_back({front.round, front.begin + low - done, front.begin + high - done});
    front.begin += taken;
    done += taken;
    if (done == step) batch.after = {front.round->mark(), front.begin};
    if (front.begin == front.end) waiting_.pop_front();
  }
  waiting_rows_ -= step;
  return batch;
}

}  // namespace forkscan
