"""Writing tables to files: to_parquet, and python -m forkscan.table."""

import os
import resource
import shutil
import signal

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import forkscan
import forkscan._parts
import forkscan._table_files
from arrow_support import dataset_of, python
from forkscan import CONCEPTS, DataError, UsageError
from support import FORK, run, tree


def command(*arguments, status=0, **options):
    done = python("-m", "forkscan.table", *arguments, **options)
    assert done.returncode == status, done.stderr
    return done.stderr


def test_parquet_is_written_in_groups(games, tmp_path, small_parts):
    (tmp_path / "out.parquet").write_text("older")
    assert games.to_parquet(str(tmp_path / "out.parquet")) == tmp_path / "out.parquet"
    assert pq.read_metadata(tmp_path / "out.parquet").num_row_groups == -(-len(games) // 2100) > 3
    assert pq.read_table(tmp_path / "out.parquet") == games.to_arrow()
    assert list(tree(tmp_path)) == ["out.parquet"]


def test_an_empty_dataset(games, tmp_path):
    run("extract", games.path, "-o", tmp_path / "empty.h5", "--min-ply", 60000)
    empty, arguments = forkscan.open(tmp_path / "empty.h5"), {"features": "forks", "balance": "fork"}
    empty.to_parquet(tmp_path / "a.parquet", **arguments, tactics=tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "a.parquet") == empty.to_arrow(**arguments) == games.to_arrow(**arguments)[:0]
    assert pq.read_table(tmp_path / "b.parquet") == games[:50].tactics_to_arrow()[:0]
    assert repr(empty[:]) == "<forkscan.Rows: 0 positions>"


@pytest.mark.parametrize("name", ["a.h5", "a.binpack", "a.PNG", "a.csv", "a.parquet.gz", "new/", "", "folder.parquet"])
def test_a_misleading_name_is_refused(games, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    os.mkdir("folder.parquet")
    with pytest.raises(UsageError, match=r"end the name in \.parquet|name a file"):
        games.to_parquet(name)
    assert list(tree(tmp_path)) == ["folder.parquet"]


def test_the_dataset_and_its_sources_are_not_replaced(tmp_path):
    dataset_of(tmp_path, {"source.fen": FORK})
    run("extract", tmp_path / "source.fen", "-o", f"{tmp_path}/shards/")
    (tmp_path / "made.h5").rename(tmp_path / "made")
    (tmp_path / "source.parquet").symlink_to("source.fen")
    (tmp_path / "shard.parquet").symlink_to(next(tmp_path.glob("shards/*.h5")))
    before = tree(tmp_path)
    for dataset, name, words in [
        ("made", "made", "the dataset itself"),
        ("shards", "shard.parquet", "the dataset itself"),
        ("made", "source.parquet", "one of the dataset's sources"),
    ]:
        for rows in (forkscan.open(tmp_path / dataset), forkscan.open(tmp_path / dataset)[:]):
            with pytest.raises(UsageError, match=words):
                rows.to_parquet(tmp_path / name)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("error", [KeyboardInterrupt, DataError])
def test_an_unfinished_write_leaves_what_was_there(games, tmp_path, monkeypatch, small_parts, error):
    read, seen = games._part, []

    def fail_late(begin, end, paths):
        if end == len(games):
            seen.extend(tree(tmp_path))
            raise error
        return read(begin, end, paths)

    monkeypatch.setattr(games, "_part", fail_late)
    (tmp_path / "a.parquet").write_text("older")
    with pytest.raises(error):
        games.to_parquet(tmp_path / "a.parquet", tactics=tmp_path / "b.parquet")
    assert sum(name.endswith(".partial") for name in seen) == 2
    assert tree(tmp_path) == {"a.parquet": b"older"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_file(games, tmp_path, ending):
    script = (
        "import os, runpy, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.fsync = lambda file: signal.raise_signal({int(ending)})\n"
        "runpy.run_module('forkscan.table', run_name='__main__')"
    )
    done = python("-c", script, games.path, tmp_path / "a.parquet")
    assert (done.returncode, done.stderr, tree(tmp_path)) == (128 + ending, "", {})


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
def test_a_failed_write_is_one_line(games, tmp_path, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    said = command(games.path, tmp_path / name, status=1, preexec_fn=limit)
    assert (said, tree(tmp_path)) == (f"forkscan: {tmp_path / name}: cannot be written: File too large\n", {})


def test_the_command_writes_what_the_name_says(games, tmp_path):
    options = ["--concept", "pin", "--concept", "big=mover:gain>=3", "--features", "forks", "--balance", "fork"]
    options += ["--max-rows", 50, "--seed", 3, "--level", "safe", "--prove"]
    concepts = {"pin": CONCEPTS["pin"], "big": "mover:gain3"}
    expected = games.to_arrow(concepts, features="forks", balance="fork", max_rows=50, seed=3)
    tactics = games[expected["row"].to_numpy()].tactics_to_arrow(level="safe", prove=True)

    said = command(games.path, "a.parquet", "--tactics", "b.csv", *options, cwd=tmp_path)
    assert said == f"wrote 50 rows to a.parquet\nwrote {len(tactics)} rows to b.csv\n"
    assert pq.read_table(tmp_path / "a.parquet") == expected
    targets = [" ".join(squares) for squares in tactics["targets"].to_pylist()]
    assert pyarrow.csv.read_csv(tmp_path / "b.csv").to_pydict() == tactics.to_pydict() | {"targets": targets}

    command(games.path, "b.csv", "--concepts", "--force", cwd=tmp_path)
    assert (
        pl.read_csv(tmp_path / "b.csv", infer_schema_length=None)
        .select("fen", "move", *CONCEPTS)
        .equals(pl.DataFrame(games.to_arrow(CONCEPTS)).select("fen", "move", *CONCEPTS))
    )


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("games.h5 a.binpack", 2, "must end in .parquet or .csv"),
        ("games.h5 there.csv", 2, "--force replaces it"),
        ("games.h5", 2, "OUTPUT"),
        ("games.h5 a.csv --concept mover:gain>=3", 2, "neither NAME=TEST"),
        ("games.h5 a.csv --concepts --concept fork=mover:pin", 2, "two tests"),
        ("games.h5 absent/a.csv", 1, "absent/a.csv: cannot be written"),
        ("ab\x1bsent.h5 a.csv", 1, "ab\\x1bsent.h5: No such file"),
        ("there.csv a.csv", 1, "`forkscan extract` makes one"),
    ],
)
def test_the_commands_errors_are_one_line(games, tmp_path, arguments, status, words):
    shutil.copy(games.path, tmp_path)
    (tmp_path / "there.csv").write_text(FORK)
    before = tree(tmp_path)
    [line] = command(*arguments.split(), status=status, cwd=tmp_path).splitlines()
    assert words in line
    assert tree(tmp_path) == before


def test_a_source_whose_name_is_no_text(tmp_path):
    dataset = dataset_of(tmp_path, {os.fsdecode(b"caf\xe9.fen"): FORK})
    path = dataset.to_parquet(tmp_path / os.fsdecode(b"caf\xe9.parquet"))
    assert pq.read_table(pa.py_buffer(path.read_bytes()))["source_path"].to_pylist() == [f"{tmp_path}/caf\\xe9.fen"]
