#include "formats/table/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "chess/fen.hpp"
#include "chess/san.hpp"
#include "formats/labels/label_reader.hpp"
#include "formats/pgn/game.hpp"

namespace forkscan {
namespace {

using Headings = std::span<const std::string_view>;
template <class... Names>
constexpr std::array<std::string_view, sizeof...(Names)> list_of(const Names&... names) {
  return {names...};
}

constexpr auto score_headings = list_of("evaluation", "eval", "score", "cp", "centipawns");
constexpr auto result_headings = list_of("result", "outcome", "wdl");
constexpr auto move_headings = list_of("move", "bestmove", "bm", "uci", "line");
constexpr auto start_headings = list_of("initialfen", "startfen", "startingfen", "initialsetup");
constexpr auto end_headings = list_of("lastfen", "finalfen", "endfen");
constexpr auto variant_headings = list_of("variant", "rules");

bool is_puzzle_line(std::string_view cell) {
  std::size_t moves = 0;
  for (std::string_view word; !(word = take_word(cell)).empty(); ++moves)
    if (!looks_like_uci(word)) return false;
  return moves > 0 && moves % 2 == 0;
}

class ColumnFinder {
 public:
  ColumnFinder(const Grid& grid, std::string_view file) : grid_(grid), file_(file) {}

  [[nodiscard]] ColumnPlace chosen(const std::string& choice, std::string_view option) const {
    if (choice.empty() || choice == "none") return std::nullopt;
    // A heading such as "%" has no letters to fold.
    if (const auto exact = std::ranges::find(grid_.header, choice); std::ranges::count(grid_.header, choice) == 1)
      return exact - grid_.header.begin();
    const std::string name = folded(choice);
    if (const ColumnPlace named = name.empty() ? std::nullopt : titled(list_of(name), option)) return named;
    const std::size_t place = to_number<std::size_t>(choice).value_or(0);
    if (place > 0 && place <= grid_.width()) return place - 1;
    throw UsageError(
        fmt::format("{}: {} {} names no column; give a heading, or a number from 1", file_, option, excerpt(choice)));
  }

  // The user's choice, or else the one column with one of the `usual` headings.
  [[nodiscard]] ColumnPlace find(const std::string& choice, std::string_view option, Headings usual) const {
    return choice.empty() ? titled(usual, option) : chosen(choice, option);
  }

  [[nodiscard]] ColumnPlace titled(Headings names, std::string_view option) const {
    ColumnPlace found;
    for (std::size_t column = 0; column < grid_.header.size(); ++column) {
      if (!std::ranges::contains(names, grid_.get_column_name(column)) &&
          !std::ranges::contains(names, folded(grid_.header[column])))
        continue;
      if (found)
        throw Failure(fmt::format("{}: both {} and {} may be meant; choose one with {}", file_,
                                  excerpt(grid_.header[*found]), excerpt(grid_.header[column]), option));
      found = column;
    }
    return found;
  }

  // The column with the earliest of these headings.
  [[nodiscard]] ColumnPlace first(Headings names) const {
    for (const std::string_view name : names)
      for (std::size_t column = 0; column < grid_.header.size(); ++column)
        if (grid_.get_column_name(column) == name) return column;
    return std::nullopt;
  }

 private:
  const Grid& grid_;
  std::string_view file_;
};

bool games_begin_at(const Grid& grid, std::size_t game, std::size_t fen) {
  const auto begins_there = [&](const Cells& cells) {
    try {
      return std::max(game, fen) < cells.size() &&
             pgn::begins_like_game(as_movetext(std::string(cells[game])), parse_fen(cells[fen]));
    } catch (const BadRecord&) {
      return false;
    }
  };
  return 2 * std::ranges::count_if(grid.rows, begins_there) > std::ssize(grid.rows);
}

// Tells the columns that seem to hold a kind of label which the table otherwise lacks.
class LabelSpotter {
 public:
  LabelSpotter(const Grid& grid, const ReadOptions& options, const TableColumns& columns)
      : grid_(grid),
        fen_(columns.fen),
        has_games_(columns.game),
        // Beside known scores, and beside games, other numbers are depths, ratings and the like.
        lacks_scores_(options.score_column.empty() && (!columns.score || grid.header.empty()) && !columns.game),
        lacks_results_(options.result_column.empty() && !columns.result && !columns.winner &&
                       !(columns.game && grid.mostly(*columns.game, pgn::is_tag_line))),
        lacks_moves_(options.move_column.empty() && !columns.move && !columns.game),
        lacks_games_(options.game_column.empty() && options.fen_column.empty()) {}

  [[nodiscard]] bool holds_labels(std::size_t column, std::string_view heading) const {
    return says_labels(heading) || grid_.mostly(column, [&](std::string_view cell) { return is_label(cell, heading); });
  }

  // Returns the option that reads `column`, if both its heading and its cells show a label that the table lacks.
  [[nodiscard]] std::string_view find_required_option(std::size_t column) const {
    const std::vector<std::string> words = split_heading(column < grid_.header.size() ? grid_.header[column] : "");
    const auto has_word_of = [&](Headings names) {
      return std::ranges::any_of(words, [&](std::string_view word) { return std::ranges::contains(names, word); });
    };
    const auto is_result = [](std::string_view cell) {
      return parse_result(cell) || is_one_of(folded(cell), {"1", "white", "black", "draw"});
    };
    if (lacks_scores_ && has_word_of(score_headings) &&
        !has_word_of(list_of("loss", "diff", "delta", "time", "depth")) &&
        grid_.mostly(column, [](std::string_view cell) { return parse_evaluation(cell).has_value(); }))
      return "--score-column";
    if (lacks_results_ && (has_word_of(result_headings) || has_word_of(list_of("winner"))) &&
        grid_.mostly(column, is_result))
      return "--result-column";
    const auto is_game = [](std::string_view cell) { return cell.contains(' ') && is_game_cell(cell); };
    // Moves that begin at the row's position are a line, and no game that has led there.
    return lacks_scores_ && lacks_results_ && lacks_moves_ && lacks_games_ && grid_.mostly(column, is_game) &&
                   !games_begin_at(grid_, column, fen_.value())
               ? "--game-column"
               : "";
  }

 private:
  [[nodiscard]] bool says_labels(std::string_view heading) const {
    const bool says_score = heading.starts_with("eval") || heading.starts_with("score");
    const bool says_mate = heading.starts_with("matein") || (heading.ends_with("mate") && !heading.ends_with("imate"));
    const bool says_result = heading.ends_with("result") || heading.ends_with("outcome") || heading.ends_with("won") ||
                             is_one_of(heading, {"winner", "label", "target"});
    return (says_mate && !has_games_) || (says_score && (lacks_scores_ || has_games_)) ||
           (says_result && lacks_results_);
  }

  [[nodiscard]] bool is_label(std::string_view cell, std::string_view heading) const {
    const std::string_view label = cell.starts_with('[') ? cell.substr(1, cell.size() - 2) : cell;
    const bool may_be_san =
        (heading == "san" || heading.contains("move")) && is_letter(cell[0]) && cell.find_first_of("12345678") != npos;
    // An empty heading belongs to an index.
    const bool is_other_number =
        !grid_.header.empty() &&
        (heading.ends_with("id") || heading.ends_with("elo") || heading.ends_with("rating") ||
         is_one_of(heading, {"", "game", "index", "row", "ply", "movenumber", "count", "depth", "nodes", "year"}));
    return (lacks_scores_ && !is_other_number && (parse_evaluation(cell) || parse_result(label))) ||
           (lacks_results_ && (parse_game_result(label) || is_one_of(label, {"0.5", "0,5", "draw"}))) ||
           (lacks_moves_ && (may_be_san || looks_like_uci(take_word(cell))));
  }

  const Grid& grid_;
  ColumnPlace fen_;
  bool has_games_, lacks_scores_, lacks_results_, lacks_moves_, lacks_games_;
};

// Labels under an unknown heading, or under none, would else be lost in silence.
void find_unread_labels(const Grid& grid, Head& head, TableColumns& columns) {
  const LabelSpotter spotter(grid, head.options, columns);
  for (std::size_t column = 0; column < grid.width(); ++column) {
    if (columns.reads(column) || column == columns.fen || column == columns.status) continue;
    const std::string heading = column < columns.headings.size() ? columns.headings[column] : "";
    if (const std::string_view option = spotter.find_required_option(column); !option.empty())
      throw Failure(
          fmt::format("{0}: column {1}{2} seems to hold {3}s, and its heading is not a known one; pass {4} {1} to read "
                      "it, or {4} none",
                      head.name, column + 1, heading.empty() ? "" : fmt::format(" ({})", excerpt(grid.header[column])),
                      option.substr(2, option.size() - std::string_view("---column").size()), option));
    const bool holds_games = !columns.game && head.options.game_column.empty() &&
                             is_one_of(heading, {"pgn", "movetext", "moves"}) && !grid.mostly(column, is_puzzle_line);
    if (!holds_games && !spotter.holds_labels(column, heading)) continue;
    columns.unread.push_back(column);
    const char* const advice =
        holds_games    ? "--game-column or --move-column names it"
        : columns.game ? "of a game's labels only White's result can have a column, which --result-column names"
                       : "--score-column, --result-column and --move-column name them";
    head.warnings.push_back(
        fmt::format("column {} may hold labels, and is not read{}; {}", column + 1,
                    heading.empty() ? "" : fmt::format(" (its heading is {})", excerpt(grid.header[column])), advice));
  }
}

// A column "mate" beside the scores counts moves. One of mere flags would turn each mate into a mate in one.
ColumnPlace find_mates(const Grid& grid, const Head& head, const TableColumns& columns) {
  const ColumnFinder finder(grid, head.name);
  ColumnPlace mate = finder.titled(list_of("mate"), "--score-column");
  if (!mate) mate = finder.first(list_of("matein"));
  // "score.cp" has "score.mate" beside it.
  if (const std::string_view scores = columns.score && *columns.score < columns.headings.size()
                                          ? std::string_view(columns.headings[*columns.score])
                                          : "";
      !mate && scores.ends_with("cp"))
    mate = finder.first(list_of(std::string(scores.substr(0, scores.size() - 2)) + "mate"));
  if (!mate || !columns.score || mate == columns.score) return columns.score ? mate : std::nullopt;
  const auto raised = [](std::string_view cell) { return is_one_of(folded(cell), {"1", "true"}) && cell[0] != '-'; };
  const auto lowered = [](std::string_view cell) { return is_one_of(folded(cell), {"0", "false"}); };
  const std::size_t flagged = grid.count_in(*mate, raised), unflagged = grid.count_in(*mate, lowered);
  if (flagged == 0 || unflagged == 0 || flagged + unflagged < grid.rows.size()) return mate;
  if (!head.options.score_column.empty()) return std::nullopt;
  throw Failure(
      fmt::format("{}: column {} seems to flag mates, and not to count their moves; write them as #3 among the scores, "
                  "or leave it out by naming --score-column",
                  head.name, *mate + 1));
}

// Some tables write -1 or 999 for no mate, where others leave the cell empty or 0. The scores tell: beside a true
// mate they are all alike.
std::optional<double> find_no_mate(const Grid& grid, const TableColumns& columns) {
  if (!columns.mate || columns.mate == columns.score) return std::nullopt;
  constexpr double longest_usual_mate = 98;
  std::map<double, std::set<double>> scores_beside;
  for (const Cells& cells : grid.rows) {
    if (std::max(*columns.mate, *columns.score) >= cells.size()) continue;
    const std::optional<double> mate = to_number<double>(cells[*columns.mate]);
    if (!mate || !std::isfinite(*mate) || (*mate != -1 && std::abs(*mate) <= longest_usual_mate)) continue;
    const std::optional<Evaluation> score = parse_evaluation(cells[*columns.score]);
    if (!score || score->kind != Evaluation::Kind::points) continue;
    scores_beside[*mate].insert(score->size);
  }
  const auto says_none = [](std::string_view cell) { return means_missing(cell) || to_number<double>(cell) == 0.0; };
  const std::size_t plainly_none = grid.count_in(*columns.mate, says_none);
  for (const auto& [mate, scores] : scores_beside)
    if (scores.size() > 1 + plainly_none) return mate;
  return std::nullopt;
}

void find_puzzles(const Grid& grid, const Head& head, TableColumns& columns) {
  const ColumnFinder finder(grid, head.name);
  const ReadOptions& options = head.options;
  columns.puzzle = finder.chosen(options.puzzle_column, "--puzzle-column");
  if (columns.puzzle &&
      ((columns.score && !options.score_column.empty()) || (columns.result && !options.result_column.empty())))
    throw UsageError(
        fmt::format("{}: a puzzle's rows are later positions, which its score and result do not describe", head.name));
  if (!options.puzzle_column.empty() || !options.move_column.empty() || columns.score || columns.result) return;
  const ColumnPlace moves = grid.header.empty() ? *columns.fen + 1 : finder.titled(list_of("moves"), "--puzzle-column");
  if (moves && grid.mostly(*moves, is_puzzle_line)) columns.puzzle = moves;
}

void find_position_labels(const Grid& grid, Head& head, TableColumns& columns) {
  const ColumnFinder finder(grid, head.name);
  const ReadOptions& options = head.options;
  columns.score = finder.find(options.score_column, "--score-column", score_headings);
  columns.result = finder.find(options.result_column, "--result-column", result_headings);
  const auto names_winner = [](std::string_view cell) { return is_one_of(folded(cell), {"white", "black", "draw"}); };
  if (const ColumnPlace winner = finder.first(list_of("winner"));
      winner && !columns.result && options.result_column.empty() && grid.mostly(*winner, names_winner))
    columns.result = winner;
  columns.move = finder.find(options.move_column, "--move-column", move_headings);
  columns.mate = find_mates(grid, head, columns);
  columns.no_mate = find_no_mate(grid, columns);
  if (columns.no_mate)
    head.warnings.push_back(fmt::format("in column {}, {} is taken to mean no mate, as the scores beside it vary",
                                        *columns.mate + 1, *columns.no_mate));
  const auto names_kind = [](std::string_view cell) { return cell == "cp" || cell == "mate"; };
  for (std::size_t column = 0; columns.score && column < grid.width(); ++column)
    if (grid.count_in(column, names_kind) == grid.rows.size()) columns.score_kind = column;
  find_puzzles(grid, head, columns);
  const auto is_signed_score = [](std::string_view cell) {
    return cell.find_first_of("+#") == 0 && parse_evaluation(cell);
  };
  if (const std::size_t next = *columns.fen + 1;
      grid.header.empty() && options.score_column.empty() && grid.count_in(next, is_signed_score) > 0)
    columns.score = next;
  for (std::size_t column = 0; grid.header.empty() && options.move_column.empty() && column < grid.width(); ++column)
    if (!columns.move && grid.mostly(column, is_numbered_line)) columns.move = column;

  // A depth alone may belong to a table that scores each move of a position, and means to keep them all.
  columns.nodes = finder.first(list_of("knodes"));
  columns.rank = columns.score ? finder.first(list_of("multipv")) : std::nullopt;
  if (columns.score && (columns.nodes || columns.rank || finder.first(list_of("line", "pv"))))
    columns.depth = finder.first(list_of("depth"));
}

// A table that is made of PGN's tags has the column "FEN", and leaves it empty for games from the usual start.
ColumnPlace find_fen_tags(const Grid& grid, const ColumnFinder& finder) {
  const ColumnPlace fen = finder.first(list_of("fen"));
  return fen && finder.first(list_of("movetext")) && 2 * grid.cells_of(fen).size() <= grid.rows.size() ? fen
                                                                                                       : std::nullopt;
}

void find_game_facts(const Grid& grid, const Head& head, TableColumns& columns) {
  const ColumnFinder finder(grid, head.name);
  const ReadOptions& options = head.options;
  columns.fen =
      options.fen_column.empty() ? finder.first(start_headings) : finder.chosen(options.fen_column, "--fen-column");
  if (!columns.fen && options.fen_column.empty()) columns.fen = find_fen_tags(grid, finder);
  // A column that just says "FEN" is often the end, and is the start only if the moves can be played from it.
  if (const ColumnPlace fen = finder.first(list_of("fen")); fen && !columns.fen && options.fen_column.empty() &&
                                                            !options.game_column.empty() &&
                                                            games_begin_at(grid, *columns.game, *fen))
    columns.fen = fen;
  columns.result = finder.find(options.result_column, "--result-column", result_headings);
  if (options.result_column.empty()) {
    columns.winner = finder.first(list_of("winner"));
    columns.status = finder.first(list_of("status"));
  }
  columns.variant = finder.first(variant_headings);
  columns.analysis = finder.first(list_of("analysis"));
}

void find_metadata(const Grid& grid, Head& head, TableColumns& columns) {
  const bool has_puzzles = columns.puzzle || std::ranges::contains(columns.headings, "puzzleid");
  const FactName::Where kind = columns.game ? FactName::games : has_puzzles ? FactName::puzzles : FactName::positions;
  columns.metadata = {grid, kind, head.options.metadata};
  if (grid.header.empty() && columns.fen && columns.puzzle == *columns.fen + 1)
    columns.metadata.find_in_bare_puzzles(grid, *columns.fen);
  const bool has_tags = columns.game && grid.count_in(*columns.game, pgn::is_tag_line) > 0;
  head.origin.may_have = has_tags ? metadata_of_pgn : columns.metadata.possible();
}

}  // namespace

bool is_label_heading(std::string_view heading) {
  return std::ranges::contains(score_headings, heading) || std::ranges::contains(result_headings, heading) ||
         std::ranges::contains(move_headings, heading) || is_one_of(heading, {"mate", "winner"});
}

std::vector<std::string> get_used_headings(const ReadOptions& options) {
  std::vector<std::string> names{"fen", "mate", "matein", "winner", "analysis", "depth", "knodes", "multipv"};
  for (const Headings headings : std::initializer_list<Headings>{score_headings, result_headings, move_headings,
                                                                 start_headings, variant_headings, game_headings})
    for (const std::string_view heading : headings) names.emplace_back(heading);
  for (const std::string& choice : {options.fen_column, options.score_column, options.result_column,
                                    options.move_column, options.puzzle_column, options.game_column})
    if (!choice.empty()) names.push_back(printable(choice));
  if (!options.metadata.is_set()) return names;
  for (const FactName& fact : fact_names()) names.emplace_back(fact.name);
  for (const std::string& tag : options.metadata.tags) names.push_back(printable(tag));
  return names;
}

void apply_stored_unit(std::string_view unit, double scale, Head& head) {
  if (unit == "stockfish") head.convention.unit = Unit::stockfish;
  head.stored_scale = scale;
  if (unit == "mixed" && !head.options.find_scale("") && head.options.score_column != "none")
    throw Failure(
        fmt::format("{}: its scores have several units; --score-scale 1 keeps the numbers as centipawns", head.name));
}

ColumnPlace find_games(const Grid& grid, const Head& head) {
  const ColumnFinder finder(grid, head.name);
  if (!head.options.game_column.empty()) return finder.chosen(head.options.game_column, "--game-column");
  const ColumnPlace fen_tags = find_fen_tags(grid, finder);
  const auto has_fens = [&](std::size_t column) {
    const std::string heading = column < grid.header.size() ? folded(grid.header[column]) : "";
    return column != fen_tags && grid.mostly(column, has_fen_cells) &&
           !std::ranges::contains(start_headings, heading) && !std::ranges::contains(end_headings, heading);
  };
  bool has_positions = false;
  for (std::size_t column = 0; column < grid.width(); ++column) has_positions |= has_fens(column);
  // chess.com gives each game's last position beside its PGN. With a score or a move, the position is what counts.
  if (has_positions && (!head.options.fen_column.empty() || head.options.names_label_columns() ||
                        finder.first(score_headings) || finder.first(move_headings)))
    return std::nullopt;
  const bool has_starts = finder.first(start_headings) || finder.first(variant_headings);
  ColumnPlace fullest;
  for (const std::string_view heading : game_headings) {
    const ColumnPlace column = finder.first(list_of(heading));
    if (!column || (fullest && 2 * grid.cells_of(fullest).size() > grid.cells_of(column).size())) continue;
    // A game from another start does not begin with a move that the start position allows.
    const bool is_by_name = is_one_of(heading, {"pgn", "movetext"}) || (heading == "moves" && has_starts);
    if (has_positions ? grid.mostly(*column, pgn::is_tag_line)
                      : (is_by_name && !fullest) || grid.count_in(*column, is_game_cell) > grid.rows.size() / 3)
      fullest = column;
  }
  return fullest;
}

TableColumns find_columns(const Grid& grid, ColumnPlace fen, ColumnPlace game, Head& head) {
  TableColumns columns{.game = game};
  for (std::size_t column = 0; column < grid.header.size(); ++column)
    columns.headings.push_back(grid.get_column_name(column));
  if (columns.game) {
    find_game_facts(grid, head, columns);
  } else {
    const ColumnPlace named =
        ColumnFinder(grid, head.name).find(head.options.fen_column, "--fen-column", list_of("fen"));
    columns.fen = named ? named : fen;
    if (!columns.fen) throw Failure(fmt::format("{}: no record has a FEN or a game", head.name));
    if (*columns.fen < grid.header.size() && grid.header[*columns.fen].ends_with(".0"))
      throw Failure(fmt::format(
          "{}: holds a table column by column; save it with to_json(orient='records', lines=True)", head.name));
    columns.has_fen_lists = grid.count_in(*columns.fen, [](std::string_view cell) { return cell.contains('\n'); }) > 0;
    find_position_labels(grid, head, columns);
  }
  if (head.options.metadata.is_set()) find_metadata(grid, head, columns);
  // These headings mark forkscan's own table, even as CSV. Its other columns hold no labels.
  const auto has = [&](std::string_view heading) { return std::ranges::contains(columns.headings, heading); };
  if (has("pliestomate") && has("sourceoffset") && head.convention.name == "table")
    head.convention = convention_named("forkscan");
  if (head.convention.name == "forkscan" && has("scoreunit") && has("scorescale")) {
    const ColumnFinder finder(grid, head.name);
    columns.score_unit = finder.first(list_of("scoreunit"));
    columns.score_scale = finder.first(list_of("scorescale"));
    if (const Cells units = grid.cells_of(columns.score_unit), scales = grid.cells_of(columns.score_scale);
        !units.empty() && !scales.empty()) {
      columns.first_unit = {std::string(units[0]), std::string(scales[0])};
      apply_stored_unit(units[0], to_number<double>(scales[0]).value_or(1), head);
    }
  }
  if (!columns.puzzle && head.convention.name != "forkscan") find_unread_labels(grid, head, columns);
  return columns;
}

LateKeys TableColumns::expect_late_keys(const ReadOptions& options) {
  LateKeys late;
  std::size_t next = headings.size();
  const auto expect = [&](ColumnPlace& column, Headings names) {
    if (column) return;
    column = next++;
    for (const std::string_view name : names) late.emplace_back(name, *column);
  };
  if (!game && !puzzle) {
    if (options.score_column.empty()) expect(score, score_headings);
    if (options.result_column.empty()) expect(result, result_headings);
    if (options.move_column.empty()) expect(move, move_headings);
  }
  if (game && options.result_column.empty()) expect(result, result_headings);
  if (score && options.score_column.empty()) expect(mate, list_of("mate"));
  if (game) {
    expect(fen, start_headings);
    expect(variant, variant_headings);
    expect(analysis, list_of("analysis"));
    if (options.result_column.empty()) expect(winner, list_of("winner"));
  }
  if (options.metadata.is_set()) metadata.expect_late_keys(options.metadata, next, late);
  return late;
}

}  // namespace forkscan
