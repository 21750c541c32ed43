// All that forkscan knows of other programs' files: their formats, and the conventions of their labels.
#include "formats/format.hpp"

namespace forkscan {

// NOLINTBEGIN(readability-redundant-declaration): in a unity build, some of the definitions come first.
extern const Format binpack_format, bin_format, bullet_format, marlin_format, viri_format, lichess_evals_format,
    json_format, plain_format, csv_games_format, pgn_format, bullet_text_format, tuning_format, csv_format, epd_format,
    fen_format;
// NOLINTEND(readability-redundant-declaration)

std::span<const Format> formats() {
  static const std::array all{binpack_format,       bin_format,    bullet_format, marlin_format,    viri_format,
                              lichess_evals_format, json_format,   plain_format,  csv_games_format, pgn_format,
                              bullet_text_format,   tuning_format, csv_format,    epd_format,       fen_format};
  return all;
}

std::span<const Convention> conventions() {
  using enum Side;
  using enum Moment;
  using enum Unit;
  using enum MateUnit;
  using enum ResultValues;
  constexpr bool fixed = true;
  // clang-format off
  static constexpr auto all = std::to_array<Convention>({
    // Name               Written by                      Score's side, position, unit, mates    Result's side
    {"stockfish",         "Stockfish's tools",            mover,  own,    stockfish,  plies,     mover, fixed},
    {"bulletformat",      "bullet",                       mover,  own,    centipawns, plies,     mover, fixed},
    {"marlinformat",      "marlinflow and Viridithas",    white,  own,    centipawns, plies,     white, fixed},
    {"lichess-evals",     "Lichess",                      white,  own,    centipawns, moves,     white, fixed},
    {"bullet-text",       "bullet",                       white,  own,    centipawns, moves,     white},
    {"tuning",            "Ethereal and other tuners",    white,  own,    centipawns, moves,     white},
    {"table",             "Lichess and Kaggle",           white,  own,    centipawns, moves,     white},
    {"forkscan",          "forkscan's tables",            mover,  own,    centipawns, plies,     mover, !fixed, signs},
    {"epd",               "the EPD standard",             mover,  own,    centipawns, moves,     white},
    {"cdb eval",          "cdblib",                       mover,  own,    centipawns, plies,     white},
    {"pgn",               "the PGN standard",             white,  after,  pawns,      moves,     white, fixed},
    // The scores in games, by their spelling.
    {"[%eval 0.30]",      "Lichess and python-chess",     white,  after,  pawns,      moves},
    {"[%eval 30]",        "various scripts",              white,  after,  centipawns, moves},
    {"[%eval 30,22]",     "ChessBase",                    white,  after,  centipawns, moves},
    {"[%eval -77,23]",    "ChessGUI",                     player, before, centipawns, moves},
    {"[%eval 30,22] [%emt]", "matches saved with White's scores", white, before, centipawns, moves},
    {"(e4 e5 {[%eval 0.30,18]})", "lichess-bot",          white,  before, pawns,      moves},
    {"[%evp 0,1,20,30]",  "ChessBase",                    white,  after,  centipawns, plies},
    {"{+0.40/9 0.02s}",   "cutechess, fastchess, OpenBench and XBoard", player, before, pawns, plies},
    {"{0.30/18}",         "Fritz",                        white,  after,  pawns,      moves},
    {"{40/9 20ms}",       "c-chess-cli",                  player, before, centipawns, moves},
    {"{(e4) +0.40/9 0}",  "Arena",                        player, before, pawns,      moves},
    {"{wv=0.80}",         "TCEC",                         white,  before, pawns,      plies},
    {"{+0.40}",           "various programs",             white,  after,  pawns,      moves},
    {R"({"eval": 30})",   "Lichess's API",                white,  after,  centipawns, moves},
  });
  // clang-format on
  return all;
}

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &Format::name);
  if (found == formats().end()) throw UsageError(fmt::format("unknown format {}", excerpt(name)));
  return *found;
}

}  // namespace forkscan
