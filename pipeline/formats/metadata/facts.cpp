#include "formats/metadata/facts.hpp"

#include "chess/metadata.hpp"

namespace forkscan {

std::span<const FactName> fact_names() {
  using enum Fact;
  constexpr unsigned games = FactName::games, puzzles = FactName::puzzles, rows = FactName::positions | puzzles;
  constexpr unsigned tables = games | rows, anywhere = FactName::pgn | tables;
  // PGN's come first. Names with "players" or "clock" before them are from Lichess's API.
  static constexpr auto all = std::to_array<FactName>({
      {"whiteelo", white_elo, anywhere},
      {"blackelo", black_elo, anywhere},
      {"whitetitle", white_title, anywhere},
      {"blacktitle", black_title, anywhere},
      {"whitetype", white_type, anywhere},
      {"blacktype", black_type, anywhere},
      {"whiteiscomp", white_is_computer, anywhere},
      {"blackiscomp", black_is_computer, anywhere},
      {"white", white_name, FactName::pgn | games},
      {"black", black_name, FactName::pgn | games},
      {"timecontrol", time_control, anywhere},
      {"gameid", game_id, anywhere},
      {"link", link, anywhere},
      {"lichessurl", link, anywhere},
      {"site", site, anywhere},

      {"whiterating", white_elo, tables},
      {"blackrating", black_elo, tables},
      {"playerswhiterating", white_elo, games},
      {"playersblackrating", black_elo, games},
      {"playerswhiteusertitle", white_title, games},
      {"playersblackusertitle", black_title, games},
      {"playerswhiteailevel", white_ai_level, games},
      {"playersblackailevel", black_ai_level, games},
      {"baseseconds", base_seconds, tables},
      {"incrementseconds", increment_seconds, tables},
      {"clockinitial", base_seconds, games},
      {"clockincrement", increment_seconds, games},
      {"daysperturn", days_per_move, games},
      {"speed", speed, games},
      {"clocks", clock_list, games},
      {"lichessid", game_id, tables},
      {"id", game_id, games},
      {"gameurl", link, tables},
      {"url", link, tables},

      {"moverelo", mover_elo, rows},
      {"moverrating", mover_elo, rows},
      {"activeelo", mover_elo, rows},
      {"opponentelo", opponent_elo, rows},
      {"opponentrating", opponent_elo, rows},
      {"moverisbot", mover_is_bot, rows},
      {"opponentisbot", opponent_is_bot, rows},
      {"clock", clock, FactName::positions},
      {"clockms", clock_ms, FactName::positions},

      {"puzzleid", puzzle_id, rows},
      {"id", puzzle_id, puzzles},
      {"puzzlerating", puzzle_rating, rows},
      {"rating", puzzle_rating, puzzles},
      {"themes", themes, rows},
  });
  return all;
}

std::optional<Fact> fact_of_pgn_tag(std::string_view name) {
  for (const FactName& known : fact_names()) {
    if ((known.where & FactName::pgn) == 0) break;
    if (known.name.size() == name.size() && is_same_tag(known.name, name)) return known.fact;
  }
  return std::nullopt;
}

}  // namespace forkscan
