"""Parquet files and Arrow tables as inputs. They must give what the same records give as text."""

import datetime
import io
import os
import re
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import chess.pgn
import numpy as np
import pytest

import forkscan
from inputs_support import FENS, INPUTS, MOVES, four_fields
from support import SAMPLE, contents, counts, run, tree

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("pyarrow.csv")


def command(*arguments, status=0, **options):
    """The one that the wheel installs."""
    words = [sys.executable, "-m", "forkscan", *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def rows_of(dataset):
    return {name: values for name, values in contents(dataset).items() if not name.startswith("source/")}


def extracted(inputs, folder, **options):
    return forkscan.extract(inputs, folder / "out.h5", force=True, **options)


def saved(columns, path, **options):
    parquet.write_table(pa.table(columns), path, **options)
    return path


def unpacked(path):
    return subprocess.run(["zstd", "-dc", path], capture_output=True, check=True, text=True).stdout


def lichess_games(pgn):
    """The standard games of a PGN text, and the same in the layout of Lichess/standard-chess-games."""
    games = [game for game in re.split(r"\n\n+(?=\[Event )", pgn.strip()) if "[FEN " not in game]
    tags = [chess.pgn.read_headers(io.StringIO(game)) for game in games]
    games, tags = zip(
        *(
            pair
            for pair in zip(games, tags, strict=True)
            if "Variant" not in pair[1] or pair[1]["Variant"] == "Standard"
        ),
        strict=True,
    )
    columns = {name: [each.get(name) for each in tags] for name in ("Event", "Site", "White", "Black", "Result")}
    for name in ("WhiteTitle", "BlackTitle"):
        columns[name] = pa.array([each.get(name) for each in tags], pa.string())
    for name in ("WhiteElo", "BlackElo", "WhiteRatingDiff", "BlackRatingDiff"):
        texts = [each.get(name, "?") for each in tags]
        columns[name] = pa.array([None if text == "?" else int(text) for text in texts], pa.int16())
    columns["UTCDate"] = pa.array([datetime.date(2025, 5, 1)] * len(games), pa.date32())
    columns["UTCTime"] = pa.array(range(len(games)), pa.int32()).cast(pa.time32("s"))
    for name in ("ECO", "Opening", "Termination", "TimeControl"):
        columns[name] = pa.array([each.get(name) for each in tags], pa.string())
    columns["movetext"] = [game.partition("\n\n")[2] for game in games]
    return "\n\n".join(games) + "\n", pa.table(columns)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """Enough of them for several frames."""
    folder = tmp_path_factory.mktemp("games")
    pgn, table = lichess_games(unpacked(SAMPLE))
    (folder / "games.pgn").write_text(pgn * 3)
    parquet.write_table(pa.concat_tables([table] * 3), folder / "games.parquet", row_group_size=500)
    forkscan.extract(folder / "games.pgn", folder / "games.h5")
    return folder


@pytest.fixture(scope="module")
def evaluations(tmp_path_factory, sample_file):
    """In the layout of Lichess/chess-position-evaluations: each position has two searches of two lines."""
    folder = tmp_path_factory.mktemp("evaluations")
    run("export", sample_file, "--to", "fen", "--drop-duplicates", "--limit", 30_000, "-o", folder / "positions.fen")
    fens = np.repeat([four_fields(fen) for fen in (folder / "positions.fen").read_text().splitlines()], 4)
    columns = {
        "fen": fens,
        "line": pa.nulls(len(fens), pa.string()),
        "depth": np.tile(np.uint8([20, 20, 30, 30]), len(fens) // 4),
        "knodes": np.full(len(fens), 1000),
        "cp": np.arange(len(fens)) % 4 + 10,
        "mate": pa.nulls(len(fens), pa.int8()),
    }
    return saved(columns, folder / "evaluations.parquet", row_group_size=7001)


def test_games_give_the_rows_of_their_pgn(games, tmp_path):
    output = extracted(games / "games.parquet", tmp_path)
    np.testing.assert_equal(rows_of(output), rows_of(games / "games.h5"))
    dataset = forkscan.open(output)
    last_game = parquet.read_metadata(games / "games.parquet").num_rows - 1
    assert dataset.source(len(dataset) - 1) == (str(games / "games.parquet"), last_game)
    assert counts(output)["sources"][0]["format"] == "parquet"


@pytest.mark.parametrize("name", ["lichess-dump-2025-05", "lichess-export-eval-clk", "lichess-export-user"])
def test_real_games_give_the_rows_and_the_metadata_of_their_pgn(name, tmp_path):
    path = Path(os.environ.get("FORKSCAN_SHARED_DATA", "/nonexistent"), f"chess/games/{name}.pgn.zst")
    if not path.exists():
        pytest.skip("FORKSCAN_SHARED_DATA names no folder with Lichess's games")
    pgn, table = lichess_games(unpacked(path))
    (tmp_path / "games.pgn").write_text(pgn)
    expected = rows_of(extracted(tmp_path / "games.pgn", tmp_path, metadata=True))
    found = rows_of(extracted(saved(table, tmp_path / "games.parquet"), tmp_path, metadata=True))
    assert (found["metadata/mover_elo"] > 0).any()
    np.testing.assert_equal(found, expected)


@pytest.mark.parametrize("themes", ["mate mateIn1", ["mate", "mateIn1"]])
def test_a_puzzle_gives_the_solvers_positions(themes, tmp_path):
    columns = {"PuzzleId": ["00008"], "FEN": [FENS[5]], "Moves": ["g8f6 h5f7"], "Rating": [612], "Popularity": [95]}
    table = pa.table(columns | {"Themes": [themes], "OpeningTags": pa.nulls(1, pa.list_(pa.string()))})
    rows = forkscan.open(extracted(saved(table, tmp_path / "puzzles.parquet"), tmp_path, metadata=True))[:]
    [row] = rows.to_arrow().to_pylist()
    assert (row["fen"], row["move"], row["score"]) == (FENS[6], "h5f7", None)
    assert (row["puzzle_id"], row["puzzle_rating"], row["themes"]) == ("00008", 612, ["mate", "mateIn1"])


def test_a_position_keeps_the_first_line_of_its_deepest_search(evaluations, tmp_path):
    rows = forkscan.open(extracted(evaluations, tmp_path))[:]
    assert len(rows) == 30_000
    np.testing.assert_equal(rows.score, np.where(rows.turn == 0, 12, -12))
    np.testing.assert_equal(rows.columns["source/offset"], np.arange(30_000) * 4 + 2)


def test_fishnets_scores_are_whites_and_its_castling_takes_the_rook(tmp_path):
    castles = "r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 9"
    columns = {
        "fen": [FENS[0], castles, FENS[6], FENS[1]],
        "cp": pa.array([20, 15, None, -7], pa.int32()),
        "mate": pa.array([None, None, 1, None], pa.int8()),
        "move": ["e2e4", "e8h8", "h5f7", None],
    }
    table = forkscan.open(extracted(saved(columns, tmp_path / "fishnet.parquet"), tmp_path)).to_arrow()
    assert table["score"].to_pylist() == [20, -15, 31999, 7]
    assert table["move"].to_pylist() == ["e2e4", "e8g8", "h5f7", None]


@pytest.mark.parametrize("name", ["games-table-moves-column", "games-table-pgn-column", "cp-column-with-point-zero"])
def test_a_table_gives_the_rows_of_its_csv(name, tmp_path):
    table = pa.csv.read_csv(INPUTS / f"{name}.csv", parse_options=pa.csv.ParseOptions(newlines_in_values=True))
    expected = rows_of(extracted(INPUTS / f"{name}.csv", tmp_path))
    np.testing.assert_equal(rows_of(extracted(saved(table, tmp_path / "table.parquet"), tmp_path)), expected)


def test_a_fen_column_that_is_mostly_empty_holds_the_games_starts(tmp_path):
    table = pa.table({"FEN": [None, FENS[5], None], "movetext": ["1. e4", "3... Nf6 4. Qxf7#", "1. e4 e5"]})
    assert forkscan.open(extracted(table, tmp_path)).to_arrow()["fen"].to_pylist() == FENS[:2] + FENS[5:] + FENS[:3]


SCORES = [20, 30, 35, 10, 25, 40]
COLUMNS = {"fen": FENS[:6], "cp": SCORES, "move": MOVES[:6]}


@pytest.mark.parametrize(
    ("changed", "options"),
    [
        ({"fen": pa.array(FENS[:6]).dictionary_encode()}, {}),
        ({"fen": pa.array(FENS[:6], pa.large_string())}, {}),
        ({"fen": pa.array(FENS[:6], pa.binary())}, {}),
        ({"fen": [f" {fen.replace(' ', chr(0xA0))}\r\n" for fen in FENS[:6]]}, {}),
        ({"cp": pa.array(SCORES, pa.float32())}, {}),
        ({"cp": pa.array(SCORES, pa.uint8())}, {}),
        ({"cp": pa.array(SCORES).cast(pa.decimal128(22, 1))}, {}),
        ({"cp": [f"+{score}" for score in SCORES]}, {}),
        ({"cp": pa.array(np.float32(SCORES) / 100)}, {"score_unit": "pawns"}),
        ({"cp": [{"inner": {"value": score}} for score in SCORES]}, {"score_column": "cp.inner.value"}),
        ({"move": [MOVES[at:7] for at in range(6)]}, {}),
        ({"extra": [[{"a": 1}]] * 6, "bytes": [b"\xff\x00"] * 6, "wait": [datetime.timedelta(1)] * 6}, {}),
    ],
)
def test_the_type_of_a_column_makes_no_difference(changed, options, tmp_path):
    expected = rows_of(extracted(pa.table(COLUMNS), tmp_path))
    assert expected["labels/score"].tolist() == [20, -30, 35, -10, 25, -40]
    path = saved(COLUMNS | changed, tmp_path / "table.parquet", row_group_size=4)
    np.testing.assert_equal(rows_of(extracted(path, tmp_path, **options)), expected)


def test_tables_in_memory_are_inputs_like_files(games, tmp_path):
    table = parquet.read_table(games / "games.parquet")
    once_only = pa.RecordBatchReader.from_batches(table.schema, iter(table[700:].to_batches(max_chunksize=7)))
    output = extracted([table[:300], saved(table[300:700], tmp_path / "middle.parquet"), once_only], tmp_path)
    np.testing.assert_equal(rows_of(output), rows_of(games / "games.h5"))
    assert forkscan.open(output).sources == ["<table 0>", str(tmp_path / "middle.parquet"), "<table 2>"]


@pytest.mark.parametrize("library", ["pandas", "polars", "duckdb"])
def test_other_libraries_tables_are_inputs(library, tmp_path):
    module, table = pytest.importorskip(library), pa.table(COLUMNS)
    theirs = module.from_arrow(table) if library == "duckdb" else module.DataFrame(COLUMNS)
    expected = rows_of(extracted(table, tmp_path))
    np.testing.assert_equal(rows_of(extracted(theirs, tmp_path)), expected)


@pytest.mark.parametrize("way", ["parquet", "csv", "pandas"])
def test_forkscans_own_table_reads_back(way, sample_file, tmp_path, capsys):
    path, concepts = tmp_path / "rows.parquet", {**forkscan.CONCEPTS, "mate": "mover:winning+payoff100"}
    forkscan.open(sample_file).to_parquet(path, concepts if way == "parquet" else ["fork"])
    if way == "csv":
        pa.csv.write_csv(parquet.read_table(path), path := tmp_path / "rows.csv")
    elif way == "pandas":
        pytest.importorskip("pandas").read_parquet(path).to_parquet(path)
    output = extracted(path, tmp_path, features="forks,chess768")
    np.testing.assert_equal(rows_of(output), rows_of(sample_file))
    assert "warning" not in capsys.readouterr().err


def test_the_command_reads_a_folder_and_the_bare_program_says_what_to_run(games, tmp_path):
    table, month = parquet.read_table(games / "games.parquet"), tmp_path / "data/year=2025/month=05"
    month.mkdir(parents=True)
    for part in range(3):
        saved(table[part * 500 : part * 500 + 500], month / f"train-{part}.parquet")
    saved({"name": ["no chess"]}, month / "notes.parquet")
    assert "notes.parquet: none of its" in command("extract", "data", "-o", "all.h5", cwd=tmp_path, status=1).stderr
    lenient = command("extract", "data", "-o", "all.h5", "--lenient", cwd=tmp_path)
    assert "notes.parquet: is in no known format" in lenient.stderr
    np.testing.assert_equal(rows_of(tmp_path / "all.h5"), rows_of(games / "games.h5"))
    for path in (tmp_path / "data", month / "train-0.parquet"):
        assert re.search("Parquet.*python -m forkscan", run("extract", path, "-o", tmp_path / "x.h5", status=1).stderr)
    (month / "list.fen").write_text(FENS[0])
    assert "python -m forkscan" in run("extract", month, "-o", tmp_path / "x.h5", status=1).stderr
    assert "python -m forkscan" in run("extract", month, "-o", tmp_path / "x.h5", "--lenient").stderr


def test_a_partitioned_table_gets_its_columns_back_from_its_folders(tmp_path, capsys):
    games = {"movetext": ["1. e4", "1. d4 d5", "1. c4"], "Variant": ["Standard", "Standard", "Three-check"]}
    table = pa.table(games | {"TimeControl": ["60+1", None, "60+1"]})
    parquet.write_to_dataset(table, tmp_path / "data", ["Variant", "TimeControl"], metadata_collector=(parts := []))
    parquet.write_metadata(pa.schema([table.field(0)]), tmp_path / "data/_metadata", parts)
    saved(table[:0], tmp_path / "data/empty.parquet")
    found = forkscan.open(extracted(tmp_path / "data", tmp_path, metadata=True)).to_arrow()
    assert found["time_control"].to_pylist() == ["60+1"] * 2 + [None] * 3
    assert re.search("warning|1 record: game of another variant", capsys.readouterr().err)[0] != "warning"


def test_ids_among_floats_and_lichess_analysis_stay_whole(tmp_path):
    analysis = [{"eval": 30, "best": None}, {"mate": -2}, {"best": "d2d4"}, {"eval": -7}]
    table = pa.table(
        {"moves": ["e4 e5 Bc4 Nc6", "d4"], "analysis": [analysis, None], "GameId": [145591166861.0, np.nan]}
    )
    found = forkscan.open(extracted(table, tmp_path, metadata=True)).to_arrow()
    assert found["score"].to_pylist() == [None, -30, -31996, None, -7, None, None]
    assert found["game_id"].to_pylist() == ["145591166861"] * 5 + [None] * 2


def test_scaled_scores_are_not_scaled_again_when_they_are_read_back(tmp_path):
    options = {"score_unit": "stockfish", "score_scale": "stockfish=0.5"}
    forkscan.open(extracted(pa.table(COLUMNS), tmp_path, **options)).to_parquet(tmp_path / "scaled.parquet")
    output = extracted(tmp_path / "scaled.parquet", tmp_path, score_scale="stockfish=0.5")
    assert forkscan.open(output)[:2].score.tolist() == [10, -15]
    assert [(source["score_unit"], source["score_scale"]) for source in counts(output)["sources"]] == [
        ("stockfish", 0.5)
    ]


def test_a_default_timeout_for_sockets_does_not_apply(tmp_path):
    socket.setdefaulttimeout(1e-6)
    try:
        assert len(forkscan.open(extracted(pa.table(COLUMNS), tmp_path))) == 6
    finally:
        socket.setdefaulttimeout(None)


def test_without_pyarrow_it_says_what_to_install(games, tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise ImportError('it is broken')")
    hidden = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    done = command("extract", games / "games.parquet", "-o", tmp_path / "x.h5", status=1, env=hidden)
    assert "(it is broken); pip install 'forkscan[arrow]'" in done.stderr


@pytest.mark.parametrize("kind", ["games", "evaluations"])
def test_parts_and_resumed_runs_give_the_same_rows(kind, games, evaluations, tmp_path):
    path = games / "games.parquet" if kind == "games" else evaluations
    whole, options = extracted(path, tmp_path), {"shard_rows": 4000}
    for part in range(3):
        forkscan.extract(path, tmp_path / "parts", shard=f"{part}/3", **options)
    np.testing.assert_equal(contents(tmp_path / "parts"), contents(whole))
    assert counts(tmp_path / "parts") == counts(whole)

    forkscan.extract(path, tmp_path / "again", shard="1/3", **options)
    sorted((tmp_path / "again").glob("shard-*.h5"))[1].unlink()
    forkscan.extract(path, tmp_path / "again", resume=True, **options)
    np.testing.assert_equal(contents(tmp_path / "again"), contents(whole))


def test_a_stream_reads_parquet_also_in_forked_workers(games):
    torch = pytest.importorskip("torch")
    from forkscan.torch import Stream

    def scores(batches):
        return np.sort(np.concatenate([batch.score.numpy().ravel() for batch in batches]))

    expected, stream = scores(Stream(games / "games.pgn", "forks")), Stream(games / "games.parquet", "forks")
    np.testing.assert_equal(scores(stream), expected)
    np.testing.assert_equal(scores(torch.utils.data.DataLoader(stream, batch_size=None, num_workers=2)), expected)


def test_a_bad_record_is_named_by_its_row(tmp_path, capsys):
    path = saved(COLUMNS | {"fen": [*FENS[:3], "8/8 w - -", None, FENS[5]]}, tmp_path / "bad.parquet")
    assert len(forkscan.open(extracted(path, tmp_path))) == 4
    assert re.findall(r"bad.parquet: row (\d):", capsys.readouterr().err) == ["3", "4"]
    with pytest.raises(forkscan.DataError, match=r"bad.parquet: row 3: "):
        extracted(path, tmp_path, strict=True)


def flip_a_late_byte(whole):
    at = len(whole) * 9 // 10
    return whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda whole: whole[:-100], "cannot be read: "), (flip_a_late_byte, "from row .*CRC")]
)
def test_a_damaged_file_leaves_no_output(damage, cause, games, tmp_path):
    table = parquet.read_table(games / "games.parquet")
    path = saved(table, tmp_path / "damaged.parquet", row_group_size=100, write_page_checksum=True)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(forkscan.DataError, match=f"damaged.parquet: .*{cause}"):
        extracted(path, tmp_path)
    assert list(tree(tmp_path)) == ["damaged.parquet"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pa.table({"name": ["a"], "age": [1]}), r"none of its columns \('name, age'\) holds FENs or games"),
        (pa.table(COLUMNS)[:0], "the table has no rows"),
        (pa.table([FENS, FENS], names=["fen", "fen"]), "two columns are named 'fen'"),
        (pa.table(COLUMNS | {"cp": [[{"cp": 1}]] * 6}), "6 labels in 6 records cannot be read"),
    ],
)
def test_an_unfit_table_is_refused(table, cause, tmp_path):
    with pytest.raises(forkscan.DataError, match=f"<table 0>: .*{cause}"):
        extracted(table, tmp_path)


def test_parquet_in_an_archive_is_not_passed_over_in_silence(games, tmp_path):
    with zipfile.ZipFile(tmp_path / "games.zip", "w") as archive:
        archive.write(games / "games.parquet", "games.parquet")
    with pytest.raises(forkscan.DataError, match="save or unpack it"):
        extracted(tmp_path / "games.zip", tmp_path)


@pytest.mark.parametrize("interrupts", [False, True])
def test_a_stream_that_fails_or_is_interrupted_leaves_no_output(interrupts, games, tmp_path):
    table = parquet.read_table(games / "games.parquet")

    def batches():
        yield from pa.concat_tables([table] * 3).to_batches()
        raise KeyboardInterrupt if interrupts else OSError("the download broke")

    with pytest.raises(KeyboardInterrupt if interrupts else forkscan.DataError, match=None if interrupts else "broke"):
        extracted(pa.RecordBatchReader.from_batches(table.schema, batches()), tmp_path)
    assert tree(tmp_path) == {}
