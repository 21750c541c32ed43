"""Ratings, clocks and tags: their values against python-chess, their filters, and what they survive."""

import csv
import io
import json
import os
import random
import re
import shutil
import subprocess
from functools import partial
from itertools import pairwise
from pathlib import Path

import chess
import chess.pgn
import h5py
import numpy as np
import pytest

import forkscan
from support import FORK, ROOT, assert_same, contents, counts, run

SHARED = Path(os.environ.get("FORKSCAN_SHARED_DATA", ROOT / "../shared/data")) / "chess"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="FORKSCAN_SHARED_DATA names no folder of public games")

BARE = ("--features", "none", "--tactics", "none")
# The starting time, the increment and the speed.
TIME_CONTROLS = {
    "15+0": (15, 0, "ultrabullet"),
    "60+0.6": (60, 0.6, "bullet"),
    "180+2": (180, 2, "blitz"),
    "600": (600, 0, "rapid"),
    "40/7200:3600": (7200, 0, "classical"),
    "40/5400+30:1800+30": (5400, 30, "classical"),
    "1/259200": (259200, 0, "correspondence"),
    "-": (None, None, "correspondence"),
    "?": (None, None, None),
}


def extracted(output, *arguments):
    run("extract", *arguments, *BARE, "-o", output, "--force")
    return output


def table_of(dataset, rows=slice(None)):
    """Lists by the last name of their paths, with strings for text."""
    columns, table = forkscan.open(dataset)[rows].columns, {}
    for path, values in columns.items():
        group, name, *part = path.split("/")
        if group in ("metadata", "tags") and not part:
            table[name] = values.tolist()
        elif part == ["text"]:
            text, offsets = values.tobytes(), columns[f"{group}/{name}/offsets"].tolist()
            table[name] = [text[begin:end].decode() for begin, end in pairwise(offsets)]
    return table


def records_of(dataset):
    """Each row's position and place, with all its metadata."""
    columns, table = forkscan.open(dataset)[:].columns, table_of(dataset)
    places = (columns[path].tolist() for path in ("source/offset", "positions/fullmove", "positions/turn"))
    return list(zip(map(bytes, columns["positions/pieces"]), *places, *table.values(), strict=True))


def read(tmp_path, text, *options):
    (tmp_path / "input").write_text(text)
    return table_of(extracted(tmp_path / "out.h5", tmp_path / "input", "--metadata", *options))


def games_in(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def get_start_clock(base, time_control, first_clock):
    """A player who goes berserk starts with half. A first clock far above `base` shows that the start is unknown."""
    if base is None or first_clock is None:
        return base
    increment = re.match(r"[\d/]+\+([\d.]+)", time_control)
    if first_clock > base + 2 * float(increment[1] if increment else 0) + 1:
        return None
    return first_clock if first_clock == base / 2 else base


def by_python_chess(games):
    table = {name: [] for name in ("mover_elo", "opponent_elo", "clock_ms", "time_control")}
    for headers, clocks in games:
        if not clocks and "FEN" not in headers:
            continue
        elos = [int(headers.get(tag, "").strip("?-") or 0) or -1 for tag in ("WhiteElo", "BlackElo")]
        control = headers.get("TimeControl", "").strip("?")
        base = re.match(r"(?:\d+/)?([1-9]\d*)", control)
        start, first = base and int(base[1]), int(headers.board().turn == chess.BLACK)
        if "/daily/" in headers.get("Link", ""):
            clocks = len(clocks) * [None]
        starts = [get_start_clock(start, control, clock) for clock in [*clocks, None, None][:2]]
        for ply, clock in enumerate([*starts, *clocks][: len(clocks) + 1]):
            table["mover_elo"].append(elos[(first + ply) % 2])
            table["opponent_elo"].append(elos[(first + ply + 1) % 2])
            table["clock_ms"].append(-1 if clock is None else round(1000 * clock))
            table["time_control"].append(control)
    return table


def assert_has(table, expected):
    for name, values in expected.items():
        assert table[name] == values, name


def random_game(number):
    draw, game = random.Random(number), chess.pgn.Game()
    if number % 7 == 3:
        game.setup("r1bqkbnr/pppp1ppp/2n5/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3")
    game.headers.update(
        Site=f"https://lichess.org/g{number:07}", Round=str(number), White="Réti " * (number % 40) + "R"
    )
    game.headers["TimeControl"] = draw.choice(list(TIME_CONTROLS))
    for color in ("White", "Black"):
        game.headers[f"{color}Elo"] = draw.choice(["?", "-", "", "0", "1500?", *map(str, range(1000, 2600, 100))])
        if draw.random() < 0.3:
            game.headers[f"{color}Title"] = draw.choice(["BOT", "GM"])
    node, board = game, game.board()
    for _ in range(draw.randrange(1, 70)):
        if moves := list(board.legal_moves):
            parent, node = node, node.add_variation(draw.choice(moves))
            board.push(node.move)
            if draw.random() < 0.9:
                node.set_clock(draw.randrange(40_000) / 10)
            if draw.random() < 0.05:
                parent.add_variation(moves[0]).set_clock(1)
    return game


@pytest.fixture(scope="module")
def games():
    return [random_game(number) for number in range(400)]


@pytest.fixture(scope="module")
def pgn(tmp_path_factory, games):
    path = tmp_path_factory.mktemp("metadata") / "games.pgn"
    texts = [str(game) for game in games]
    texts[::3] = [text.replace("[%clk ", "[%clk\n") for text in texts[::3]]
    path.write_text("\n\n".join(texts) + "\n")
    return path


@pytest.fixture(scope="module")
def dataset(pgn):
    return extracted(pgn.with_suffix(".h5"), pgn, "--tag", "White", "--tag", "Round")


def test_games_have_the_values_that_python_chess_reads(pgn, dataset):
    games, table = games_in(pgn.read_text()), table_of(dataset)
    assert_has(table, by_python_chess((game.headers, [node.clock() for node in game.mainline()]) for game in games))
    rows = [(game.headers, node.turn()) for game in games for node in (game, *game.mainline())]
    seconds = [TIME_CONTROLS[headers["TimeControl"]] for headers, _ in rows]

    def is_bot(headers, color):
        return int(headers.get("WhiteTitle" if color else "BlackTitle") == "BOT")

    expected = {
        "base_seconds": [-1 if base is None else base for base, _, _ in seconds],
        "increment_seconds": [-1 if added is None else round(added) for _, added, _ in seconds],
        "mover_is_bot": [is_bot(headers, turn) for headers, turn in rows],
        "opponent_is_bot": [is_bot(headers, not turn) for headers, turn in rows],
        "game_id": [headers["Site"][-8:] for headers, _ in rows],
        "White": [headers["White"] for headers, _ in rows],
        "puzzle_rating": [-1] * len(rows),
        "themes": [""] * len(rows),
    }
    assert_has(table, expected)


class ClockReader(chess.pgn.BaseVisitor):
    """Gives a game's headers and clocks. Playing the moves would take nearly all of python-chess's time."""

    def begin_headers(self):
        self.headers, self.comments = chess.pgn.Headers(), []
        return self.headers

    def visit_header(self, name, value):
        self.headers[name] = value

    def begin_parse_san(self, board, san):
        self.comments.append("")
        return chess.pgn.SKIP if board.move_stack else None  # It sees variations only after a move.

    def begin_variation(self):
        return chess.pgn.SKIP

    def visit_comment(self, comment):
        if self.comments:
            self.comments[-1] += comment

    def result(self):
        root, move = chess.pgn.Game(), chess.Move.null()
        return self.headers, [root.add_variation(move, comment=comment).clock() for comment in self.comments]


@needs_shared
@pytest.mark.parametrize("pattern", ["lichess-*", "chesscom-*", "twic*", "otb-cup-*"])
def test_public_games_have_the_ratings_and_clocks_that_python_chess_reads(tmp_path, pattern):
    paths = sorted(SHARED.glob(f"games/{pattern}"))
    assert paths
    for path in paths:
        text = subprocess.run(["zstd", "-dcf", path], capture_output=True, check=True).stdout.decode(errors="replace")
        stream = io.StringIO(text, newline=None)
        games = iter(partial(chess.pgn.read_game, stream, Visitor=ClockReader), None)
        played = [(headers, clocks) for headers, clocks in games if headers.variant() is chess.Board]
        assert_has(table_of(extracted(tmp_path / "out.h5", path, "--metadata")), by_python_chess(played))


def test_the_option_only_adds(tmp_path, pgn, dataset):
    plain, full = contents(extracted(tmp_path / "plain.h5", pgn)), contents(dataset)
    np.testing.assert_equal({path: full[path] for path in plain}, plain)
    assert {path.split("/")[0] for path in full.keys() - plain.keys()} == {"metadata", "tags"}
    np.testing.assert_equal(contents(extracted(tmp_path / "less.h5", dataset, "--no-metadata")), plain)
    types = {"mover_elo": "i2", "clock_ms": "i4", "base_seconds": "i4", "mover_is_bot": "i1", "game_id/text": "u1"}
    assert {name: full[f"metadata/{name}"].dtype for name in types} == types


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ('[WhiteType "program"] [BlackType "human"]', {"mover_is_bot": [1, 0]}),
        ('[WhiteTitle "GM"]', {"mover_is_bot": [0, -1]}),
        ('[Black "lichess AI level 3"] [Site "https://lichess.org/abcd1234"]', {"mover_is_bot": [0, 1]}),
        ('[Site "Chess.com"] [Link "https://www.chess.com/game/live/1455"]', {"game_id": ["1455"] * 2}),
        ('[Site "https://lichess.org/abcd1234"] [GameId "x7"]', {"game_id": ["x7"] * 2}),
        ('[Site "https://lichess.org/study/abcd1234"]', {"game_id": [""] * 2}),
        ('[Site "https://lichess.org/analysis"]', {"game_id": [""] * 2}),
        (r'[event "The \"Open\" \\ C:\games"]', {"Event": ['The "Open" \\ C:\\games'] * 2}),
        (f'[Event "x{"é" * 600}"]', {"Event": ["x" + "é" * 511] * 2}),
    ],
)
def test_tags(tmp_path, tags, expected):
    assert_has(read(tmp_path, f"{tags}\n\n1. e4 *\n", "--tag", "Event"), expected)


def test_what_cannot_be_read_is_unknown_and_noted(tmp_path):
    tags = '[WhiteElo "strong"]\n[BlackElo "99999"]\n[TimeControl "G/90"]\n\n'
    text = tags + "1. e4 {[%clk 1:30]} e5 ; [%clk 0:01:00]\n2. d4 *"
    expected = {"mover_elo": [-1] * 4, "clock_ms": [-1] * 4, "base_seconds": [-1] * 4, "time_control": ["G/90"] * 4}
    assert_has(read(tmp_path, text), expected)
    notes = counts(tmp_path / "out.h5")["notes"]
    assert {note.split()[0]: times for note, times in notes.items()} == {"rating": 2, "clock": 1, "time": 1}


def write_records(path, records):
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(record) + "\n" for record in records)
        else:
            writer = csv.DictWriter(file, records[0].keys())
            writer.writeheader()
            writer.writerows(records)
    return path


@pytest.mark.parametrize("name", ["games.csv", "games.jsonl"])
@pytest.mark.parametrize("has_columns", [True, False])
def test_tables_of_games_give_what_their_pgn_does(tmp_path, games, dataset, name, has_columns):
    def record(game):
        if not has_columns:
            return {"pgn": str(game)}
        tags = ["Site", "Round", "White", "WhiteElo", "BlackElo", "WhiteTitle", "BlackTitle", "TimeControl"]
        moves = game.accept(chess.pgn.StringExporter(headers=False, columns=None))
        return {"initial_fen": game.board().fen(), **{tag: game.headers.get(tag) for tag in tags}, "movetext": moves}

    path = write_records(tmp_path / name, [record(game) for game in games[:60]])
    table = table_of(extracted(tmp_path / "out.h5", path, "--tag", "White", "--tag", "Round"))
    rows = sum(game.end().ply() - game.ply() + 1 for game in games[:60])
    assert table == table_of(dataset, slice(rows))


def test_lichess_api_with_keys_that_turn_up_late(tmp_path):
    usual = {
        "id": "a",
        "players": {"white": {"rating": 900}, "black": {"rating": 950}},
        "moves": "e4",
        "daysPerTurn": 3,
    }
    late = {
        "id": "b",
        "players": {"white": {"user": {"title": "BOT"}, "rating": 2000}, "black": {"aiLevel": 8}},
        "moves": "e4 e5 Nf3",
        "clock": {"initial": 180, "increment": 2},
        "clocks": [18003, 17955, 17000, 16000],
        "opening": {"eco": "C40"},
    }
    path = write_records(tmp_path / "games.jsonl", [usual] * 1200 + [late])
    expected = {
        "game_id": [*"aabbbb"],
        "mover_elo": [900, 950, 2000, -1, 2000, -1],
        "mover_is_bot": [0, 0, 1, 1, 1, 1],
        "time_control": ["1/259200"] * 2 + ["180+2"] * 4,
        "clock_ms": [259_200_000] * 2 + [180_000, 180_000, 180_030, 179_550],
        "opening.eco": [""] * 2 + ["C40"] * 4,
    }
    assert_has(table_of(extracted(tmp_path / "out.h5", path, "--tag", "opening.eco"), slice(-6, None)), expected)


def test_chesscom_api(tmp_path):
    game = {"url": "https://www.chess.com/game/daily/77", "pgn": '[WhiteElo "810"]\n\n1. e4 *', "time_control": "600"}
    table = read(tmp_path, json.dumps({"games": [game | {"white": {"rating": 800}, "black": {"rating": 700}}]}))
    assert_has(table, {"game_id": ["77"] * 2, "mover_elo": [810, 700], "clock_ms": [600_000] * 2})
    assert table["mover_is_bot"] == [-1, -1]


def test_numbers_as_spreadsheets_write_them(tmp_path):
    cells = ["2.000;59,9", "2,000;1,200", "2E+03;1.2E+03", "-1;0:01:00.5", "#N/A;inf"]
    table = read(tmp_path, "fen;mover_elo;clock\n" + "".join(f"{FORK};{pair}\n" for pair in cells))
    assert_has(table, {"mover_elo": [-1, -1, 2000, -1, -1], "clock_ms": [59_900, -1, 1_200_000, 60_500, -1]})
    assert sorted(counts(tmp_path / "out.h5")["notes"].values()) == [2, 2]  # "#N/A" and -1 mean unknown.


def test_tables_of_positions(tmp_path):
    black = FORK.replace(" w ", " b ")
    table = read(tmp_path, f"FEN,WhiteElo,BlackElo,Site\n{FORK},1500.0,NaN,https://lichess.org/abcd1234\n{black},1,2\n")
    assert_has(table, {"mover_elo": [1500, 2], "opponent_elo": [-1, 1], "game_id": ["abcd1234", ""]})
    assert table["mover_is_bot"] == [-1, -1]

    header = "fen,mover_elo,opponent_elo,clock,base_seconds,increment_seconds,mover_is_bot,puzzle_rating,themes,note"
    text = f'{header}\n{black},1,2,59.9,60,1,True,700,"[\'fork\', \'pin\']","a ""b"", c"\n{FORK},,,,,,false,,,\n'
    expected = {
        "mover_elo": [1, -1],
        "opponent_elo": [2, -1],
        "clock_ms": [59_900, -1],
        "time_control": ["60+1", ""],
        "increment_seconds": [1, -1],
        "mover_is_bot": [1, 0],
        "puzzle_rating": [700, -1],
        "themes": ["fork pin", ""],
        "note": ['a "b", c', ""],
    }
    assert_has(read(tmp_path, text, "--tag", "note"), expected)
    assert counts(tmp_path / "out.h5")["notes"] == {}
    assert read(tmp_path, text, "--min-clock", 59.9)["mover_elo"] == [1]


@pytest.mark.parametrize(
    "header", ["PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl\n", ""]
)
def test_puzzles(tmp_path, header):
    text = (
        f"{header}00abc,{chess.STARTING_FEN},f2f3 e7e5 g2g4 d8h4,812,80,90,100,mate short,https://lichess.org/abcd1234#3\n"
        f"00def,{chess.STARTING_FEN},e2e4 e7e5,1900,80,90,100,opening,https://lichess.org/efgh5678/black#2\n"
    )
    expected = {
        "puzzle_id": ["00abc", "00abc", "00def"],
        "puzzle_rating": [812, 812, 1900],
        "themes": ["mate short", "mate short", "opening"],
        "game_id": ["abcd1234", "abcd1234", "efgh5678"],
        "mover_elo": [-1] * 3,
    }
    assert_has(read(tmp_path, text), expected)
    assert read(tmp_path, text, "--min-puzzle-rating", 813)["puzzle_id"] == ["00def"]
    assert read(tmp_path, text, "--max-puzzle-rating", 812)["puzzle_id"] == ["00abc"] * 2


def speed_of(row):
    return TIME_CONTROLS[row["time_control"] or "?"][2]


FILTERS = {
    "--min-elo 1500": lambda row: min(row["mover_elo"], row["opponent_elo"]) >= 1500,
    "--max-elo 1500": lambda row: 0 < row["mover_elo"] <= 1500 and 0 < row["opponent_elo"] <= 1500,
    "--time-control bullet --time-control classical": lambda row: speed_of(row) in ("bullet", "classical"),
    "--time-control correspondence": lambda row: speed_of(row) == "correspondence",
    "--time-control 600+0 --time-control 180+2": lambda row: row["time_control"] in ("600", "180+2"),
    "--min-clock 180 --max-clock 600": lambda row: 180_000 <= row["clock_ms"] <= 600_000,
    "--drop-bots": lambda row: 1 not in (row["mover_is_bot"], row["opponent_is_bot"]),
}


@pytest.mark.parametrize("options", FILTERS)
def test_a_filter_keeps_the_same_rows_of_games_and_of_their_dataset(tmp_path, pgn, dataset, options):
    table, records = table_of(dataset), records_of(dataset)
    keeps = [FILTERS[options](dict(zip(table, row, strict=True))) for row in zip(*table.values(), strict=True)]
    expected = [record for record, is_kept in zip(records, keeps, strict=True) if is_kept]
    assert 0 < len(expected) < len(records)

    again = extracted(tmp_path / "again.h5", dataset, *options.split())
    direct = extracted(tmp_path / "direct.h5", pgn, "--tag", "White", "--tag", "Round", *options.split())
    assert records_of(again) == records_of(direct) == expected
    assert counts(again)["dropped"] == counts(direct)["dropped"]
    assert sum(counts(direct)["dropped"].values()) == len(records) - len(expected)
    with h5py.File(extracted(tmp_path / "plain.h5", pgn, *options.split())) as file:
        assert ("metadata" in file, file.attrs["positions"]) == (False, len(expected))
        assert options.split()[0][2:] in json.loads(file.attrs["options"])
    fens = [run("export", source, "--to", "fen", "-o", "-", *options.split()).stdout for source in (pgn, dataset)]
    assert fens[0] == fens[1] == run("export", again, "--to", "fen", "-o", "-").stdout


def test_a_filtered_game_is_not_replayed(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text('[WhiteElo "900"]\n[BlackElo "900"]\n\n1. e4 Ke2 $2 2. Qh8 (2. d4) *\n\n' * 50)
    said = run("extract", path, "--min-elo", 1000, "--strict", "-o", tmp_path / "out.h5").stderr
    assert "dropped 200 positions: rating out of range" in said
    assert "50 times: game skipped without replaying its moves: rating out of range" in said
    assert "the filters have left no position" in said


def test_the_labels_are_tested_on_all_games_whatever_the_filter(tmp_path):
    path = ROOT / "tests/data/inputs/c-chess-cli-centipawn-comments.pgn"
    filtered = extracted(tmp_path / "none.h5", path, "--min-elo", 4000)
    assert counts(filtered)["sources"] == counts(extracted(tmp_path / "all.h5", path))["sources"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tag", "a/b"], "cannot name a group"),
        (["--tag", "."], "cannot name a group"),
        (["--tag", "a\nb"], "cannot name a group"),
        (["--tag", "ECO", "--tag", "eco"], "named twice"),
        (["--tag", "ECO", "--no-metadata"], "excludes"),
        (["--time-control", "blits"], "choose from ultrabullet"),
        (["--min-elo", 2, "--max-elo", 1], "--min-elo is above --max-elo"),
        (["--min-puzzle-rating", 1], "games.pgn: has no puzzle ratings"),
    ],
)
def test_bad_options(tmp_path, pgn, options, message):
    assert message in run("extract", pgn, *options, "-o", tmp_path / "out.h5", status=2).stderr


def test_inputs_without_metadata(tmp_path, sample_file):
    (tmp_path / "a.csv").write_text(f"fen,mover_elo\n{FORK},1500\n")
    for path in (sample_file, tmp_path / "a.csv", ROOT / "tests/data/rules/chains.binpack"):
        for option in ("--min-elo=1", "--max-clock=1", "--time-control=blitz", "--drop-bots"):
            assert f"{path}: has no" in run("extract", path, option, "-o", tmp_path / "out.h5", status=2).stderr
    assert "has no metadata" in run("extract", path, "--metadata", "-o", tmp_path / "out.h5").stderr
    assert set(table_of(tmp_path / "out.h5")["mover_elo"]) == {-1}


def test_a_tag_that_no_row_has_is_warned_of(tmp_path, pgn):
    said = run("extract", pgn, "--tag", "Round", "--tag", "Rnd", "-q", "-o", tmp_path / "out.h5").stderr
    assert said == "warning: no position has the tag 'Rnd'; is its name mistyped?\n"


def test_a_dataset_brings_its_tags_to_the_other_inputs(tmp_path, pgn, dataset):
    other = extracted(tmp_path / "other.h5", pgn, "--tag", "Site", "--tag", "round")
    table, alone = table_of(extracted(tmp_path / "out.h5", dataset, other, pgn)), table_of(dataset)
    sites, empty = table_of(other)["Site"], [""] * len(alone["White"])
    expected = {name: values * 3 for name, values in alone.items()}
    assert table == expected | {"White": alone["White"] + empty + alone["White"], "Site": empty + sites * 2}
    said = run("extract", dataset, "-", "-o", tmp_path / "piped.h5", input=FORK, status=2).stderr
    assert "is a pipe, or a table in memory, beside a dataset with metadata" in said


@pytest.mark.parametrize("from_dataset", [False, True])
def test_parts_and_resumed_shards(tmp_path, pgn, dataset, from_dataset):
    source = [dataset] if from_dataset else [pgn, "--tag", "White", "--tag", "Round"]
    command = ("extract", *source, "--drop-bots", "--shard-rows", 1000, *BARE, "-o", f"{tmp_path}/parts/")
    run(*command, "--shard", "1/2")
    sorted((tmp_path / "parts").glob("shard-*.h5"))[1].unlink()
    assert "min-elo" in run(*command, "--shard", "1/2", "--resume", "--min-elo", 5, status=1).stderr
    run(*command, "--shard", "1/2", "--resume")
    run(*command, "--shard", "0/2")
    assert_same(tmp_path / "parts", extracted(tmp_path / "whole.h5", *source, "--drop-bots"))
    run("verify", tmp_path / "parts")


def test_a_shuffle_keeps_each_rows_metadata_at_any_memory(tmp_path, dataset):
    in_memory = extracted(tmp_path / "memory.h5", dataset, "--shuffle")
    assert records_of(in_memory) != records_of(dataset)
    assert sorted(records_of(in_memory)) == sorted(records_of(dataset))
    spilled = extracted(tmp_path / "disk.h5", dataset, "--shuffle", "--shuffle-memory", 1)
    assert spilled.read_bytes() == in_memory.read_bytes()
    without = contents(extracted(tmp_path / "without.h5", dataset, "--shuffle", "--no-metadata"))
    np.testing.assert_equal(without["positions/pieces"], contents(in_memory)["positions/pieces"])


def test_weights_and_other_filters_keep_each_rows_metadata(tmp_path, pgn, dataset):
    filters = ("--drop-duplicates", "--share", 0.5, "--min-ply", 4, "--drop-tactic", "mover:safe", "--split", "train")
    mixed = records_of(extracted(tmp_path / "out.h5", dataset, pgn, *filters, "--shuffle", "--weights", "3,1"))
    assert len(mixed) > 1000
    assert set(mixed) < set(records_of(dataset))


def test_any_rows_of_a_folder(tmp_path, dataset):
    folder, table = extracted(f"{tmp_path}/shards/", dataset, "--shard-rows", 3000), table_of(dataset)
    for rows in ([9000, 5, 2999, 3000, 5], [], slice(2990, 9010), slice(None, None, -997)):
        numbers = np.arange(len(table["White"]))[rows]
        assert table_of(folder, rows) == {name: [values[row] for row in numbers] for name, values in table.items()}


def test_the_stream_and_the_loader(tmp_path, pgn, dataset):
    pytest.importorskip("torch")
    from forkscan.torch import Loader, Stream

    filters = {"min_elo": 1200, "time_control": ["blitz", "600"], "min_clock": 30.5, "drop_bots": True}
    kept = forkscan.extract(pgn, tmp_path / "kept.h5", tag=["White"], quiet=True, **filters)
    rows = len(forkscan.open(kept))
    assert sum(len(batch.row) for batch in Loader(forkscan.open(kept), layout="bags", batch_size=100)) == rows > 0

    def pieces(source, **options):
        return [row for batch in Stream(source, "chess768", shuffle=False, **options) for row in batch[2].tolist()]

    assert pieces(pgn, **filters) == pieces(dataset, **filters) == pieces(kept)


@pytest.mark.parametrize(
    ("path", "entry", "value"),
    [
        ("tags/White/text", 3, 0xFF),
        ("tags/White/offsets", 5, 2**40),
        ("tags/White/offsets", 8192, 2**40),
        ("metadata/game_id/offsets", slice(1, 200), 0),
        ("metadata/mover_is_bot", 7, 2),
        ("metadata/clock_ms", 7, -5),
    ],
)
def test_a_damaged_column_is_an_error(tmp_path, dataset, path, entry, value):
    damaged = Path(shutil.copy(dataset, tmp_path / "damaged.h5"))
    with h5py.File(damaged, "r+") as file:
        file[path][entry] = value
    group = path.removesuffix("/offsets")
    assert group in run("verify", damaged, status=1).stderr
    assert group in run("extract", damaged, "-o", tmp_path / "out.h5", status=1).stderr
    with pytest.raises(forkscan.DataError, match=group):
        forkscan.open(damaged)[:]


def test_a_released_file_with_metadata_opens_whole():
    path = ROOT / "tests/data/version1-metadata.h5"
    assert "sound" in run("verify", path).stdout
    last_row = run("head", path).stdout.splitlines()[-1].split()
    assert last_row[-6:] == ["1500", "900", "58.5", "60+1", "abcd1234", "Café"]
    assert forkscan.open(path)[:].columns["metadata/mover_is_bot"].tolist() == [0, 1, 0]
