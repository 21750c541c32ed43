#include "stream/dealer.hpp"

namespace forkscan {

Dealer::Dealer(const StreamPlan& plan, std::size_t lane, Seat seat, DealerPlace start)
    : plan_(plan), lane_(lane), seat_(seat), place_(std::move(start)) {
  if (!place_.tracks.empty()) begin_pass();
}

void Dealer::begin_pass() {
  const std::uint64_t seed = stir(stir(stir(plan_.options.curation.seed + 3) + place_.pass) + lane_);
  tracks_ = tracks_of(plan_.lanes[lane_], plan_.options.shuffle ? std::optional(seed) : std::nullopt);
  if (place_.tracks.empty()) place_.tracks.resize(tracks_.size());
  if (place_.tracks.size() != tracks_.size()) throw UsageError("the state is not one of this stream");
}

// The one that is furthest behind, so that all end together.
std::optional<std::size_t> Dealer::next_track() const {
  const auto share_done = [&](std::size_t at) {
    return (static_cast<double>(place_.tracks[at].dealt) + 0.5) / (static_cast<double>(tracks_[at]->segments()) + 0.5);
  };
  std::optional<std::size_t> chosen;
  for (std::size_t at = 0; at < tracks_.size(); ++at)
    if (!place_.tracks[at].has_ended && (!chosen || (plan_.options.shuffle && share_done(at) < share_done(*chosen))))
      chosen = at;
  return chosen;
}

std::optional<Segment> Dealer::next() {
  if (place_.tracks.empty()) begin_pass();
  while (const std::optional<std::size_t> track = next_track()) {
    TrackPlace& place = place_.tracks[*track];
    std::optional<Segment> segment = tracks_[*track]->next(place);
    place.has_ended = !segment;
    // The first segment of a track goes to another rank in each pass, in case there are too few for all.
    if (segment && (place.dealt++ + *track + place_.pass) % seat_.ranks == seat_.rank) return segment;
  }
  place_ = {place_.pass + 1, {}};
  return std::nullopt;
}

}  // namespace forkscan
