#include "run/preview.hpp"

#include "base/staged_file.hpp"
#include "base/threads.hpp"
#include "run/input_checks.hpp"
#include "run/intake.hpp"
#include "run/parts.hpp"
#include "run/row_pipeline.hpp"
#include "run/shuffled_feed.hpp"

namespace forkscan {

Preview preview_rows(ExtractOptions options) {
  options.output = "-";
  options.threads = options.shuffling.shuffle ? options.threads : 1;  // More would only read further than is needed.
  validate(options.shuffling, options.inputs.size());
  validate(options.content);
  Intake intake(options, {}, false);
  intake.warn_of_unknown_files();
  const FeedPlan plan = intake.plan(assign_part(intake.inputs().sources, 0, 1), system_temporary_folder());
  const std::unique_ptr<RowFeed> feed = open_feed(plan);

  Preview preview{.tags = options.content.tags};
  Tally tally;
  const auto keep = [&](RowSlice& slice) {
    feed->report(slice, 0);
    tally += slice.parsed.tally;
    if (slice.parsed.rows.empty()) return;
    slice.parsed.rows.shrink_to_fit();
    preview.slices.push_back(std::move(slice.parsed));
  };
  intake.watch(intake.survey.all(), [&] {
    run_on_threads(plan.threads, [&] {
      RowPipeline<RowSlice> pipeline(*feed);
      pipeline.add_serial(Stage::write, keep);
      pipeline.run(plan.threads);
    });
  });
  require_rows(intake.inputs(), options, tally);
  return preview;
}

}  // namespace forkscan
