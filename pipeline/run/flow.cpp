#include "run/flow.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>

#include "base/threads.hpp"
#include "run/resumption.hpp"
#include "run/row_pipeline.hpp"
#include "run/shuffled_feed.hpp"

namespace forkscan {
namespace {

// One slice, and what each stage has made of it.
struct SliceInWork : RowSlice {
  Resumption::Done done_before;
  std::vector<std::uint32_t> files_without_plies;
  Block block;
  std::vector<ChunksToWrite> to_write;
  std::shared_ptr<PlacedChunks> to_store;
};

// The work of each stage after the feed. The members that a serial stage changes belong to that stage alone.
class Stages {
 public:
  Stages(const FlowPlan& plan, RowFeed& feed)
      : plan_(plan),
        schema_(plan.header.content),
        feed_(feed),
        resumption_(plan.skip),
        cutter_(schema_, plan.header, feed.origins(), plan.shard_rows) {
    open_file();  // At once, so that an output that cannot be written costs no work.
  }

  void skip_written(SliceInWork& work) { work.done_before = resumption_.remove_written(work.parsed.rows); }

  void encode(SliceInWork& work) {
    const std::vector<Row> rows = std::move(work.parsed.rows);
    work.block = schema_.compute(rows, plan_.feed.isa, std::exchange(work.parsed.metadata, {}));
    std::vector<std::uint32_t>& lacking = work.files_without_plies;
    for (const Row& row : rows)
      if (!row.has_ply && (lacking.empty() || lacking.back() != row.file)) lacking.push_back(row.file);
  }

  void cut(SliceInWork& work) {
    const Block block = std::move(work.block);
    feed_.report(work, rows_cut_ + block.rows);
    cutter_.add_late_scores(work.parsed.files_with_undeclared_scores);
    work.to_write = cutter_.add(block, work.files_without_plies, [&](std::size_t row) { return cursor_at(work, row); });
    if (!work.done_before.is_counted) cutter_.count(work.parsed.tally);
    rows_cut_ += block.rows;
  }

  void cut_last(SliceInWork& work) { work.to_write.push_back(cutter_.finish()); }

  void compress(SliceInWork& work) {
    for (ChunksToWrite& for_file : work.to_write)
      for (Chunk& chunk : for_file.chunks) chunk.pack(schema_.columns()[chunk.column], plan_.header.compressed);
  }

  void write(SliceInWork& work) {
    for (auto& [chunks, ending] : work.to_write) {
      // This replaces only the chunks of a file that has ended, and ending it has stored them.
      work.to_store = writer_->add(std::move(chunks));
      if (!ending) continue;
      if (work.fed.assignment != nullptr) plan_.feed.check_source(work.fed.assignment->source);
      plan_.end_file(*writer_, *ending);
      if (ending->next) open_file();
    }
  }

  void store(SliceInWork& work) {
    if (work.to_store) work.to_store->store();
  }

 private:
  // For a shuffle or the ordered filters, a later run must read all again; it just does not compute or write it.
  [[nodiscard]] Cursor cursor_at(const SliceInWork& work, std::size_t row) const {
    const Assignment& first = plan_.feed.assignments[0];
    if (feed_.depends_on_earlier_rows()) return {first.source, first.range.begin, plan_.skip + rows_cut_ + row};
    return {work.fed.assignment->source, work.fed.slice.offset, work.done_before.rows + row};
  }

  void open_file() {
    writer_.reset();
    writer_ = std::make_unique<FileWriter>(plan_.path_of(files_opened_++), schema_, plan_.header.compressed);
  }

  const FlowPlan& plan_;
  const Schema schema_;
  RowFeed& feed_;

  Resumption resumption_;  // select

  FileCutter cutter_;  // cut
  std::uint64_t rows_cut_ = 0;

  std::unique_ptr<FileWriter> writer_;  // write
  std::size_t files_opened_ = 0;
};

StageSeconds run_stages(const FlowPlan& plan, RowFeed& feed, Stages& stages) {
  const auto step = [&](auto member) { return std::bind_front(member, &stages); };
  RowPipeline<SliceInWork> pipeline(feed, plan.times_stages);
  if (plan.skip > 0) pipeline.add_serial(Stage::select, step(&Stages::skip_written));
  pipeline.add_parallel(Stage::encode, step(&Stages::encode));
  pipeline.add_serial(Stage::cut, step(&Stages::cut));
  pipeline.add_parallel(Stage::compress, step(&Stages::compress));
  pipeline.add_serial(Stage::write, step(&Stages::write));
  pipeline.add_parallel(Stage::store, step(&Stages::store));
  pipeline.run(plan.feed.threads);

  SliceInWork rest;
  pipeline.timed(Stage::cut, step(&Stages::cut_last), rest);
  pipeline.timed(Stage::compress, step(&Stages::compress), rest);
  pipeline.timed(Stage::write, step(&Stages::write), rest);
  return pipeline.seconds();
}

}  // namespace

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  // Below both thresholds, this block stays in the heap when it is freed, and keeps the advice.
  constexpr std::size_t huge_page = 2 << 20, usual_heap = 12 * huge_page;
  if (void* const block = std::aligned_alloc(huge_page, usual_heap)) {
    madvise(block, usual_heap, MADV_HUGEPAGE);
    std::free(block);
  }
}

StageSeconds run_flow(const FlowPlan& plan) {
  const std::unique_ptr<RowFeed> feed = open_feed(plan.feed);
  Stages stages(plan, *feed);
  StageSeconds seconds{};
  run_on_threads(plan.feed.threads, [&] { seconds = run_stages(plan, *feed, stages); });
  return seconds;
}

}  // namespace forkscan
