import pickle
import shutil
import sys
import threading

import chess
import chess.variant
import h5py
import numpy as np
import pytest

import forkscan
from forkscan import Flag
from support import FORK, ROOT, SAMPLE, contents


def test_evaluate_takes_fens_boards_and_bitboards():
    fens = [FORK, "7k/2r1r3/8/3pP3/8/8/8/K7 w - d6 0 1", "3k4/8/8/8/8/8/8/R3K2n w Q - 0 1", FORK.replace(" w", " b")]
    rows = forkscan.evaluate(fens, planes=True)
    assert [rows.fen(at) for at in range(4)] == fens
    assert rows.tactics[["row", "origin", "square", "gain"]][0].tolist() == (0, chess.D5, chess.C7, 5)
    assert rows.tactics["flags"][0] == Flag.FORK | Flag.CHECK | Flag.DOUBLE_ATTACK | Flag.SAFE | Flag.WINNING
    assert rows.features["forks"][0][:, 0].tolist() == [
        64 + chess.C7,
        7 * 64 + chess.C7,
        768 + chess.A8,
        768 + chess.E8,
    ]

    rights = {name: rows.columns[f"positions/{name}"] for name in ("turn", "castling", "en_passant")}
    np.testing.assert_equal(forkscan.evaluate(map(chess.Board, fens), planes=True).columns, rows.columns)
    np.testing.assert_equal(forkscan.evaluate(rows.pieces.view(np.int64), planes=True, **rights).columns, rows.columns)
    assert not rows.planes["attacks"].flags.owndata  # The extension's memory, not a copy of it.
    assert (len(forkscan.evaluate(FORK)), len(forkscan.evaluate(chess.Board())), len(forkscan.evaluate([]))) == (
        1,
        1,
        0,
    )


def test_evaluate_gives_what_extract_stores(sample_file):
    stored = forkscan.open(sample_file)[:10_000]
    computed = forkscan.evaluate([stored.fen(at) for at in range(len(stored))], features="forks+chess768")
    for path, values in stored.columns.items():
        if not path.startswith(("labels", "source")):
            np.testing.assert_equal(computed.columns[path], values)


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ([FORK, "8/8/8/8/8/8/8/8 w - -"], "position 1: not one king a side"),
        ([FORK, FORK, None], "position 2: is a NoneType"),
        ([chess.variant.AtomicBoard()], "position 0: is of another variant"),
        (np.ones((1, 2, 6), np.uint64), "position 0: two pieces share a square"),
        (np.ones((1, 2, 6)), "must hold integers"),
        (np.ones((1, 12), np.uint64), "has the shape"),
    ],
)
def test_a_bad_position_is_named(positions, message):
    with pytest.raises(ValueError, match=message):
        forkscan.evaluate(positions)


def test_evaluate_releases_the_gil(sample_file):
    rows = forkscan.open(sample_file)[:20_000]
    schema, boards = forkscan._core.Schema([], "none", False, True), forkscan._rows.boards_in(rows.columns)
    done = []
    worker = threading.Thread(target=lambda: done.append(schema.evaluate_boards(boards)))
    # With this interval Python never takes the GIL from the worker, so this thread runs only if it is given up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_meanwhile = not done
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile and done


def test_a_dataset_slices_as_an_array_does(tmp_path, sample_file):
    folder = forkscan.extract(
        SAMPLE, tmp_path / "shards", features=["forks", "chess768"], shard_rows=9000, compression="none"
    )
    whole = contents(sample_file)
    lengths = whole["features/forks/offsets"].astype(int)
    indices = np.split(whole["features/forks/indices"], lengths.cumsum()[:-1])
    for dataset in (forkscan.open(sample_file), pickle.loads(pickle.dumps(forkscan.open(folder)))):
        assert len(dataset) == len(lengths)
        for key in (
            slice(8000, 19_000),
            slice(-5, None),
            slice(None, None, -997),
            slice(7, 3),
            [30_000, 1, 1, -1],
            lengths == 40,
        ):
            rows = dataset[key]
            np.testing.assert_equal(rows.pieces, whole["positions/pieces"][key])
            np.testing.assert_equal(list(rows.features["forks"]), [indices[at] for at in np.arange(len(lengths))[key]])
        assert dataset.fen(-1) == dataset[len(dataset) - 1].fen()
        assert dataset.source(-1) == (str(SAMPLE), whole["source/offset"][-1])
        for outside in (len(dataset), [0, -len(dataset) - 1]):
            with pytest.raises(IndexError):
                dataset[outside]


def test_planes_stack_as_boards():
    rows = forkscan.evaluate([FORK])
    assert rows.plane_stack().shape == (1, 48, 8, 8)
    assert np.argwhere(rows.plane_stack(["pieces", "fork_squares"])[0, [1, 13]]).tolist() == [[0, 4, 3], [1, 6, 2]]


@pytest.mark.parametrize(
    ("name", "value", "message"), [("complete", 0, "not complete"), ("format_version", 2, "format version 2")]
)
def test_open_refuses_an_incomplete_or_newer_file(tmp_path, sample_file, name, value, message):
    with h5py.File(path := shutil.copy(sample_file, tmp_path), "r+") as file:
        file.attrs[name] = value
    with pytest.raises(forkscan.DataError, match=message):
        forkscan.open(path)
    with pytest.raises(forkscan.DataError, match=message):
        forkscan.extract(path, tmp_path / "out.h5")


def test_a_damaged_chunk_is_an_error(tmp_path, sample_file):
    with h5py.File(sample_file) as file:
        chunk = file["positions/pieces"].id.get_chunk_info(1)
    with open(path := shutil.copy(sample_file, tmp_path), "r+b") as file:
        file.seek(chunk.byte_offset + 100)
        file.write(bytes(50))
    with pytest.raises(forkscan.DataError, match="/positions/pieces"):
        forkscan.open(path)[:]
    with pytest.raises(forkscan.DataError, match="/positions/pieces"):
        forkscan.extract(path, tmp_path / "out.h5")


@pytest.mark.parametrize("name", ["version1.h5", "version1"])
def test_format_version_1_still_opens(name):
    rows = forkscan.open(ROOT / "tests/data" / name)[:]
    assert (len(rows), len(rows.features["forks"])) == (117, 117)


def test_extract_passes_its_options_on(tmp_path):
    path = forkscan.extract(
        [SAMPLE], tmp_path / "out.h5", max_ply=0, planes=False, keep_tactic=[], features="none", quiet=True
    )
    assert (len(forkscan.open(path)), forkscan.open(path).features) == (500, [])
    with pytest.raises(forkscan.UsageError, match="--no-such"):
        forkscan.extract(SAMPLE, tmp_path / "other.h5", no_such=1)


def test_extract_works_in_a_python_that_was_built_for_an_old_linux(tmp_path, monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)  # conda-forge's builds lack it.
    assert len(forkscan.open(forkscan.extract(SAMPLE, tmp_path / "some.h5", limit=5))) == 5


def test_a_notebook_gets_the_picture_of_a_fen_or_a_row():
    explanation = forkscan.explain(FORK)
    assert "Nc7+" in str(explanation) and explanation.data["tactics"][0]["uci"] == "d5c7"
    assert explanation._repr_svg_().startswith("<svg")
    assert forkscan.evaluate(FORK)._repr_svg_() == forkscan.explain(forkscan.evaluate(FORK)).svg == explanation.svg
