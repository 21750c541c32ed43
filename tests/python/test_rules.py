"""The binpack format and the standard feature sets, against fixtures that were made from their rules alone.

tests/data/rules/make_fixtures.py writes those, and shares no code with forkscan.
"""

import json
import lzma
import re
from itertools import pairwise

import h5py
import pytest

from support import ROOT, contents, run

FOLDER = ROOT / "tests/data/rules"
BINPACK, PLAIN = FOLDER / "chains.binpack", FOLDER / "chains.plain.xz"
RECORDS = lzma.decompress(PLAIN.read_bytes()).decode()
FEATURES = json.loads(lzma.decompress((FOLDER / "features.json.xz").read_bytes()))


def payloads(binpack):
    while binpack:
        assert binpack[:4] == b"BINP"
        end = 8 + int.from_bytes(binpack[4:8], "little")
        assert end <= len(binpack)
        yield binpack[8:end]
        binpack = binpack[end:]


def expected_numbers(key):
    return [int(number) for number in re.findall(rf"^{key} (.*)$", RECORDS, re.MULTILINE)]


def extracted(source, folder):
    run("extract", source, "-o", folder / "rows.h5", "--strict", "--features", "none", "--tactics", "none")
    return folder / "rows.h5"


def test_a_binpack_gives_its_records(tmp_path):
    text = run("export", extracted(BINPACK, tmp_path), "--to", "plain", "-o", "-").stdout
    assert text.split("\ne\n") == RECORDS.split("\ne\n")


def test_a_binpacks_labels_are_stored_for_the_mover(tmp_path):
    columns = contents(extracted(BINPACK, tmp_path))
    scores = [-32768 if score == 32002 else score for score in expected_numbers("score")]
    assert columns["labels/score"].tolist() == scores
    assert columns["labels/result"].tolist() == expected_numbers("result")


@pytest.mark.parametrize("source", [BINPACK, PLAIN], ids=["binpack", "plain"])
def test_an_exported_binpack_has_the_same_chains_in_one_chunk(tmp_path, source):
    run("export", extracted(source, tmp_path), "--to", "binpack", "-o", tmp_path / "out.binpack")
    assert list(payloads((tmp_path / "out.binpack").read_bytes())) == [b"".join(payloads(BINPACK.read_bytes()))]


@pytest.mark.parametrize("name", FEATURES["indices"])
def test_a_feature_set_has_the_indices_of_its_rules(tmp_path, name):
    (tmp_path / "in.fen").write_text("\n".join(FEATURES["fens"]))
    run("extract", tmp_path / "in.fen", "-o", tmp_path / "out.h5", "--strict", "--features", name)
    with h5py.File(tmp_path / "out.h5") as file:
        offsets, indices = file[f"features/{name}/offsets"][:], file[f"features/{name}/indices"][:]
    for fen, (first, end), views in zip(FEATURES["fens"], pairwise(offsets), FEATURES["indices"][name], strict=True):
        assert [sorted(view) for view in indices[first:end].T.tolist()] == views, fen


def test_every_standard_feature_set_has_a_fixture(tmp_path):
    refusal = run("extract", BINPACK, "-o", tmp_path / "out.h5", "--features", "unknown", status=2).stderr
    offered = re.search("choose from (.*)", refusal)[1].split(", ")
    assert set(offered) == {"forks", "forks_proven", *FEATURES["indices"]}
