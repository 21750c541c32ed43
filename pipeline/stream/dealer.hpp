// The order in which one rank reads a lane's segments, pass after pass.
#pragma once

#include "stream/tracks.hpp"

namespace forkscan {

// One of so many processes.
struct Seat {
  std::size_t rank = 0, ranks = 1;
};

struct DealerPlace {
  std::uint64_t pass = 0;
  std::vector<TrackPlace> tracks;  // None at the start of a pass.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DealerPlace, pass, tracks)

class Dealer {
 public:
  // Each rank gets other segments.
  Dealer(const StreamPlan& plan, std::size_t lane, Seat seat, DealerPlace start);

  [[nodiscard]] const DealerPlace& place() const { return place_; }
  // Nothing at the end of a pass; the next call begins another. It may read, and throws Failure for damage.
  std::optional<Segment> next();

 private:
  void begin_pass();
  [[nodiscard]] std::optional<std::size_t> next_track() const;

  const StreamPlan& plan_;
  std::size_t lane_;
  Seat seat_;
  DealerPlace place_;
  std::vector<std::unique_ptr<Track>> tracks_;
};

}  // namespace forkscan
