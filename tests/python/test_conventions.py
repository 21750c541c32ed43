"""Whole games, written in each convention: they are read rightly, or the message names options that read them so."""

import json
import random
import re
import subprocess

import chess
import h5py
import pytest

from inputs_support import FENS, INPUTS, read
from support import PROGRAM, run

WORTHS = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}


def material(board):
    return sum(
        worth * (len(board.pieces(piece, True)) - len(board.pieces(piece, False))) for piece, worth in WORTHS.items()
    )


@pytest.fixture(scope="module")
def games():
    """Random games, whose scores are White's lead in material one ply ahead, and whose winner leads at the end."""
    draw, made = random.Random(3), []
    while len(made) < 12:
        boards, moves = [chess.Board()], []
        while len(moves) < 60 and not boards[-1].is_game_over():
            legal = sorted(boards[-1].legal_moves, key=chess.Move.uci)
            captures = [move for move in legal if boards[-1].is_capture(move) and boards[-1].turn == len(made) % 2]
            moves.append(draw.choice(captures or legal))
            boards.append(boards[-1].copy())
            boards[-1].push(moves[-1])
        if abs(lead := material(boards[-1])) > 500:
            scores = [material(board) + 17 for board in [*boards[1:], boards[-1]]]
            made.append((boards, moves, scores, 1 if lead > 0 else -1))
    return made


def movers(board, value):
    return value if board.turn else -value


def advised(path, folder, *options):
    """Returns the options that a refusal names."""
    command = [PROGRAM, "extract", path, "-o", folder / "first.h5", "--force", *options]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    return " ".join(re.findall(r"--(?:score|result)-\w+ \w+", result.stderr)).split() if result.returncode else []


LISTS = {
    "bullet-text": ("", "{fen} | {score} | {points}"),
    "tuning": ("", "{fen} [{points}] {score}"),
    "bare": ("", "{fen} {score} {points}"),
    "csv": ("fen,eval,result\n", "{fen},{score},{points}"),
    "signs": ("fen,eval,result\n", "{fen},{score},{sign}"),
    "json": ("", '{{"fen": "{fen}", "cp": {score}, "result": {points}}}'),
    "epd": ("", '{fen} ce {score}; c9 "{points}";'),
    "plain": ("", "fen {fen}\nscore {score}\nresult {sign}\ne"),
}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("results_side", ["white", "mover"])
@pytest.mark.parametrize("scores_side", ["white", "mover"])
@pytest.mark.parametrize("kind", LISTS)
def test_the_advice_reads_a_list_rightly(tmp_path, games, kind, scores_side, results_side, shuffled):
    rows = [
        (board, score, won) for boards, _, scores, won in games for board, score in zip(boards, scores, strict=True)
    ]
    if shuffled:
        random.Random(0).shuffle(rows)
    header, line = LISTS[kind]
    lines = []
    for board, score, won in rows:
        sign = won if results_side == "white" else movers(board, won)
        written = score if scores_side == "white" else movers(board, score)
        lines.append(line.format(fen=board.fen(), score=written, sign=sign, points=(sign + 1) / 2))
    path = tmp_path / "list"
    path.write_text(header + "\n".join(lines) + "\n")

    # A format that fixes its convention is read as specified, so a file that breaks it needs the options.
    stated = ["--score-side", scores_side, "--result-side", results_side]
    reading = read(path, tmp_path, *(stated if kind == "plain" else advised(path, tmp_path)))
    assert reading.scores == " ".join(str(movers(board, score)) for board, score, _ in rows)
    assert reading.results == " ".join(str(movers(board, won)) for board, _, won in rows)
    assert "warning" not in reading.stderr


@pytest.mark.parametrize(
    ("comment", "side", "position"),
    [
        ("[%eval {pawns}]", "white", "after"),
        ("[%eval {pawns}]", "mover", "after"),
        ("[%eval {cp}]", "white", "after"),
        ("[%eval {cp},20]", "white", "after"),
        ("[%eval {cp},20]", "mover", "before"),
        ("[%eval {cp},20] [%emt 0:00:02]", "white", "before"),
        ("{pawns}/20 0.1s", "mover", "before"),
        ("{pawns}/20 0.1s", "white", "before"),
        ("{pawns} 20/31", "mover", "before"),
        ("{cp}/20", "mover", "before"),
    ],
)
def test_games_are_read_rightly_or_the_advice_does(tmp_path, games, comment, side, position):
    text, right = "", []
    for boards, moves, scores, won in games:
        for ply, move in enumerate(moves):
            described = ply + (position == "after")
            score = scores[described] if side == "white" else movers(boards[described], scores[described])
            text += f"{boards[ply].san(move)} {{{comment.format(cp=score, pawns=f'{score / 100:+.2f}')}}} "
        text += "1-0\n\n" if won > 0 else "0-1\n\n"
        labels = [str(movers(board, score)) for board, score in zip(boards, scores, strict=True)]
        right += ["-", *labels[1:]] if position == "after" else [*labels[:-1], "-"]
    path = tmp_path / "games.pgn"
    path.write_text(text)
    assert read(path, tmp_path, *advised(path, tmp_path)).scores == " ".join(right)


def test_joined_files_of_two_conventions_are_refused(tmp_path, games):
    rows = [
        (board, score) for boards, _, scores, _ in games for board, score in zip(boards[30:], scores[30:], strict=True)
    ]
    whites = "".join(f"{board.fen()} | {score} | 0.5\n" for board, score in rows)
    theirs = "".join(f"{board.fen()} | {movers(board, score)} | 0.5\n" for board, score in rows)
    path = tmp_path / "joined.txt"
    path.write_text(12 * whites + 30 * theirs)
    assert "the side of its scores changes" in run("extract", path, "-o", tmp_path / "out.h5", status=1).stderr


def test_an_option_for_a_table_leaves_lichess_games_alone(tmp_path, games):
    boards, moves, scores, _ = games[0]
    path = tmp_path / "game.pgn"
    path.write_text(
        " ".join(f"{boards[ply].san(move)} {{[%eval {scores[ply + 1] / 100}]}}" for ply, move in enumerate(moves))
    )
    reading = read(path, tmp_path, "--score-side", "mover")
    assert reading.scores == read(path, tmp_path).scores
    assert "--score-side does not apply" in reading.stderr


def test_the_summary_and_the_file_say_what_was_assumed(tmp_path):
    output = tmp_path / "out.h5"
    stderr = run("extract", INPUTS / "pychess-eval-slash-depth.pgn", INPUTS / "epd-cdb-eval.epd", "-o", output).stderr
    assert "78.6% have a score, 57.1% a result and 50.0% a move" in stderr
    assert re.search(r"assumed of \S+pgn: scores like \[%eval 0.30\] are White's, for the position after", stderr)
    with h5py.File(output) as file:
        assert [file.attrs[f"positions_with_{label}"] for label in ("score", "result", "move")] == [11, 8, 7]
        conventions = list(file["source/conventions"].asstr())
    assert conventions[0].endswith("results are White's")
    assert conventions[1].startswith("scores are the mover's, in centipawns")
    run("extract", output, "-o", tmp_path / "again.h5")
    sources = json.loads(run("info", tmp_path / "again.h5", "--json").stdout)["sources"]
    assert [source["convention"] for source in sources] == conventions


@pytest.mark.parametrize("kind", ["plain", "binpack", "h5"])
def test_zeros_that_only_match_the_trainers_rule_stay_and_can_be_dropped(tmp_path, kind):
    moves = ["e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6"]
    path = tmp_path / "plain"
    with path.open("w") as file:
        for scores, won in [([0, 101, 0, 0, 100, 0], 1), ([0, 500, 0, 0, 0, 0], 0)]:
            for ply, (move, score) in enumerate(zip(moves, scores, strict=True)):
                file.write(f"fen {FENS[ply]}\nmove {move}\nscore {score}\nply {ply}\nresult {won * (-1) ** ply}\ne\n")
    run("extract", path, "-o", tmp_path / "h5")
    run("export", tmp_path / "h5", "--to", "binpack", "-o", tmp_path / "binpack")
    assert read(tmp_path / kind, tmp_path).scores == "0 101 0 0 100 0 0 500 0 0 0 0"
    dropped = read(tmp_path / kind, tmp_path, "--drop-placeholder-zeros")
    assert dropped.scores == "0 101 100 0 0 500 0 0 0 0"
    assert "warning" not in dropped.stderr


@pytest.mark.parametrize(("plies", "kept"), [((0, 1, 2), "3"), ((0, 0, 0), "1 2 3")])
def test_ply_filters_take_stored_plies_unless_all_are_stand_ins(tmp_path, plies, kept):
    path = tmp_path / "plain"
    path.write_text("".join(f"fen {FENS[4 + at]}\nscore {at + 1}\nply {ply}\ne\n" for at, ply in enumerate(plies)))
    assert read(path, tmp_path, "--min-ply", 2).scores == kept


def written(folder, text):
    path = folder / "input.txt"
    path.write_text(text)
    return path


@pytest.mark.parametrize("none", ["-1", "-1.0", "999", "-9999"])
def test_a_number_that_stands_for_no_mate_leaves_the_scores(tmp_path, none):
    rows = [(FENS[0], 20, none), (FENS[1], 35, none), (FENS[6], "", 1), (FENS[2], "", none)]
    table = "fen,cp,mate\n" + "".join(f"{fen},{score},{mate}\n" for fen, score, mate in rows)
    found = read(written(tmp_path, table), tmp_path)
    assert "taken to mean no mate" in found.stderr
    assert found.scores == "20 -35 31999 -"


@pytest.mark.parametrize("beside", ["", "0", "-10000"])
def test_true_mates_in_one_stay_mates(tmp_path, beside):
    found = read(written(tmp_path, "fen,cp,mate\n" + "".join(f"{fen},{beside},-1\n" for fen in FENS[1:6:2])), tmp_path)
    assert found.scores == "31999 31999 31999"
    assert "no mate" not in found.stderr


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"{FENS[0]} # 1-0\n", "# 1-0"),
        (f"{FENS[0]} // game 3, +0.35\n", "+0.35"),
        (f"{FENS[0]} bm e4; # eval=20\n", "eval=20"),
        ("1. e4 ; +0.40/9 0.02s\ne5 *\n", "+0.40/9"),
        ("1. e4 e5\n; 2. Qh5 {[%eval -0.30]}\n2. Nf3 *\n", "[%eval -0.30]"),
    ],
)
def test_a_label_in_a_line_comment_is_shown_and_not_read(tmp_path, text, shown):
    found = read(written(tmp_path, text), tmp_path)
    assert re.search("is not read: .*" + re.escape(shown), found.stderr)
    assert set(found.scores.split()) == set(found.results.split()) == {"-"}


@pytest.mark.parametrize("text", [f"{FENS[0]} # position 12\n", "1. e4 ; the king's pawn\ne5 *\n"])
def test_other_line_comments_get_no_note(tmp_path, text):
    assert "not read" not in read(written(tmp_path, text), tmp_path).stderr


@pytest.mark.parametrize("telling", ["0,05", "-0,30"])
def test_decimal_commas_are_not_taken_for_depths(tmp_path, telling):
    path = written(tmp_path, f"1. e4 {{[%eval 0,30]}} e5 {{[%eval {telling}]}} *\n")
    done = run("extract", path, "-o", tmp_path / "out.h5", status=1)
    assert f"[%eval {telling}]' has a decimal comma" in done.stderr


def test_a_stray_decimal_comma_is_only_noted(tmp_path):
    games = "1. e4 {[%eval 30,22]} e5 {[%eval 25,21]} *\n\n" * 20 + "1. d4 {[%eval 0,05]} *\n"
    found = read(written(tmp_path, "{ChessBase}\n" + games), tmp_path)
    assert found.scores.endswith("- -30 25 - -")
    assert "is not read: '[%eval 0,05]'" in found.stderr
