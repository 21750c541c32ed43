"""Small files that restate faults which people have reported against other readers, each with its right result."""

import pytest

from inputs_support import FENS, INPUTS, MOVES, four_fields, read
from support import run

UNCOUNTED = [f"{four_fields(fen)} 0 1" for fen in FENS]
D4_D5 = [
    FENS[0],
    "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq - 0 1",
    "rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 2",
]
WON = "1 -1 1 -1 1 -1 1 -1"
SIX_WON = "1 -1 1 -1 1 -1"
SIX = "20 -30 35 -10 25 40"
ANALYSED = "- -30 35 -10 25 40 - -"
PLAYED = "20 -30 35 -10 25 40 31999 -"
NORMALISED = "--score-column cp_score --score-side mover"


def game(scores=None, **more):
    return {"fens": FENS, "scores": scores, "results": WON, "moves": " ".join(MOVES), **more}


def positions(fens, scores=None, results=None, moves=None, **more):
    return {"fens": fens, "scores": scores, "results": results, "moves": moves and " ".join(moves), **more}


TWO_GAMES = positions(FENS + D4_D5, None, f"{WON} -1 1 -1", [*MOVES, "d2d4", "d7d5", "-"])
STORED_PLIES = {"scores": "35 -10 25 40", "results": "1 -1 1 -1", "moves": MOVES[2:6]}
CASES = [
    ("chessbase-eval-white-after-move.pgn", "", game(ANALYSED, says="ChessBase")),
    ("chessbase-eval-white-after-move.pgn", "--score-side white", game(ANALYSED)),
    ("mover-results-bullet-text.txt", "--score-side mover --result-side mover", positions(FENS[:6], SIX, SIX_WON)),
    ("eval-whole-centipawns-no-depth.pgn", "", game(ANALYSED)),
    *[
        ("normalised-scores-with-scale.csv", f"{NORMALISED} {scale}", positions(FENS[:4], "20 -187 824 -59"))
        for scale in ("--score-unit pawns --score-scale 100", "--score-unit centipawns --score-scale 10000")
    ],
    (
        "mates-counted-in-moves-c-chess-cli.pgn",
        "",
        positions(
            [
                "7k/8/5K2/8/8/8/8/1R6 w - - 0 1",
                "7k/8/6K1/8/8/8/8/1R6 b - - 1 1",
                "6k1/8/6K1/8/8/8/8/1R6 w - - 2 2",
                "1R4k1/8/6K1/8/8/8/8/8 b - - 3 2",
            ],
            "31997 -31998 31999 -",
            "1 -1 1 -1",
            ["f6g6", "h8g8", "b1b8", "-"],
        ),
    ),
    ("four-field-fen-then-score.txt", "", positions(UNCOUNTED[:6], SIX)),
    (
        "stale-castling-rights-after-castling.txt",
        "",
        positions(["r4rk1/ppp2ppp/8/8/8/8/PPP2PPP/R4RK1 w - - 0 20"], "10", "0"),
    ),
    ("prose-comment-with-a-fraction.pgn", "", game(says="is not read: '1.5/2 after this round'")),
    ("plain-ply-without-move-numbers.plain", "--min-ply 22", positions(UNCOUNTED[2:6], **STORED_PLIES)),
    (
        "plain-move-number-one-short.plain",
        "--min-ply 2",
        positions([UNCOUNTED[2], FENS[3], f"{four_fields(FENS[4])} 2 2", FENS[5]], **STORED_PLIES),
    ),
    ("xboard-mate-score.pgn", "", game(PLAYED)),
    ("openbench-verbose-comments.pgn", "", game(PLAYED)),
    ("c-chess-cli-centipawn-comments.pgn", "", game(PLAYED)),
    ("chessbase-evp-list.pgn", "", game(f"{SIX} - -")),
    ("pychess-eval-slash-depth.pgn", "", game(ANALYSED)),
    *[
        ("tuning-semicolon-bracket.txt", options, positions(FENS[:6], None, SIX_WON))
        for options in ("", "--format tuning", "--result-column 2")
    ],
    ("epd-cdb-eval.epd", "", positions(UNCOUNTED[:6], SIX)),
    (
        "c-chess-cli-samples.csv",
        "--score-column 2 --result-column 3 --score-side mover --result-side mover --result-values 0,1,2",
        positions(FENS[:6], SIX, SIX_WON),
    ),
    ("games-table-moves-column.csv", "", TWO_GAMES),
    ("games-table-pgn-column.csv", "", TWO_GAMES),
    ("chesscom-monthly-archive.json", "", game()),
    ("lichess-games.ndjson", "", game("- -30 35 -10 25 40 31999 -")),
    ("flat-evals.jsonl", "", positions(UNCOUNTED[:6], SIX, None, MOVES[:6])),
    ("cp-column-with-point-zero.csv", "", positions(UNCOUNTED[:7], f"{SIX} 31999", None, MOVES[:7])),
    ("openbench-archive.pgn.tar", "", positions(2 * FENS, f"{PLAYED} {PLAYED}", f"{WON} {WON}", 2 * MOVES)),
    ("tuning-bare-result.txt", "", positions(FENS[:6], None, SIX_WON)),
    ("bar-list-scores-in-pawns.txt", "--score-unit pawns", positions(FENS[:6], SIX, SIX_WON)),
    ("fen-tag-with-carriage-return.pgn", "", positions(2 * [FENS[4]], None, "0 0")),
    ("double-forfeit-0-0.pgn", "--strict", game(says="noted 1 time: game without moves")),
    (
        "illegal-last-king-move.pgn",
        "",
        positions(
            FENS[:7] + FENS[:3],
            None,
            "1 -1 1 -1 1 -1 1 1 -1 1",
            [*MOVES[:6], "-", *MOVES[:2], "-"],
            says="noted 1 time: the last move of a game is illegal",
        ),
    ),
]
REFUSED = [
    ("dutch-knight-letter.pgn", "", ":9: only English piece letters (KQRBN) are read: 'Pf3'"),
    ("german-piece-letters.pgn", "", ":9: only English piece letters (KQRBN) are read: 'Lc4'"),
    ("evals.parquet", "", "is a Parquet file"),
    ("evals.xlsx", "", "is a workbook, or holds only those; save its sheet as CSV"),
    ("c-chess-cli-samples.csv", "--score-column 2 --result-column 3 --score-side mover", "with --result-side mover"),
]


@pytest.mark.parametrize(("name", "options", "right"), CASES, ids=[f"{name} {options}" for name, options, _ in CASES])
def test_a_file_gives_its_rows(tmp_path, name, options, right):
    reading = read(INPUTS / name, tmp_path, *options.split())
    none = " ".join("-" * len(right["fens"]))
    assert reading.fens == right["fens"]
    assert (reading.scores, reading.results, reading.moves) == tuple(
        right[labels] or none for labels in ("scores", "results", "moves")
    )
    assert right.get("says", "") in reading.stderr
    assert "says" in right or "warning" not in reading.stderr or "%wdl" in reading.stderr
    assert "skipped" not in reading.stderr


@pytest.mark.parametrize(("name", "options", "cause"), REFUSED)
def test_a_refusal_names_its_cause(tmp_path, name, options, cause):
    assert cause in run("extract", INPUTS / name, "-o", tmp_path / "out.h5", *options.split(), status=1).stderr


def test_the_movers_results_are_refused_without_their_option(tmp_path):
    command = ["extract", INPUTS / "mover-results-bullet-text.txt", "-o", tmp_path / "out.h5"]
    assert "pass --score-side mover --result-side mover" in run(*command, status=1).stderr
    assert "pass --result-side mover" in run(*command, "--score-side", "mover", status=1).stderr
    assert "pass --score-side mover" in run(*command, "--result-side", "mover", status=1).stderr


def test_every_file_is_tested():
    assert {case[0] for case in CASES + REFUSED} == {path.name for path in INPUTS.iterdir()}
