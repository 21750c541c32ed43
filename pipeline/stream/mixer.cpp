#include "stream/mixer.hpp"

#include <cmath>

namespace forkscan {

void Round::add(const Portion& portion, std::size_t count) {
  size_ += count;
  first_runs_.resize((size_ + stride - 1) / stride, runs_.size());
  runs_.push_back({size_, &(*portion.rows)[portion.used + count - 1], portion.rows});
}

void Round::shuffle(std::uint64_t seed) {
  if (size_ > 0) order_.emplace(size_, seed);
}

Mixer::Mixer(const StreamPlan& plan, std::uint64_t first_round, std::uint64_t seed)
    : plan_(plan), queues_(plan.lanes.size()), round_(first_round), seed_(seed) {}

// Each of several endless lanes goes through its passes at its own pace. Otherwise a round ends with a pass, so that
// no row comes again before all have come.
void Mixer::add(std::size_t lane, Portion portion) {
  Queue& queue = queues_[lane];
  if (queue.error || (!portion.rows && plan_.options.endless && queues_.size() > 1)) return;
  queue.rows += portion.size();
  queue.pass_ends += portion.rows ? 0 : 1;
  queue.portions.push_back(std::move(portion));
}

void Mixer::fail(std::size_t lane, std::exception_ptr error) {
  if (!queues_[lane].error) queues_[lane].error = std::move(error);
}

// What one round rounds off, a later one makes up for.
std::size_t Mixer::quota(std::size_t lane) const {
  const auto rows_before = [&](std::uint64_t round) {
    return static_cast<std::uint64_t>(static_cast<double>(round * plan_.options.buffer_rows) * plan_.lanes[lane].share);
  };
  return rows_before(round_ + 1) - rows_before(round_);
}

// Even a lane that gives no row must show where it stands.
bool Mixer::needs(std::size_t lane) const {
  const Queue& queue = queues_[lane];
  return !has_ended_ && !queue.error && queue.pass_ends == 0 && queue.rows < std::max<std::size_t>(quota(lane), 1);
}

bool Mixer::has_round() const {
  for (std::size_t lane = 0; lane < queues_.size(); ++lane)
    if (needs(lane)) return false;
  return !has_ended_;
}

std::size_t Mixer::Queue::rows_in_pass() const {
  std::size_t sum = 0;
  for (auto portion = portions.begin(); portion != portions.end() && portion->rows; ++portion) sum += portion->size();
  return sum;
}

void Mixer::Queue::move_to(Round& round, std::size_t count) {
  for (rows -= count; count > 0;) {
    Portion& portion = portions.front();
    const std::size_t taken = std::min(count, portion.size());
    round.add(portion, taken);
    portion.use(taken);
    count -= taken;
    if (portion.size() == 0) portions.pop_front();
  }
}

std::shared_ptr<const Round> Mixer::take_round() {
  RoundMark mark{round_, {}};
  // The lane that is shortest of its quota, if any is. All others are cut back to keep the shares.
  std::size_t given = 1, wanted = 1;
  for (std::size_t lane = 0; lane < queues_.size(); ++lane) {
    const Queue& queue = queues_[lane];
    const std::size_t rows = queue.rows_in_pass();
    if (queue.pass_ends == 0 && rows < std::max<std::size_t>(quota(lane), 1)) std::rethrow_exception(queue.error);
    mark.lanes.push_back(queue.portions.front().mark);
    if (rows < quota(lane) && rows * wanted < given * quota(lane)) {
      given = rows;
      wanted = quota(lane);
    }
  }
  const auto round = std::make_shared<Round>(std::move(mark));
  for (std::size_t lane = 0; lane < queues_.size(); ++lane) queues_[lane].move_to(*round, quota(lane) * given / wanted);
  if (plan_.options.shuffle) round->shuffle(stir(seed_ + round_));
  ++round_;
  if (given == wanted) return round;
  has_ended_ = !plan_.options.endless;
  if (!has_ended_) {
    queues_[0].portions.pop_front();
    --queues_[0].pass_ends;
  }
  return round;
}

}  // namespace forkscan
