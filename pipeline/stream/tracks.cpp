#include "stream/tracks.hpp"

#include "stream/permutation.hpp"

namespace forkscan {
namespace {

// Sources with entry points. Their segments are put into blocks; the blocks are shuffled, and then the segments of
// every eight blocks. So a track with several blocks has only a few files in use at a time.
class JumpingTrack final : public Track {
 public:
  JumpingTrack(const Lane& lane, std::vector<std::size_t> sources, std::optional<std::uint64_t> seed,
               std::uint64_t longest_block)
      : Track(lane, std::move(sources)), seed_(seed), block_(std::clamp<std::uint64_t>(segments(), 1, longest_block)) {}

  std::optional<Segment> next(TrackPlace& place) override {
    const std::uint64_t blocks = (segments() + block_ - 1) / block_;
    while (place.step < blocks * block_) {
      const std::uint64_t segment = seed_ ? shuffled(place.step, blocks, *seed_) : place.step;
      ++place.step;
      if (segment >= segments()) continue;  // The last block is short.
      const std::size_t at = std::ranges::upper_bound(first_segments_, segment) - first_segments_.begin() - 1;
      return Segment{&lane_, sources_[at], segment - first_segments_[at]};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::uint64_t shuffled(std::uint64_t step, std::uint64_t blocks, std::uint64_t seed) const {
    constexpr std::uint64_t mixed_blocks = 8;
    const std::uint64_t first_block = step / (mixed_blocks * block_) * mixed_blocks;
    const Permutation among_mixed(std::min(mixed_blocks, blocks - first_block) * block_, seed + 1 + first_block);
    const std::uint64_t within = among_mixed(step - first_block * block_);
    return Permutation(blocks, seed)(first_block + within / block_) * block_ + within % block_;
  }

  std::optional<std::uint64_t> seed_;
  std::uint64_t block_;
};

// Sources that can be read only from their starts, one after the other.
class WalkingTrack final : public Track {
 public:
  using Track::Track;

  std::optional<Segment> next(TrackPlace& place) override {
    for (Slice slice; place.step < sources_.size(); ++place.step) {
      const Source& source = lane_.sources[sources_[place.step]].source;
      if (!slicer_) {
        slicer_ = source.reader->slicer(source, {.begin = place.is_within_source ? place.offset : 0});
        if (place.is_within_source) slicer_(slice);
      }
      place.is_within_source = slicer_(slice);
      if (place.is_within_source) {
        place.offset = slice.offset;
        return Segment{&lane_, sources_[place.step], 0, std::move(slice)};
      }
      slicer_ = nullptr;
    }
    return std::nullopt;
  }

 private:
  Slicer slicer_;
};

using Tracks = std::vector<std::unique_ptr<Track>>;
using SourceNumbers = std::vector<std::size_t>;

Tracks tracks_in_order(const Lane& lane) {
  Tracks tracks;
  for (std::size_t at = 0; at < lane.sources.size();) {
    const bool walks = lane.sources[at].is_read_in_order;
    SourceNumbers alike;
    while (at < lane.sources.size() && lane.sources[at].is_read_in_order == walks) alike.push_back(at++);
    if (walks) tracks.push_back(std::make_unique<WalkingTrack>(lane, alike));
    else tracks.push_back(std::make_unique<JumpingTrack>(lane, alike, std::nullopt, to_the_end));
  }
  return tracks;
}

// Deals groups of sources to so many walking tracks, in a random order.
void add_walking_tracks(const Lane& lane, const std::vector<SourceNumbers>& groups, std::size_t most,
                        std::uint64_t seed, Tracks& tracks) {
  const Permutation order(std::max<std::size_t>(groups.size(), 1), seed);
  for (std::size_t track = 0; track < std::min(most, groups.size()); ++track) {
    SourceNumbers own;
    for (std::size_t at = track; at < groups.size(); at += most) own.append_range(groups[order(at)]);
    tracks.push_back(std::make_unique<WalkingTrack>(lane, own));
  }
}

Tracks shuffled_tracks(const Lane& lane, std::uint64_t seed) {
  SourceNumbers files, datasets;
  std::vector<SourceNumbers> walked_files, archives;
  for (std::size_t at = 0; at < lane.sources.size(); ++at) {
    const Source& source = lane.sources[at].source;
    if (!lane.sources[at].is_read_in_order) (source.is_dataset ? datasets : files).push_back(at);
    else if (!source.is_member) walked_files.push_back({at});
    else if (!archives.empty() && lane.sources[at - 1].source.identity == source.identity)
      archives.back().push_back(at);
    else archives.push_back({at});
  }
  // A shard is checked whole when it is first used, and each decompressor has its memory.
  constexpr std::uint64_t segments_of_a_shard = 256, open_walked_files = 8;
  Tracks tracks;
  tracks.push_back(std::make_unique<JumpingTrack>(lane, files, stir(seed + 1), to_the_end));
  tracks.push_back(std::make_unique<JumpingTrack>(lane, datasets, stir(seed + 2), segments_of_a_shard));
  add_walking_tracks(lane, walked_files, open_walked_files, stir(seed + 3), tracks);
  add_walking_tracks(lane, archives, 1, stir(seed + 4), tracks);
  return tracks;
}

}  // namespace

Track::Track(const Lane& lane, std::vector<std::size_t> sources) : lane_(lane), sources_(std::move(sources)) {
  for (const std::size_t source : sources_)
    first_segments_.push_back(first_segments_.back() + lane.sources[source].segments);
}

std::vector<std::unique_ptr<Track>> tracks_of(const Lane& lane, std::optional<std::uint64_t> seed) {
  return seed ? shuffled_tracks(lane, *seed) : tracks_in_order(lane);
}

}  // namespace forkscan
