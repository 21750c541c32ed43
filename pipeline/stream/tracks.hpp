// A track goes once through some of a lane's sources, segment by segment. A lane takes turns among its tracks.
#pragma once

#include "stream/plan.hpp"

namespace forkscan {

// What one thread reads at a time.
struct Segment {
  const Lane* lane = nullptr;
  std::size_t source = 0;
  std::uint64_t number = 0;    // Among the segments of a source with entry points.
  std::optional<Slice> slice;  // Of any other.
};

struct TrackPlace {
  std::uint64_t dealt = 0;   // Segments so far.
  std::uint64_t step = 0;    // Through its order of segments, or of sources.
  std::uint64_t offset = 0;  // In that source, of the slice that was dealt last.
  bool is_within_source = false, has_ended = false;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrackPlace, dealt, step, offset, is_within_source, has_ended)

class Track {
 public:
  Track(const Lane& lane, std::vector<std::size_t> sources);
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;
  virtual ~Track() = default;

  // Moves `place` on, but for its count. The first call may be for any place that such a track has reached.
  virtual std::optional<Segment> next(TrackPlace& place) = 0;
  // Exact, or an estimate.
  [[nodiscard]] std::uint64_t segments() const { return first_segments_.back(); }

 protected:
  const Lane& lane_;
  std::vector<std::size_t> sources_;
  std::vector<std::uint64_t> first_segments_{0};  // Of each of those, and then their sum.
};

// Together they have all of the lane. With a seed, each has its own random order, and they are to be read side by side.
// Without one, they follow each other in the order of the inputs.
std::vector<std::unique_ptr<Track>> tracks_of(const Lane& lane, std::optional<std::uint64_t> seed);

}  // namespace forkscan
