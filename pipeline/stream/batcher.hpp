// Cuts the rows of successive rounds into batches.
#pragma once

#include "stream/mixer.hpp"

namespace forkscan {

// Places in a round's shuffled order.
struct RoundRows {
  std::shared_ptr<const Round> round;
  std::size_t begin = 0, end = 0;
};

// Where a stream stands: so far into a round.
struct StreamPlace {
  RoundMark round;
  std::uint64_t rows = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StreamPlace, round, rows)

struct BatchRows {
  std::vector<RoundRows> runs;
  std::size_t size = 0;
  StreamPlace after;
};

// All ranks of `seat` have the same rounds, and take steps together: each takes its own part of a step's rows. So all
// get the same number of batches, without knowing beforehand how many rows there will be.
class Batcher {
 public:
  // It leaves out `rows_done` of the first round.
  Batcher(Mixer& mixer, std::size_t batch_size, Seat seat, std::uint64_t rows_done)
      : mixer_(mixer), batch_size_(batch_size), seat_(seat), rows_done_(rows_done) {}

  // Nothing if the mixer needs more rows, or has ended.
  std::optional<BatchRows> next();
  [[nodiscard]] bool has_ended() const { return mixer_.has_ended() && waiting_rows_ == 0; }

 private:
  [[nodiscard]] std::size_t rows_of_step() const;

  Mixer& mixer_;
  std::size_t batch_size_;
  Seat seat_;
  std::uint64_t rows_done_;
  std::deque<RoundRows> waiting_;
  std::size_t waiting_rows_ = 0;
};

}  // namespace forkscan
