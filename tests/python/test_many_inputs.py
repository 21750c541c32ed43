"""A part opens, and a shard lists, only its own inputs."""

import json
import os
import shutil
import subprocess
import tarfile
import zipfile

import h5py
import numpy as np
import pytest

import forkscan
from support import FORK, PROGRAM, ROOT, SAMPLE, counts, mpirun, needs_mpi, run, shim, tree

LOG_OPENS = """
#include <stdarg.h>
#include <stdio.h>
int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  fprintf(stderr, "opened %s\\n", path);
  return ((int (*)(const char*, int, ...))dlsym(RTLD_NEXT, "open"))(path, flags, va_arg(rest, int));
}
"""


@pytest.fixture(scope="module")
def games():
    text = subprocess.run(["zstd", "-dc", SAMPLE], capture_output=True, text=True, check=True).stdout
    return ["[Event " + game for game in text.split("[Event ")[1:]]


@pytest.fixture
def mixed(tmp_path, games):
    """Mostly one game to a file, and between those all that shifts the files' numbers."""
    (folder := tmp_path / "in").mkdir()
    for number in range(200):
        (folder / f"{number:03}.pgn").write_text(games[number])
    (folder / "050 notes.md").write_text("Some games.")
    (folder / "060 empty.pgn").touch()
    (folder / os.fsdecode(b"070 caf\xe9.fen")).write_text(FORK[:-4])
    with zipfile.ZipFile(folder / "100.zip", "w") as archive:
        for number in range(200, 260):
            archive.writestr(f"{number}.pgn", games[number])
        archive.writestr("readme", "More games.")
    run("extract", *sorted(folder.glob("00*.pgn")), "-o", folder / "150.h5")
    return folder


def in_parts(inputs, output, parts, *options):
    for part in reversed(range(parts)):
        run("extract", inputs, "-o", f"{output}/", "--shard", f"{part}/{parts}", *options)


def paths_by_h5py(path):
    with h5py.File(path) as file:
        return list(file["source/paths"][:][file["source/file"][:]])


def assert_same_dataset(folder, single):
    np.testing.assert_equal(forkscan.open(folder)[:].columns, forkscan.open(single)[:].columns)
    assert forkscan.open(folder).sources == forkscan.open(single).sources
    assert counts(folder) == counts(single)
    assert [path for shard in sorted(folder.glob("*.h5")) for path in paths_by_h5py(shard)] == paths_by_h5py(single)


@pytest.mark.parametrize("options", [[], ["--share", 0.5], ["--max-ply", 0, "--min-ply", 0, "--need-score"]])
@pytest.mark.parametrize("parts", [1, 9])
def test_parts_give_the_rows_and_numbers_of_one_process(tmp_path, mixed, options, parts):
    if "--max-ply" in options:
        next(mixed.glob("070*")).unlink()
    run("extract", mixed, "-o", tmp_path / "single.h5", *options)
    in_parts(mixed, tmp_path / "out", parts, "--shard-rows", 3000, *options)
    assert_same_dataset(tmp_path / "out", tmp_path / "single.h5")
    assert (
        "is complete"
        in run("extract", mixed, "-o", tmp_path / "out", "--shard-rows", 3000, *options, "--resume").stderr
    )
    run("extract", tmp_path / "out", "-o", tmp_path / "again.h5")
    assert paths_by_h5py(tmp_path / "again.h5") == paths_by_h5py(tmp_path / "single.h5")


@needs_mpi
def test_ranks_and_then_one_process_finish_what_a_part_began(tmp_path, mixed):
    run("extract", mixed, "-o", tmp_path / "single.h5")
    for name, launcher in (("ranks", mpirun(2)), ("one", ())):
        run("extract", mixed, "-o", f"{tmp_path}/{name}/", "--shard", "2/5")
        (mixed / f"{name}.log").write_text("Not chess.")
        run("extract", mixed, "-o", tmp_path / name, "--resume", launcher=launcher)
        (mixed / f"{name}.log").unlink()
        assert forkscan.open(tmp_path / name).sources == forkscan.open(tmp_path / "single.h5").sources
        np.testing.assert_equal(
            forkscan.open(tmp_path / name)[:].columns, forkscan.open(tmp_path / "single.h5")[:].columns
        )


@pytest.mark.parametrize(("options", "first_opens_all"), [([], False), (["--share", 0.5], True)])
def test_a_part_opens_its_own_inputs(tmp_path, mixed, options, first_opens_all):
    env = shim(tmp_path, LOG_OPENS)

    def opened_by(part):
        log = run(
            "extract", mixed, "-o", f"{tmp_path}/out/", "--shard", part, *options, env=env, errors="replace"
        ).stderr
        return {line for line in log.splitlines() if line.startswith(f"opened {mixed}/")}

    assert (len(opened_by("1/100")) > 20) == first_opens_all
    later = opened_by("2/100")
    assert 0 < len(later) < 12 and all(line.endswith(".pgn") for line in later)


def test_a_shards_size_does_not_follow_the_other_inputs(tmp_path, games):
    sizes = []
    for inputs in (100, 5000):
        (folder := tmp_path / f"{inputs:04}").mkdir()
        for number in range(inputs):
            (folder / f"{number:04}.pgn").write_text(games[0])
        run("extract", folder, "-o", f"{folder}-out/", "--shard", f"1/{inputs // 10}")
        sizes.append(next(tmp_path.glob(f"{inputs:04}-out/*.h5")).stat().st_size)
    assert sizes[1] < 1.02 * sizes[0]


def test_a_shard_by_itself_knows_its_sources(tmp_path, mixed):
    in_parts(mixed, tmp_path / "out", 9)
    shard = shutil.copy(tmp_path / "out/shard-00008-000000.h5", tmp_path / "shard.h5")
    assert forkscan.open(shard).source(-1) == forkscan.open(tmp_path / "out").source(-1)
    assert f"sources   {os.fsdecode(paths_by_h5py(shard)[0])}" in run("info", shard).stdout
    run("extract", shard, "-o", tmp_path / "again.h5", "--min-ply", 0)
    assert paths_by_h5py(tmp_path / "again.h5") == paths_by_h5py(shard)


def test_a_file_that_belies_its_name_is_left_out_as_by_one_process(tmp_path, mixed):
    (mixed / "120 junk.pgn").write_text("<html>Not found</html>")
    assert "junk.pgn: is in no known format" in run("extract", mixed, "-o", tmp_path / "single.h5", status=1).stderr
    run("extract", mixed, "-o", tmp_path / "single.h5", "--lenient")
    in_parts(mixed, tmp_path / "out", 4, "--lenient")
    shards = sorted(tmp_path.glob("out/*.h5"))
    assert [path for shard in shards for path in paths_by_h5py(shard)] == paths_by_h5py(tmp_path / "single.h5")
    assert (
        json.loads(run("info", tmp_path / "out", "--json").stdout)["skipped"]
        == counts(tmp_path / "single.h5")["skipped"]
    )


def test_an_archive_that_belies_its_name_is_refused(tmp_path, mixed):
    (mixed / "100.zip").rename(mixed / "999.pgn")
    failed = run("extract", mixed, "-o", f"{tmp_path}/out/", "--shard", "3/4", status=1)
    assert "999.pgn: is an archive" in failed.stderr
    run("extract", mixed, "-o", tmp_path / "out", "--force")


def test_a_folder_of_junk_is_refused_before_any_work(tmp_path, mixed):
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/a.txt").write_text("Not found")
    failed = run("extract", mixed, tmp_path / "junk", "-o", f"{tmp_path}/out/", "--shard", "0/3", status=1)
    assert "junk: holds no file of a known format" in failed.stderr


@pytest.mark.parametrize("names", [("x", "x/y.fen"), ("x", "x")])
def test_parts_tell_apart_members_with_like_names(tmp_path, names):
    fens = [FORK, FORK.replace(" w ", " b ")]
    with tarfile.open(tmp_path / "in.tar", "w") as archive:
        for name, fen in zip(names, fens, strict=True):
            (tmp_path / "member").write_text(fen)
            archive.add(tmp_path / "member", name)
    in_parts(tmp_path / "in.tar", tmp_path / "out", 2)
    assert run("export", tmp_path / "out", "--to", "fen", "-o", "-").stdout.splitlines() == fens


MAKE_OUTPUT_LATE = """
#include <stdlib.h>
void* opendir(const char* path) {
  static int calls;
  if (calls++ == 0 && (unsetenv("LD_PRELOAD") || system(getenv("OTHER_PART")))) abort();
  return ((void* (*)(const char*))dlsym(RTLD_NEXT, "opendir"))(path);
}
"""


def test_an_output_that_appears_among_the_inputs_is_not_one_of_them(tmp_path, mixed):
    env = shim(tmp_path, MAKE_OUTPUT_LATE) | {"OTHER_PART": f"'{PROGRAM}' extract . -o out/ --shard 0/2"}
    run("extract", ".", "-o", "out/", "--shard", "1/2", env=env, cwd=mixed)
    run("verify", mixed / "out")


def test_a_kept_folder_of_sealed_shards_with_partial_lists_still_opens():
    """Its inputs were in/10.fen to in/49.fen, each with one position whose move number is the file's."""
    kept = ROOT / "tests/data/version2"
    assert json.loads((kept / "manifest.json").read_text())["format_version"] == 2
    dataset = forkscan.open(kept)
    assert [(dataset.source(row)[0], dataset.fen(row).split()[-1]) for row in range(len(dataset))] == [
        (f"in/{number}.fen", str(number)) for number in range(10, 50)
    ]
    run("verify", kept)
    assert "no seal" not in run("verify", kept / "shard-00001-000000.h5").stdout


def test_an_unfinished_run_of_release_1_0_is_rejected_and_left_unchanged(tmp_path):
    """The plan.json of that release has "parts" in place of "part_count", and no "survey"."""
    output = tmp_path / "out"
    run("extract", SAMPLE, "-o", f"{output}/", "--shard", "1/3")
    plan_path = output / "unfinished/plan.json"
    plan = json.loads(plan_path.read_text())
    plan_path.write_text(json.dumps({"parts": 3, "generation": 0, "recipe": plan["recipe"]}))
    files_before = tree(output)
    message = run("extract", SAMPLE, "-o", output, "--resume", status=1).stderr
    assert f"{plan_path}: is damaged, or was not written by this version of forkscan" in message
    assert tree(output) == files_before
