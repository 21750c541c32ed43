"""Folders of shards, made by job arrays and by MPI."""

import json
import os
import shutil

import h5py
import pytest

import forkscan
from support import FORK, KEEP_UNITS, SAMPLE, assert_same, mpirun, needs_mpi, run

OPTIONS = ["--drop-checks", "--share", 0.5]


@pytest.fixture(scope="module")
def single(tmp_path_factory, inputs):
    run("extract", inputs, *KEEP_UNITS, "-o", path := tmp_path_factory.mktemp("single") / "single.h5", *OPTIONS)
    return path


def test_array_parts_complete_the_folder_in_any_order(tmp_path, inputs, single):
    for part in (2, 0, 1):
        if part != 2:
            assert "not complete" in run("info", tmp_path, status=1).stderr
        run("extract", inputs, *KEEP_UNITS, "-o", tmp_path, "--shard", f"{part}/3", "--shard-rows", 20_000, *OPTIONS)
    assert_same(tmp_path, single)
    shards = json.loads((tmp_path / "manifest.json").read_text())["shards"]
    assert max(shard["rows"] for shard in shards) == 20_000
    assert sorted(os.listdir(tmp_path)) == ["manifest.json", *(shard["file"] for shard in shards)]


def test_the_parts_that_are_left_are_named_until_the_last_says_that_it_is(tmp_path):
    def extract(*parts):
        return [run("extract", SAMPLE, "-o", tmp_path, "--shard", f"{part}/8").stderr for part in parts]

    said = extract(1, 5)
    assert "of its 8 parts, run 0,2-4,6-7, or" in run("info", tmp_path, status=1).stderr
    said += extract(7, 0, 2, 3, 6)
    with pytest.raises(forkscan.DataError, match="of its 8 parts, run 4, or"):
        forkscan.open(tmp_path)
    said += extract(4)
    assert ["the folder is complete" in text for text in said] == [False] * 7 + [True]


def test_many_array_parts_may_run_at_once(tmp_path, inputs, single, start):
    parts = [
        start("extract", inputs, *KEEP_UNITS, "-o", tmp_path, "--shard", f"{part}/23", *OPTIONS) for part in range(23)
    ]
    assert [part.wait() for part in parts] == [0] * 23
    assert_same(tmp_path, single)


@needs_mpi
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ranks_give_the_rows_of_one_process(tmp_path, inputs, single, ranks):
    done = run("extract", inputs, *KEEP_UNITS, "-o", tmp_path, *OPTIONS, launcher=mpirun(ranks))
    assert_same(tmp_path, single)
    assert done.stderr.count(f"{len(forkscan.open(single)):,} positions in {ranks} shard") == 1


@needs_mpi
def test_what_ranks_cannot_promise_is_refused(tmp_path):
    assert (
        "must see every position"
        in run("extract", SAMPLE, "-o", tmp_path, "--drop-duplicates", launcher=mpirun(2), status=2).stderr
    )
    assert "write a folder" in run("extract", SAMPLE, "-o", tmp_path / "out.h5", launcher=mpirun(2), status=2).stderr


@needs_mpi
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is only one core")
def test_a_bound_rank_gets_a_warning(tmp_path):
    assert (
        "bound this rank to one core" in run("extract", SAMPLE, "-o", tmp_path, launcher=mpirun(1, "hwthread")).stderr
    )


@needs_mpi
def test_bench_lists_each_rank(tmp_path):
    (tmp_path / "in.fen").write_text(FORK)
    cluster = json.loads(run("bench", tmp_path / "in.fen", "--json", "--threads", 1, launcher=mpirun(2)).stdout)[
        "cluster"
    ]
    assert [rank["rank"] for rank in cluster["ranks"]] == [0, 1]
    assert cluster["positions_per_second"] == sum(rank["positions_per_second"] for rank in cluster["ranks"])


@pytest.fixture
def folder(tmp_path):
    run("extract", SAMPLE, "-o", f"{tmp_path}/made/", "--shard-rows", 20_000, "--features", "forks,chess768")
    return (tmp_path / "made").rename(tmp_path / "moved")


def test_a_moved_folder_serves_as_a_file(tmp_path, folder, sample_file):
    assert "4 shards" in run("verify", folder).stdout
    assert (
        run("export", folder, "--to", "fen", "-o", "-").stdout
        == run("export", sample_file, "--to", "fen", "-o", "-").stdout
    )
    run("extract", folder, "-o", tmp_path / "again.h5", "--features", "forks,chess768")
    assert_same(tmp_path / "again.h5", sample_file)


def alter(shard):
    with h5py.File(shard, "r+") as file:
        file["labels/result"][0] = 0 if file["labels/result"][0] else 1
    return shard


DAMAGE = {
    "missing": lambda shard: shard.unlink() or shard,
    "cut": lambda shard: os.truncate(shard, 10_000) or shard,
    "altered": alter,
    "flipped": lambda shard: shard.write_bytes(shard.read_bytes()[:-1] + b"?") and shard,
    "swapped": lambda shard: shutil.copy(shard.with_name("shard-00000-000001.h5"), shard),
    "extra": lambda shard: shutil.copy(shard, shard.with_name("shard-00007-000000.h5")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_an_error_that_names_it(tmp_path, folder, damage):
    culprit = str(DAMAGE[damage](folder / "shard-00000-000002.h5"))
    for command in (
        ["info"],
        ["verify"],
        ["export", "--to", "fen", "-o", tmp_path / "out"],
        ["extract", "-o", tmp_path / "out"],
    ):
        assert culprit in run(*command, folder, status=1).stderr
    with pytest.raises(forkscan.DataError, match=culprit):
        forkscan.open(folder)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("generation", ["0.5", "-1", "1e30"])
def test_a_manifests_numbers_must_be_counts(folder, generation):
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"generation": 0', f'"generation": {generation}'))
    assert "manifest.json: is damaged" in run("info", folder, status=1).stderr


def test_a_folder_survives_a_failed_replacement(tmp_path, folder, sample_file):
    (folder / "notes.txt").write_text("mine")
    (tmp_path / "bad.fen").write_text(f"{FORK}\nnonsense")
    assert "--force" in run("extract", SAMPLE, "-o", folder, status=1).stderr
    run("extract", SAMPLE, tmp_path / "bad.fen", "-o", folder, "--shard-rows", 20_000, "--force", "--strict", status=1)
    assert_same(folder, sample_file)
    run("extract", tmp_path / "bad.fen", "-o", folder, "--force")
    assert forkscan.open(folder).fen(0) == FORK
    assert sorted(os.listdir(folder)) == ["manifest.json", "notes.txt", "shard-00000-000000-r1.h5"]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        (["--features", "chess768"], "features"),
        (["--tactics", "safe"], "tactics"),
        (["--prove"], "prove"),
        (["--planes"], "planes"),
        (["--mate-threats"], "mate_threats"),
        (["--compression", "none"], "compression"),
        (["--metadata"], "metadata"),
        (["--shard-rows", 7], "shard_rows"),
    ],
)
def test_resume_rejects_each_changed_content_option(tmp_path, options, key):
    (tmp_path / "in.fen").write_text(FORK)
    command = ["extract", tmp_path / "in.fen", "-o", f"{tmp_path}/out/"]
    run(*command)
    assert f"other inputs or options: /{key}" in run(*command, *options, "--resume", status=1).stderr
