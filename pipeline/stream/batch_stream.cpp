#include "stream/batch_stream.hpp"

#include <condition_variable>
#include <ranges>
#include <utility>

#include "base/threads.hpp"

namespace forkscan {

// Several threads fill one batch, so that there need not be a batch for each.
constexpr std::size_t rows_per_fill = 2048;

struct BatchInWork {
  BatchRows rows;
  StreamBatch made;
  std::size_t rows_begun = 0, rows_done = 0;
  std::exception_ptr error;
};

// What a thread does at a time: it fills some rows of a batch, or else reads a segment of a lane.
struct StreamJob {
  std::shared_ptr<BatchInWork> batch;
  std::size_t begin = 0, end = 0, truncated = 0;

  std::size_t lane = 0;
  DealerPlace before;
  std::optional<Segment> segment;  // None at the end of a pass.
  SegmentRows read;

  std::exception_ptr error;
  bool is_done = false;

  // Errors keep their place in the order of the jobs.
  template <class Step>
  void attempt(Step step) {
    try {
      if (!error) step();
    } catch (const std::exception&) {
      error = std::current_exception();
    }
  }
};

struct LaneInWork {
  Dealer dealer;
  PortionMaker portions;
  std::size_t segments_in_work = 0;
  bool has_dealt_all = false;
};

namespace {

StreamPlace first_place(const StreamPlan& plan, const StreamStart& start) {
  if (!start.place) return {{0, std::vector<LaneMark>(plan.lanes.size(), {.dealer = {.pass = start.epoch}})}};
  if (start.place->round.lanes.size() != plan.lanes.size()) throw UsageError("the state is not one of this stream");
  return *start.place;
}

}  // namespace

bool deals_segments(const StreamPlan& plan, std::size_t ranks) {
  constexpr std::size_t least_segments_for_a_rank = 4;
  return plan.options.endless && !plan.options.curation.drop_duplicates &&
         plan.segments() >= least_segments_for_a_rank * ranks;
}

// Each thread chooses a job, does it, and sees to it that results are handed in in the order of choosing. The choice
// depends on timing, but each lane's segments and the batches keep their orders, so the results do not.
//
// This is no tbb::parallel_pipeline, as trainers fork. TBB lists its sleeping threads in one place for the whole
// process, and a child that uses TBB then crashes on them.
class BatchStream::Work {
 public:
  Work(std::shared_ptr<const StreamPlan> its_plan, const StreamStart& start, const StreamPlace& place,
       std::function<void()> on_news)
      : plan(std::move(its_plan)),
        on_news_(std::move(on_news)),
        deals_segments_(deals_segments(*plan, start.seat.ranks)),
        most_batches_(std::min<std::size_t>(2 + 4 * rows_per_fill * options_.threads / options_.batch_size, 256)),
        tables_(std::make_shared<TablePool>(options_.batch_size * options_.width * sizeof(std::int32_t),
                                            2 * (most_batches_ + 2))),
        mixer_(*plan, place.round.number,
               stir(stir(stir(options_.curation.seed + 4) + start.epoch) + (deals_segments_ ? start.seat.rank : 0))),
        batcher_(mixer_, options_.batch_size, deals_segments_ ? Seat() : start.seat, place.rows) {
    for (const auto& [lane, mark] : std::views::zip(std::views::iota(0UZ), place.round.lanes))
      lanes_.push_back({{*plan, lane, deals_segments_ ? start.seat : Seat(), mark.dealer}, {*plan, lane, mark}});
  }

  // For each thread. An arena of one keeps the readers' own TBB loops on it.
  void run() noexcept {
    try {
      run_on_threads(1, [this] {
        while (StreamJob* const job = choose()) {
          job->attempt([&] { perform(*job); });
          finish(*job);
        }
      });
    } catch (const std::exception&) {
      stop(std::current_exception());
    }
  }

  void stop(std::exception_ptr cause = nullptr) {
    {
      const std::scoped_lock lock(mutex_);
      if (!last_error_) last_error_ = std::move(cause);
      is_stopping_ = true;
    }
    changed_.notify_all();
    on_news_();
  }

  std::optional<StreamBatch> poll() {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty() || batches_.front()->rows_done < batches_.front()->rows.size) {
      if (last_error_ && (batches_.empty() || is_stopping_)) std::rethrow_exception(last_error_);
      return std::nullopt;
    }
    if (batches_.front()->error) std::rethrow_exception(batches_.front()->error);
    StreamBatch batch = std::move(batches_.front()->made);
    batches_.pop_front();
    changed_.notify_all();
    return batch;
  }

  bool has_ended() {
    const std::scoped_lock lock(mutex_);
    return has_begun_all_ && batches_.empty() && !last_error_;
  }

  StreamReport take_report() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(report_, {});
  }

  const std::shared_ptr<const StreamPlan> plan;

 private:
  // Batches come first. The time that the trainer leaves goes into the next round. Null when all has been begun.
  StreamJob* choose() {
    const std::scoped_lock choosing(choosing_);
    std::unique_lock lock(mutex_);
    for (; !is_stopping_; changed_.wait(lock)) {
      if (std::ssize(jobs_) >= 4 * std::ptrdiff_t{options_.threads}) continue;
      if (StreamJob job; choose_rows(job)) return &jobs_.emplace_back(std::move(job));
      if (has_begun_all_) break;
      const std::optional<std::size_t> lane = neediest_lane();
      if (!lane) continue;
      LaneInWork& chosen = lanes_[*lane];
      ++chosen.segments_in_work;
      StreamJob& job = jobs_.emplace_back(StreamJob{.lane = *lane, .before = chosen.dealer.place()});
      lock.unlock();
      job.attempt([&] { job.segment = chosen.dealer.next(); });
      chosen.has_dealt_all = job.error || (!job.segment && !options_.endless);
      return &job;
    }
    on_news_();
    return nullptr;
  }

  // A job whose turn has not come is left to the thread that hands in the one before.
  void finish(StreamJob& job) {
    std::unique_lock lock(mutex_);
    job.is_done = true;
    if (&job != &jobs_.front()) return;
    while (!jobs_.empty() && jobs_.front().is_done) {
      StreamJob& first = jobs_.front();
      lock.unlock();
      hand_in(first);
      first = {};  // Frees its memory outside the lock.
      lock.lock();
      jobs_.pop_front();
      changed_.notify_all();
    }
  }

  bool choose_rows(StreamJob& job) {
    const auto has_rows_left = [this] {
      return !batches_.empty() && batches_.back()->rows_begun < batches_.back()->rows.size;
    };
    if (!has_rows_left() && batches_.size() < most_batches_) begin_batch();
    if (!has_rows_left()) return false;
    job.batch = batches_.back();
    job.begin = job.batch->rows_begun;
    job.end = job.batch->rows_begun = std::min(job.begin + rows_per_fill, job.batch->rows.size);
    return true;
  }

  void begin_batch() {
    try {
      if (std::optional<BatchRows> rows = batcher_.next()) {
        StreamBatch made{Tensors(rows->size, options_.width, *tables_), std::move(rows->after)};
        batches_.push_back(std::make_shared<BatchInWork>(BatchInWork{std::move(*rows), std::move(made)}));
      } else {
        has_begun_all_ = batcher_.has_ended();
      }
    } catch (const std::exception&) {
      last_error_ = std::current_exception();
      has_begun_all_ = true;
    }
  }

  [[nodiscard]] std::optional<std::size_t> neediest_lane() const {
    std::optional<std::size_t> chosen;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
      if (mixer_.needs(lane) && !lanes_[lane].has_dealt_all &&
          (!chosen || lanes_[lane].segments_in_work < lanes_[*chosen].segments_in_work))
        chosen = lane;
    return chosen;
  }

  void perform(StreamJob& job) const {
    if (is_stopping_) throw Failure("the stream has been closed");
    if (job.batch) job.truncated = fill_tensors(*plan, job.batch->rows, job.begin, job.end, job.batch->made.tensors);
    else if (job.segment) job.read = read_and_filter(*plan, *job.segment, job.before.pass, is_stopping_);
  }

  void hand_in(StreamJob& job) {
    if (is_stopping_) return;
    if (job.batch) return hand_in_rows(job);
    LaneInWork& lane = lanes_[job.lane];
    std::optional<Portion> portion;
    job.attempt(
        [&] { portion = job.segment ? lane.portions.add(job.before, job.read) : lane.portions.end_pass(job.before); });
    const std::scoped_lock lock(mutex_);
    if (job.error) mixer_.fail(job.lane, job.error);
    else if (portion) mixer_.add(job.lane, std::move(*portion));
    report_ += job.read.report;
    --lane.segments_in_work;
  }

  void hand_in_rows(const StreamJob& job) {
    BatchInWork& batch = *job.batch;
    std::vector<RoundRows> used_up;  // It may be the last to hold a round, which is then freed outside the lock.
    const std::scoped_lock lock(mutex_);
    if (!batch.error) batch.error = job.error;
    batch.made.truncated += job.truncated;
    batch.rows_done = job.end;
    if (batch.rows_done < batch.rows.size) return;
    used_up = std::move(batch.rows.runs);
    on_news_();
  }

  const StreamOptions& options_ = plan->options;
  const std::function<void()> on_news_;
  const bool deals_segments_;
  const std::size_t most_batches_;
  const std::shared_ptr<TablePool> tables_;
  std::deque<LaneInWork> lanes_;  // Only choose() uses their dealers, and only hand_in() their portion makers.
  std::mutex choosing_;
  std::atomic<bool> is_stopping_ = false;

  std::mutex mutex_;  // For all below, and `segments_in_work`.
  std::condition_variable changed_;
  std::deque<StreamJob> jobs_;  // Chosen, and not yet handed in.
  Mixer mixer_;
  Batcher batcher_;
  std::deque<std::shared_ptr<BatchInWork>> batches_;  // Begun, and not yet taken.
  bool has_begun_all_ = false;
  std::exception_ptr last_error_;  // Comes after those batches.
  StreamReport report_;
};

BatchStream::BatchStream(std::shared_ptr<const StreamPlan> plan, const StreamStart& start,
                         std::function<void()> on_news) {
  const StreamPlace place = first_place(*plan, start);
  work_ = std::make_unique<Work>(std::move(plan), start, place, std::move(on_news));
  const int threads = work_->plan->options.threads;
  threads_.reserve(threads);
  try {
    while (std::ssize(threads_) < threads) threads_.push_back(std::async(std::launch::async, &Work::run, work_.get()));
  } catch (const std::exception& error) {
    work_->stop(std::make_exception_ptr(Failure(fmt::format("cannot start {} threads: {}", threads, error.what()))));
  }
}

BatchStream::~BatchStream() { work_->stop(); }

bool BatchStream::stop(std::chrono::duration<double> patience) {
  work_->stop();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  return std::ranges::all_of(
      threads_, [&](const auto& thread) { return thread.wait_until(deadline) == std::future_status::ready; });
}

std::optional<StreamBatch> BatchStream::poll() { return work_->poll(); }
bool BatchStream::has_ended() const { return work_->has_ended(); }
StreamReport BatchStream::take_report() { return work_->take_report(); }

}  // namespace forkscan
