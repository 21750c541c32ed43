#include "formats/metadata/record_metadata.hpp"

#include <cmath>
#include <utility>

#include "formats/labels/values.hpp"
#include "formats/metadata/game_ids.hpp"

namespace forkscan {
namespace {

constexpr const char* unread_clock_note = "clock that cannot be read, and is taken as unknown";
constexpr double longest_clock_ms = std::numeric_limits<std::int32_t>::max();
// Beyond every rating list, so a larger number such as 9999 is a placeholder.
constexpr double max_rating = 5000;
constexpr int seconds_per_day = 86400;

bool says_nothing(std::string_view text) { return is_one_of(text, {"", "?", "-1"}) || means_missing(text); }

// Real files leave other backslashes unescaped.
void unescape(std::string_view escaped, std::string& text) {
  text.clear();
  for (std::size_t at = 0; (at = escaped.find('\\')) != npos;) {
    text += escaped.substr(0, at);
    escaped.remove_prefix(at + 1);
    const bool is_quote = take(escaped, "\"");
    if (!is_quote) take(escaped, "\\");
    text += is_quote ? '"' : '\\';
  }
  text += escaped;
}

// "fork pin", also from a list such as ['fork', 'pin'].
std::string with_single_spaces(std::string_view list) {
  static constexpr auto parts_words = byte_set(",[]'\"");
  const auto is_between = [](char letter) { return parts_words[static_cast<unsigned char>(letter)]; };
  std::string words;
  for (take_while(list, is_between); !list.empty(); take_while(list, is_between)) {
    if (!words.empty()) words += ' ';
    words += take_while(list, std::not_fn(is_between));
  }
  return words;
}

// The longest start of `text` that is UTF-8, and short enough to be stored.
std::string_view storable_start(std::string_view text) {
  const std::string_view start = text.substr(0, longest_metadata_text);
  std::string_view rest = start;
  take_while(rest, is_ascii);
  for (std::string_view after = rest; !after.empty() && take_character(after) >= 0;) rest = after;
  return start.substr(0, start.size() - rest.size());
}

}  // namespace

void RecordMetadata::begin(std::size_t place) {
  place_ = place;
  for (std::string& text : facts_) text.clear();
  for (std::string& text : tags_) text.clear();
  expects_titles_ = false;
  clocks_.clear();
}

void RecordMetadata::read_pgn_tag(std::string_view name, std::string_view escaped) {
  if (escaped.empty()) return;
  for (std::size_t tag = 0; tag < tags_.size(); ++tag)
    if (is_same_tag(name, out_->request->tags[tag])) unescape(escaped, tags_[tag]);
  const std::optional<Fact> fact = fact_of_pgn_tag(name);
  if (!fact || escaped == "?") return;
  unescape(escaped, facts_[std::to_underlying(*fact)]);
  // Lichess writes a title's tag only where there is one.
  if (fact == Fact::site && !lichess_id(escaped).empty()) expect_titles();
}

// Lichess marks a provisional rating as "1500?", and pandas writes "1500.0" in a column with gaps.
std::int16_t RecordMetadata::rating(Fact fact) const {
  std::string_view text = stated(fact);
  if (says_nothing(text)) return Metadata::unknown;
  if (text.ends_with('?')) text.remove_suffix(1);
  const double value = to_number<double>(text).value_or(-1);
  const bool may_be_thousands = value < 10 && text.ends_with(".000");
  if (value >= 1 && !may_be_thousands && value <= max_rating && value == std::floor(value))
    return static_cast<std::int16_t>(value);
  if (value != 0) out_->note("rating that cannot be read, and is taken as unknown", stated(fact), place_);
  return Metadata::unknown;
}

std::int8_t RecordMetadata::flag(Fact fact) const {
  const std::string& text = stated(fact);
  if (says_nothing(text)) return Metadata::unknown;
  if (is_same_tag(text, "true") || to_number<double>(text) == 1.0) return 1;
  if (is_same_tag(text, "false") || to_number<double>(text) == 0.0) return 0;
  out_->note("mark for a bot that cannot be read, and is taken as unknown", text, place_);
  return Metadata::unknown;
}

std::int8_t RecordMetadata::is_bot(Color color) const {
  const auto its = [&](Fact whites) -> std::string_view { return stated(for_color(whites, color)); };
  const std::string_view title = its(Fact::white_title), type = its(Fact::white_type);
  if (is_same_tag(title, "BOT") || is_same_tag(type, "program") || is_same_tag(its(Fact::white_is_computer), "yes") ||
      !says_nothing(its(Fact::white_ai_level)) || its(Fact::white_name).starts_with("lichess AI level "))
    return 1;
  return expects_titles_ || !says_nothing(title) || is_same_tag(type, "human") ||
                 is_same_tag(its(Fact::white_is_computer), "no")
             ? 0
             : Metadata::unknown;
}

std::int32_t RecordMetadata::milliseconds(std::optional<double> seconds, std::string_view text,
                                          std::size_t place) const {
  if (seconds && 1000 * *seconds <= longest_clock_ms) return static_cast<std::int32_t>(std::lround(1000 * *seconds));
  if (!says_nothing(text)) out_->note(unread_clock_note, text, place);
  return Metadata::unknown;
}

void RecordMetadata::settle_game_id() {
  std::string& id = facts_[std::to_underlying(Fact::game_id)];
  if (id == "?" || means_missing(id)) id.clear();
  // Some of Lichess's tables of puzzles have "787zsVup/black#48" for an id.
  if (id.size() > 8 && (id[8] == '/' || id[8] == '#') && !stated(Fact::puzzle_id).empty()) id.resize(8);
  for (const Fact fact : {Fact::game_id, Fact::link, Fact::site}) {
    const std::string_view on_lichess = lichess_id(stated(fact));
    const std::string_view found = on_lichess.empty() ? chesscom_id(stated(fact)) : on_lichess;
    if (!found.empty() && (id.empty() || fact == Fact::game_id)) id = std::string(found);
  }
}

void RecordMetadata::settle_time_control() {
  std::string& text = facts_[std::to_underlying(Fact::time_control)];
  if (text != "-" && says_nothing(text)) text.clear();
  const std::optional<double> base = parse_seconds(stated(Fact::base_seconds)),
                              days =
                                  text.empty() ? parse_seconds(stated(Fact::days_per_move)) : parse_days_per_move(text);
  if (text.empty() && base)
    text = fmt::format("{}+{}", *base, parse_seconds(stated(Fact::increment_seconds)).value_or(0));
  else if (days) text = fmt::format("1/{}", *days * seconds_per_day);
  if (text.empty() && stated(Fact::speed) == "correspondence") text = "-";

  set_time_control(parse_time_control(text));
  may_be_minutes_ = time_control_ && !base && time_control_->base <= 180 && time_control_->base > 0 &&
                    !is_from_server("lichess.org") && !is_from_server("chess.com");
  const std::string& written = text.empty() ? stated(Fact::base_seconds) : text;
  if (!time_control_ && !says_nothing(written) && !means_no_time_limit(written))
    out_->note("time control that cannot be read, so its seconds are unknown", written, place_);
  if (time_control_ &&
      (stated_.base_seconds != time_control_->base || stated_.increment_seconds != time_control_->increment))
    ++out_->tally.notes["time control with a fraction of a second, which only its text keeps"];
}

void RecordMetadata::set_time_control(std::optional<TimeControl> control) {
  time_control_ = control;
  stated_.base_seconds = control ? static_cast<std::int32_t>(std::lround(control->base)) : Metadata::unknown;
  stated_.increment_seconds = control ? static_cast<std::int32_t>(std::lround(control->increment)) : Metadata::unknown;
}

bool RecordMetadata::is_from_server(std::string_view host) const {
  return stated(Fact::site).contains(host) || stated(Fact::link).contains(host) ||
         is_same_tag(stated(Fact::site), host);
}

// PGN's time controls are in seconds, but organisers write 90+30 for 90 minutes and 30 seconds a move.
void RecordMetadata::resolve_time_unit() {
  if (!may_be_minutes_ || !time_control_) return;
  const auto [base, increment] = *time_control_;
  std::string& text = facts_[std::to_underlying(Fact::time_control)];
  const auto first_clock = std::ranges::find_if(clocks_, [](std::int32_t clock) { return clock != Metadata::unknown; });
  if (first_clock == clocks_.end()) {
    // No one plays with an increment of a quarter of the starting time, outside the servers.
    if (increment < 10 || base > 4 * increment) return;
    set_time_control(std::nullopt);
    text.clear();
    ++out_->tally.notes["time control that may be in minutes, stored as unknown"];
  } else if (const double seconds = *first_clock / 1000.0;
             seconds > 20 * base && seconds <= 60 * base + 2 * increment + 60) {
    set_time_control(TimeControl{60 * base, increment});
    text = fmt::format("{}+{}", 60 * base, increment);
  }
}

std::int32_t RecordMetadata::get_start_clock(std::size_t first_ply) const {
  if (!time_control_) return Metadata::unknown;
  const std::int32_t start = milliseconds(time_control_->base, "", place_);
  const std::int32_t first_clock = first_ply < clocks_.size() ? clocks_[first_ply] : Metadata::unknown;
  // On Lichess a first move takes no time, and a player who goes berserk starts with half.
  if (first_clock == start / 2 && start > 0) return first_clock;
  return first_clock > start + 2000 * time_control_->increment + 1000 ? Metadata::unknown : start;
}

void RecordMetadata::settle_clocks() {
  const auto in_parts = [&](std::string_view text, double parts_of_a_second) {
    const std::optional<double> parts = parse_seconds(text);
    return milliseconds(parts ? std::optional(*parts / parts_of_a_second) : std::nullopt, text, place_);
  };
  const std::string& clock = stated(Fact::clock);
  stated_.clock_ms = clock.empty()         ? in_parts(stated(Fact::clock_ms), 1000)
                     : clock.contains(':') ? milliseconds(parse_clock(clock), clock, place_)
                                           : in_parts(clock, 1);
  const std::string list = with_single_spaces(stated(Fact::clock_list));
  for (std::string_view rest = list; !rest.empty();) clocks_.push_back(in_parts(take_word(rest), 100));
}

void RecordMetadata::settle() {
  stated_ = {.mover_elo = rating(Fact::mover_elo),
             .opponent_elo = rating(Fact::opponent_elo),
             .puzzle_rating = rating(Fact::puzzle_rating),
             .mover_is_bot = flag(Fact::mover_is_bot),
             .opponent_is_bot = flag(Fact::opponent_is_bot)};
  settle_game_id();
  settle_time_control();
  settle_clocks();
  elos_ = {rating(Fact::white_elo), rating(Fact::black_elo)};
  bots_ = {is_bot(Color::white), is_bot(Color::black)};
  std::string& themes = facts_[std::to_underlying(Fact::themes)];
  themes = with_single_spaces(themes);
}

const char* RecordMetadata::objection() const {
  const MetadataFilter& filter = out_->request->filter;
  if (may_be_minutes_ && !filter.time_controls.empty()) return nullptr;  // Its clocks must be read first.
  return filter.objection_to_game(seen_by(Color::white), stated(Fact::time_control));
}

// The first clock after a move counts. Lines may break on either side of its time.
void RecordMetadata::read_comment(std::string_view comment, std::size_t plies, std::size_t place) {
  if (clocks_.size() >= plies) return;
  const std::size_t at = comment.find("[%clk");
  std::string_view text = trim(comment);
  std::optional<double> seconds;
  if (at != npos) {
    comment.remove_prefix(at + std::string_view("[%clk").size());
    const bool is_centiseconds = take(comment, "c");
    text = trim(comment.substr(0, find_any<']'>(comment)));
    seconds =
        is_centiseconds ? parse_seconds(text).transform([](double value) { return value / 100; }) : parse_clock(text);
  } else {
    // A bare time may also be the time used. Remaining times begin near the starting time.
    seconds = parse_clock(text);
    if (!seconds) return;
    if (clocks_.empty() && (!time_control_ || plies > 2 || 2 * *seconds < time_control_->base))
      return out_->note("time in a comment that may not be a clock, and is not read", text, place);
  }
  clocks_.resize(plies - 1, Metadata::unknown);
  clocks_.push_back(milliseconds(seconds, text, place));
}

Metadata RecordMetadata::seen_by(Color mover) const {
  Metadata metadata = stated_;
  const auto fill = [](auto& value, auto by_color) { value = value == Metadata::unknown ? by_color : value; };
  fill(metadata.mover_elo, elos_[std::to_underlying(mover)]);
  fill(metadata.opponent_elo, elos_[std::to_underlying(!mover)]);
  fill(metadata.mover_is_bot, bots_[std::to_underlying(mover)]);
  fill(metadata.opponent_is_bot, bots_[std::to_underlying(!mover)]);
  return metadata;
}

MetadataTable::Texts RecordMetadata::add_texts() {
  thread_local std::vector<std::string_view> texts;
  texts = {stated(Fact::time_control), stated(Fact::game_id), stated(Fact::puzzle_id), stated(Fact::themes)};
  texts.append_range(tags_);
  for (std::string_view& text : texts) {
    const std::string_view start = storable_start(text);
    if (start.size() < text.size()) out_->note("text that is cut, being over 1,024 bytes or no UTF-8", text, place_);
    text = start;
  }
  return out_->metadata.add_texts(texts);
}

void RecordMetadata::attach_to_game(std::span<Row> rows) {
  resolve_time_unit();
  // In daily games, chess.com writes something other than the remaining time.
  if (!clocks_.empty() && stated_.base_seconds >= seconds_per_day && is_from_server("chess.com")) {
    clocks_.clear();
    ++out_->tally.notes["daily game whose clocks are not remaining times, stored without them"];
  }
  const MetadataTable::Texts texts = add_texts();
  std::array by_mover{seen_by(Color::white), seen_by(Color::black)};
  clocks_.resize(rows.size(), Metadata::unknown);
  for (std::size_t plies = 0; plies < rows.size(); ++plies) {
    Metadata& metadata = by_mover[std::to_underlying(rows[plies].position.turn)];
    metadata.clock_ms = plies < 2 ? get_start_clock(plies) : clocks_[plies - 2];
    out_->metadata.add(rows[plies], metadata, texts);
  }
}

void RecordMetadata::attach(std::span<Row> rows) {
  const MetadataTable::Texts texts = add_texts();
  for (Row& row : rows) out_->metadata.add(row, seen_by(row.position.turn), texts);
}

}  // namespace forkscan
