// The metadata of one game, puzzle or position, from the facts as they are written to the entries of its rows.
#pragma once

#include <utility>

#include "formats/metadata/facts.hpp"
#include "formats/metadata/request.hpp"
#include "formats/metadata/times.hpp"
#include "formats/parsed_rows.hpp"

namespace forkscan {

// For each record: begin(), then what it states, then settle(), then its comments, then attach(). What cannot be read
// is unknown, and is noted.
class RecordMetadata {
 public:
  // `out` must have a request.
  explicit RecordMetadata(ParsedRows& out) : out_(&out), tags_(out.request->tags.size()) {}

  void begin(std::size_t place);
  void state(Fact fact, std::string_view text) { facts_[std::to_underlying(fact)] = text; }
  void state_tag(std::size_t tag, std::string_view text) { tags_[tag] = text; }
  // The record would show it if a player had a title, so one without is no bot.
  void expect_titles() { expects_titles_ = true; }
  // It replaces what a table's columns have said, unless it says nothing.
  void read_pgn_tag(std::string_view name, std::string_view escaped);

  void settle();
  // The filter's reason against the whole game, or null.
  [[nodiscard]] const char* objection() const;
  // One of the main line, after so many plies.
  void read_comment(std::string_view comment, std::size_t plies, std::size_t place);

  // All the positions of a game, in order.
  void attach_to_game(std::span<Row> rows);
  // A position, or those of a puzzle.
  void attach(std::span<Row> rows);

 private:
  [[nodiscard]] const std::string& stated(Fact fact) const { return facts_[std::to_underlying(fact)]; }
  [[nodiscard]] std::int16_t rating(Fact fact) const;
  [[nodiscard]] std::int8_t flag(Fact fact) const;
  [[nodiscard]] std::int8_t is_bot(Color color) const;
  [[nodiscard]] std::int32_t milliseconds(std::optional<double> seconds, std::string_view text,
                                          std::size_t place) const;
  void settle_game_id();
  void settle_time_control();
  void settle_clocks();
  void set_time_control(std::optional<TimeControl> control);
  [[nodiscard]] bool is_from_server(std::string_view host) const;
  // Both compare the clocks of a whole game with its time control.
  void resolve_time_unit();
  [[nodiscard]] std::int32_t get_start_clock(std::size_t first_ply) const;
  [[nodiscard]] Metadata seen_by(Color mover) const;
  [[nodiscard]] MetadataTable::Texts add_texts();

  ParsedRows* out_;
  std::size_t place_ = 0;
  std::array<std::string, fact_count> facts_;
  std::vector<std::string> tags_;
  bool expects_titles_ = false;

  Metadata stated_;  // What does not depend on who is to move.
  std::array<std::int16_t, 2> elos_{};
  std::array<std::int8_t, 2> bots_{};
  std::optional<TimeControl> time_control_;
  bool may_be_minutes_ = false;       // The time control may be an over-the-board one such as 90+30.
  std::vector<std::int32_t> clocks_;  // After each ply, as far as the last that has one.
};

}  // namespace forkscan
