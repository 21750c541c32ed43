// A position's list of features is mostly that of the position before, with a few entries put in or left out. So the
// place where a word last occurred is a good guess at a match, and the only one that is tried. The first pass notes
// that guess for every word. The second goes from match to match, and takes each as far as it holds.
#include <array>
#include <utility>

#include "packing/deflate/byte_vectors.hpp"
#include "packing/deflate/tokens.hpp"
#include "packing/scratch.hpp"

namespace forkscan {
namespace {

template <std::size_t word_size, class Vectors>
class RepeatFinder {
 public:
  static Tokens tokens_of(std::span<const std::byte> plain) {
    const std::size_t words = plain.size() / word_size;
    if (words < 2) return literal_tokens(plain);
    thread_local Scratch<Token> guesses, scratch;
    const RepeatFinder finder(plain.data(), guesses.room_for(words));
    finder.make_guesses(words);

    Token* const first = scratch.room_for(plain.size());
    Token* out = add_literals(plain.first(word_size), first);  // The first word has nothing before it.
    out = finder.add_words(1, words, out);
    out = add_literals(plain.subspan(words * word_size), out);
    return {.list = {first, out}, .step = word_size, .most_steps = std::min(words, window_words)};
  }

 private:
  static constexpr std::size_t window_words = window_size / word_size, longest_words = longest_match / word_size;
  static constexpr std::size_t shortest_words = (shortest_match + word_size - 1) / word_size;
  static constexpr unsigned slot_bits = word_size == 2 ? 12 : 14;  // Fewer slots take less time to clear.
  static constexpr std::size_t lane_count = 4;

  // The next word of a stretch, and where its tokens go.
  struct Lane {
    std::size_t at;
    Token* out;
  };
  using Lanes = std::array<Lane, lane_count>;
  using LaneStarts = std::array<Lane, lane_count + 1>;  // And the end of the last.

  // What a lane does, by the number of bytes for which its guess holds.
  struct Outcome {
    std::uint16_t words, tokens;  // How far it moves on.
    std::uint16_t match_at;       // 0 puts the match over the literals. Behind them, the next tokens overwrite it.
    Token length;
  };
  static constexpr auto outcomes = [] {
    std::array<Outcome, longest_match + 1> table{};
    for (std::uint16_t bytes = 0; bytes <= longest_match; ++bytes) {
      const std::uint16_t words = bytes / word_size;
      if (words < shortest_words) table[bytes] = {.words = 1, .tokens = word_size, .match_at = word_size};
      else table[bytes] = {.words = words, .tokens = 2, .match_at = 0, .length = length_token(words * word_size)};
    }
    return table;
  }();

  RepeatFinder(const std::byte* bytes, Token* guesses) : bytes_(bytes), guesses_(guesses) {}

  [[nodiscard]] const std::byte* word(std::size_t at) const { return bytes_ + at * word_size; }

  // A hash of the shortest match that could start here.
  [[nodiscard]] std::size_t slot_of(std::size_t at) const {
    std::conditional_t<word_size == 8, std::uint64_t, std::uint32_t> key;
    static_assert(sizeof key == shortest_words * word_size);
    std::memcpy(&key, word(at), sizeof key);
    // Any odd factors would be correct. The second was picked to keep apart the index pairs of `forks` in real games.
    key *= word_size == 8 ? 0x9E37'79B9'7F4A'7C15 : 0x160E'3B5F;
    return key >> (8 * sizeof key - slot_bits);
  }

  // Places wrap round at 16 bits, and distances at the window. That makes a guess wrong at worst, and each is checked.
  void make_guesses(std::size_t words) const {
    std::array<std::uint16_t, 1 << slot_bits> last_places{};
    const std::size_t keys = words + 1 - shortest_words;
    guesses_[words - 1] = 0;  // It may be too near the end for a key.
    const auto swap_in = [&](std::size_t at) { return std::exchange(last_places[slot_of(at)], at); };
    std::size_t at = 0;
    // Stores are the bottleneck here, so four guesses go out in one.
#pragma GCC unroll 2
    for (; at + 4 <= keys; at += 4) {
      std::uint64_t four = 0;
      for (std::size_t next = 0; next < 4; ++next) four |= std::uint64_t{swap_in(at + next)} << 16 * next;
      std::memcpy(guesses_ + at, &four, sizeof four);
    }
    for (; at < keys; ++at) guesses_[at] = swap_in(at);
    // From places to distances: word 9, last seen as word 6, gets 1 + (8 - 6). The detour by 1 keeps 0 out.
    std::uint16_t before = -1;
    for (Token& guess : std::span(guesses_, words))
      guess = distance_token(1 + static_cast<std::uint16_t>(before++ - guess) % window_words);
  }

  // Where a match starts is known only when the one before is measured. Several lanes in turn fill that wait. Each
  // has room for a token a byte, and the gaps are closed afterwards.
  Token* add_words(std::size_t begin, std::size_t end, Token* out) const {
    LaneStarts starts;
    for (std::size_t lane = 0; lane <= lane_count; ++lane) {
      const std::size_t words = (end - begin) * lane / lane_count;
      starts[lane] = {begin + words, out + words * word_size};
    }
    Lanes lanes;
    std::copy_n(starts.begin(), lane_count, lanes.begin());
    while (const std::size_t rounds = safe_rounds(lanes, starts)) lanes = advanced(lanes, rounds);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const std::span<const Token> made(starts[lane].out, finish(lanes[lane], starts[lane + 1].at));
      std::memmove(out, made.data(), made.size_bytes());
      out += made.size();
    }
    return out;
  }

  // In so many rounds, no lane can reach the start of the next.
  static std::size_t safe_rounds(const Lanes& lanes, const LaneStarts& starts) {
    std::size_t least_left = starts.back().at;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      least_left = std::min(least_left, starts[lane + 1].at - lanes[lane].at);
    return least_left / longest_words;
  }

  [[nodiscard]] Lanes advanced(Lanes lanes, std::size_t rounds) const {
    for (; rounds > 0; --rounds) {
#pragma GCC unroll 4
      for (Lane& lane : lanes) advance(lane);
    }
    return lanes;
  }

  // The last words go byte by byte, so that nothing beyond `end` is read or matched.
  [[nodiscard]] Token* finish(Lane lane, std::size_t end) const {
    while (end - lane.at >= longest_words) advance(lane);
    while (lane.at < end) {
      const std::byte* const here = word(lane.at);
      const std::size_t length = (std::mismatch(here, word(end), guessed_word(lane.at)).first - here) / word_size;
      if (length < shortest_words) {
        lane = {lane.at + 1, add_literals({here, word_size}, lane.out)};
      } else {
        *lane.out++ = length_token(length * word_size);
        *lane.out++ = guesses_[lane.at];
        lane.at += length;
      }
    }
    return lane.out;
  }

  [[nodiscard]] const std::byte* guessed_word(std::size_t at) const {
    return word(at + distance_token(0) - guesses_[at]);
  }

  // Takes a match, or else one word as literals. It writes both and keeps one, as a branch would often be mispredicted.
  void advance(Lane& lane) const {
    const Token guess = guesses_[lane.at];
    const Outcome& outcome = outcomes[common_bytes(word(lane.at), guessed_word(lane.at))];
    Vectors::widen_eight(word(lane.at), lane.out);
    Token* const match = lane.out + outcome.match_at;
    lane = {lane.at + outcome.words, lane.out + outcome.tokens};
    match[0] = outcome.length;
    match[1] = guess;
  }

  // Up to 256, which is the most whole masks that a match can hold.
  static std::size_t common_bytes(const std::byte* one, const std::byte* other) {
    std::size_t at = 0;
#pragma GCC unroll 4
    for (; at + mask_width <= longest_match; at += mask_width) {
      // Adding 1 carries up to the first byte that differs.
      if (const ByteMask carried = Vectors::equal_bytes(one + at, other + at) + 1) [[likely]]
        return at + Vectors::first_of(carried);
    }
    return at;
  }

  const std::byte* bytes_;
  Token* guesses_;  // For each word, the distance to try.
};

template <std::size_t word_size>
Tokens repeats_of_words(std::span<const std::byte> plain, Tuning tuning) {
  return with_vectors(tuning,
                      [&]<class Vectors>(Vectors) { return RepeatFinder<word_size, Vectors>::tokens_of(plain); });
}

}  // namespace

Tokens repeat_tokens(std::span<const std::byte> plain, std::size_t word_size, Tuning tuning) {
  switch (word_size) {
    case 2: return repeats_of_words<2>(plain, tuning);
    case 4: return repeats_of_words<4>(plain, tuning);
    default: return repeats_of_words<8>(plain, tuning);
  }
}

}  // namespace forkscan
