"""Damage anywhere in a file ends in a quick error, or in the right data. Sound copies still open."""

import faulthandler
import json
import multiprocessing
import os
import random
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor

import h5py
import numpy as np
import pytest

import forkscan
from forkscan.torch import Loader
from support import KEEP_UNITS, PROGRAM, ROOT, SAMPLE, assert_same, run

DAMAGES = int(os.environ.get("FORKSCAN_DAMAGES", 500))
SECONDS_ALLOWED = 60


@pytest.fixture(scope="module", params=["gzip", "none"])
def sound(request, tmp_path_factory):
    """Its columns have several chunks."""
    path = tmp_path_factory.mktemp("sound") / "sound.h5"
    run("extract", SAMPLE, "-o", path, "--max-ply", 17, "--compression", request.param)
    return path


@pytest.fixture
def copy(tmp_path, sound):
    return shutil.copy(sound, tmp_path / "copy.h5")


def places_outside_chunks(path):
    is_outside = np.ones(path.stat().st_size, bool)

    def mark(_, node):
        for number in range(node.id.get_num_chunks() if isinstance(node, h5py.Dataset) and node.chunks else 0):
            chunk = node.id.get_chunk_info(number)
            is_outside[chunk.byte_offset : chunk.byte_offset + chunk.size] = False

    with h5py.File(path) as file:
        file.visititems(mark)
    return np.flatnonzero(is_outside)


def damaged(data, places, seed):
    """Two in three begin outside the chunks, which are most of the file and the least of its risks."""
    dice = random.Random(seed)
    at = int(dice.choice(places)) if seed % 3 else dice.randrange(len(data))
    kind = dice.choice(["flip", "flip", "flip", "zeros", "zeros", "ones", "noise", "moved", "cut"])
    if kind == "cut":
        return data[:at]
    size = 1 if kind == "flip" else min(dice.choice([2, 8, 64, 512, 4096]), len(data) - at)
    elsewhere = dice.randrange(len(data) - size + 1)
    patch = {
        "flip": bytes([data[at] ^ 1 << dice.randrange(8)]),
        "zeros": bytes(size),
        "ones": b"\xff" * size,
        "noise": dice.randbytes(size),
        "moved": data[elsewhere : elsewhere + size],
    }[kind]
    return data[:at] + patch + data[at + size :]


def output_of(command, path, *options):
    done = subprocess.run([PROGRAM, command, path, *options], capture_output=True, timeout=SECONDS_ALLOWED)
    assert done.returncode in (0, 1), done
    if done.returncode == 1:
        raise forkscan.DataError(done.stderr.decode())
    return done.stdout


def opened(path):
    dataset = forkscan.open(path)
    return dataset.sources, dataset.features, {name: values.tobytes() for name, values in dataset[:].columns.items()}


READERS = {
    "verify": lambda path: output_of("verify", path, "--all").splitlines()[0],
    "export": lambda path: output_of("export", path, "--to", "binpack", "--drop-unfit", *KEEP_UNITS, "-o", "-"),
    "info": lambda path: {**json.loads(output_of("info", path, "--quick", "--json")), "bytes": None},
    "open": opened,
    "loader": lambda path: [[tensor.numpy().tobytes() for tensor in batch] for batch in Loader(path, shuffle=False)],
}


def read_damaged_copies(sound, path, seeds):
    """Returns how many `verify` has refused. A hang or a crash ends the process, which is not the test's own."""
    data, places = sound.read_bytes(), places_outside_chunks(sound)
    path.write_bytes(data)
    right = {name: read(path) for name, read in READERS.items()}
    refused = 0
    for seed in seeds:
        faulthandler.dump_traceback_later(SECONDS_ALLOWED, exit=True)
        path.unlink()
        path.write_bytes(damaged(data, places, seed))
        refusers = set()
        for name, read in READERS.items():
            try:
                is_right = read(path) == right[name]
                assert is_right, f"{name} misreads damage {seed}"
            except forkscan.DataError as error:
                assert path.name in str(error), f"{name}, damage {seed}"
                refusers.add(name)
        assert not refusers or "verify" in refusers, f"verify passes damage {seed}, which {refusers} refuse"
        refused += bool(refusers)
    faulthandler.cancel_dump_traceback_later()
    return refused


@pytest.mark.slow
def test_seeded_damage_is_refused_or_harmless(tmp_path, sound):
    halves = range(0, DAMAGES, 2), range(1, DAMAGES, 2)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        refused = sum(pool.map(read_damaged_copies, [sound] * 2, [tmp_path / "a.h5", tmp_path / "b.h5"], halves))
    print(f"{refused} of {DAMAGES} were refused, and the others gave the right data")
    assert refused > DAMAGES / 2


def overwrite(path, at, patch):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(patch)


def assert_refused(path, cause):
    for name in ("verify", "export", "open"):
        with pytest.raises(forkscan.DataError, match=cause):
            READERS[name](path)


def test_a_zeroed_heap_of_strings_is_refused(copy):
    overwrite(copy, copy.read_bytes().rindex(b"GCOL") + 16, bytes(512))
    assert_refused(copy, "attributes and lists of inputs")


def test_a_changed_score_unit_is_refused(copy):
    overwrite(copy, copy.read_bytes().rindex(b"centipawns"), b"b")
    assert_refused(copy, "attributes and lists of inputs")


@pytest.mark.parametrize(("column", "byte", "size"), [("labels/score", 0, None), ("positions/castling", 255, 2)])
def test_what_fletchers_sum_cannot_see_is_refused(copy, column, byte, size):
    """It takes a chunk of zeros for sound, and the word FFFF for 0000."""
    with h5py.File(copy) as file:
        chunk = file[column].id.get_chunk_info(0)
    overwrite(copy, chunk.byte_offset + (2 if size else 0), bytes([byte]) * (size or chunk.size))
    assert_refused(copy, f"/{column}")


def test_plain_h5py_notices_a_damaged_chunk_and_so_does_an_edited_copy(copy):
    with h5py.File(copy, "r+") as file:
        chunk = file["labels/score"].id.get_chunk_info(0)
    overwrite(copy, chunk.byte_offset + 40, bytes(64))
    with h5py.File(copy) as file, pytest.raises(OSError, match=r"inflate|Fletcher|filter"):
        file["labels/score"][:]
    assert_refused(copy, "/labels/score")


def test_h5py_gives_the_types_and_values_of_the_first_release(tmp_path):
    run("extract", ROOT / "tests/data/games.pgn", "-o", tmp_path / "new.h5", "--compression", "none")
    with h5py.File(ROOT / "tests/data/version1.h5") as old, h5py.File(tmp_path / "new.h5") as new:
        assert {name: type(new.attrs[name]) for name in old.attrs} == {
            name: type(old.attrs[name]) for name in old.attrs
        }
        for path in (f"{group}/{name}" for group in ("source", "labels", "positions") for name in old[group]):
            assert (new[path].dtype, new[path].shape, new[path].compression) == (old[path].dtype, old[path].shape, None)
            assert bool(new[path].chunks) == bool(old[path].chunks)
            assert isinstance(new[path].attrs["description"], str)
            assert path == "source/paths" or np.array_equal(new[path], old[path])


def test_an_edited_copy_opens_with_its_edits(copy, sound):
    assert "no seal" not in run("verify", copy).stdout
    with h5py.File(copy, "r+") as file:
        file.attrs["note"] = "mine"
        file["source/paths"][0] = "elsewhere.pgn"
        file["source/score_scales"][0] = 2
        file["labels/score"][3] = 123
        file["weights"] = np.ones(100)
    assert "no seal" in run("verify", copy).stdout
    assert READERS["info"](copy)["sources"][0]["score_scale"] == 2
    dataset = forkscan.open(copy)
    assert (dataset.sources, dataset[3].score[0], len(dataset)) == (["elsewhere.pgn"], 123, len(forkscan.open(sound)))


@pytest.mark.skipif(not shutil.which("h5repack"), reason="h5repack is absent")
@pytest.mark.parametrize("options", ["", "--latest", "-f GZIP=6", "-f NONE", "-f SHUF -f GZIP=1 -f FLET", "-l CONTI"])
def test_a_repacked_copy_opens(tmp_path, sound, options):
    subprocess.run(["h5repack", *options.split(), sound, tmp_path / "repacked.h5"], check=True)
    assert opened(tmp_path / "repacked.h5") == opened(sound)
    run("extract", tmp_path / "repacked.h5", "-o", tmp_path / "one.h5")
    run("extract", sound, "-o", tmp_path / "other.h5")
    assert_same(tmp_path / "one.h5", tmp_path / "other.h5")


@pytest.mark.parametrize(("right", "wrong"), [("centipawns", "bentipawns"), ('"sources"', '"sourcer"')])
def test_a_manifests_sources_have_a_checksum(tmp_path, right, wrong):
    run("extract", SAMPLE, "-o", tmp_path, "--max-ply", 1)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(right, wrong))
    assert_refused(tmp_path, "manifest.json: is damaged")
