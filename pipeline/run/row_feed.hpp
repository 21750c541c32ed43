// The front of every pipeline: the stages that give slices of selected rows.
#pragma once

#include <exception>

#include "run/slice_feed.hpp"
#include "shuffle/shuffler.hpp"

namespace forkscan {

// One slice, and what the front has made of it.
struct RowSlice {
  FedSlice fed;    // Empty after a shuffle.
  SmallPile pile;  // Empty without one.
  ParsedRows parsed;
  BadRuns bad_runs;
  // These two are a LimitedFeed's.
  std::exception_ptr error;
  bool is_beyond_limit = false;
};

// A slice goes through these calls in their order. Only parse() may be called for several at once, and out of turn.
class RowFeed {
 public:
  RowFeed() = default;
  RowFeed(const RowFeed&) = delete;
  RowFeed& operator=(const RowFeed&) = delete;
  virtual ~RowFeed() = default;

  // Once, before the first slice, on the threads of the run.
  virtual void prepare() {}
  // False after the last.
  virtual bool split(RowSlice& slice) = 0;
  virtual void parse(RowSlice& slice) const = 0;
  // Only if needs_select().
  virtual void select(RowSlice& slice) = 0;
  // Tells the user of its faults, and of the progress now that `rows` rows are done.
  virtual void report(const RowSlice& slice, std::uint64_t rows) = 0;
  // Once, after the last slice. `is_complete` is false if a limit has ended the job. Throws Failure for a refused
  // source.
  virtual void finish(bool /*is_complete*/) {}

  [[nodiscard]] virtual bool needs_select() const = 0;
  // Whether a slice's rows depend on those before, so that a later run cannot begin with it.
  [[nodiscard]] virtual bool depends_on_earlier_rows() const = 0;
  // What Row::file points into. The table stays where it is, but prepare() may correct it.
  [[nodiscard]] virtual const std::vector<Origin>& origins() const = 0;
};

}  // namespace forkscan
