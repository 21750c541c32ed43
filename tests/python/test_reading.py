"""The package reads a dataset with the program's reader."""

import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest

import forkscan
import forkscan._hdf5
from support import SAMPLE, run


def replace(file, path, values):
    del file[path]
    file[path] = values


def lose_a_chunk(file):
    scores = file["labels/score"][:]
    del file["labels/score"]
    file.create_dataset("labels/score", scores.shape, scores.dtype, chunks=(8192,))[8192:] = scores[8192:]


EDITS = {
    "does not rise from 0": lambda file: file["tactics/offsets"].__setitem__(5, 10**6),
    "row 3 is damaged: its file is not in": lambda file: file["source/file"].__setitem__(3, 1),
    "row 4 is damaged: bad result": lambda file: file["labels/result"].__setitem__(4, 2),
    "/source/formats has the wrong length": lambda file: replace(file, "source/formats", ["pgn", "pgn"]),
    "/labels/move has the wrong type": lambda file: replace(file, "labels/move", file["labels/move"][:].astype(">u2")),
    "/positions/turn has 9 entries": lambda file: replace(file, "positions/turn", np.zeros(9, np.uint8)),
    "/labels/score is damaged from entry 0 on": lose_a_chunk,
    "attribute positions is not one value": lambda file: file.attrs.create("positions", [1, 2]),
    "attribute notes is not a JSON object": lambda file: file.attrs.create("notes", "mine"),
    "unknown level of tactics": lambda file: file.attrs.create("tactics", "some"),
    "is damaged or cut": lambda file: file.attrs.create("options", 5),
}


@pytest.mark.parametrize("cause", EDITS)
def test_both_refuse_a_file_in_the_same_words(tmp_path, sample_file, cause):
    with h5py.File(path := shutil.copy(sample_file, tmp_path), "r+") as file:
        EDITS[cause](file)
    assert cause in run("verify", path, status=1).stderr
    with pytest.raises(forkscan.DataError, match=f"^{path}: .*{cause}"):
        forkscan.open(path)[:]


@pytest.fixture
def shards(tmp_path):
    return forkscan.extract(SAMPLE, tmp_path / "shards", shard_rows=200, max_ply=10, quiet=True)


def open_files(folder):
    return sum(path.resolve().parent == folder for path in Path("/proc/self/fd").iterdir())


def test_few_files_stay_open_and_none_after_close(shards):
    with forkscan.open(shards) as dataset:
        assert open_files(shards) == 0
        dataset[:]
        assert open_files(shards) == 16
    assert open_files(shards) == 0
    dataset.fen(0)
    del dataset
    assert open_files(shards) == 0


def test_threads_share_a_dataset(shards):
    dataset = forkscan.open(shards)
    whole, starts = dataset[:].pieces, np.random.default_rng(0).integers(len(dataset), size=150)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda start: dataset[start : start + 30].pieces, starts))
    np.testing.assert_equal(parts, [whole[start : start + 30] for start in starts])


def test_rows_of_one_chunk_are_read_from_the_file_once(sample_file, monkeypatch):
    dataset, asked, packed = forkscan.open(sample_file), [], forkscan._hdf5.File.packed
    dataset[0]
    monkeypatch.setattr(forkscan._hdf5.File, "packed", lambda *given: asked.append(given[1]) or packed(*given))
    assert dataset.fen(9000) != dataset.fen(9001)
    assert asked.count("positions/pieces") == 1


def test_ctrl_c_in_a_read_is_not_taken_for_damage(sample_file, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(forkscan._hdf5.File, "packed", interrupt)
    with pytest.raises(KeyboardInterrupt):
        forkscan.open(sample_file)


def test_a_change_after_opening_is_noticed(tmp_path, shards, sample_file):
    dataset = forkscan.open(shards)
    os.replace(shutil.copy(shards / "shard-00000-000001.h5", tmp_path), shards / "shard-00000-000002.h5")
    with pytest.raises(forkscan.DataError, match=r"000002\.h5: this shard is altered"):
        dataset[400]

    dataset = forkscan.open(path := shutil.copy(sample_file, tmp_path))
    copied = pickle.loads(pickle.dumps(dataset))
    shutil.copy(shards / "shard-00000-000001.h5", path)
    for stale in (dataset, copied):
        with pytest.raises(forkscan.DataError, match="has changed since"):
            stale[0]
