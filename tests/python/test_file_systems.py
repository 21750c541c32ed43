"""Folders that hold a user's files, and file systems that are unlike a local disk."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import forkscan
from support import FORK, KEEP_UNITS, SAMPLE, assert_same, mpirun, needs_mpi, run, shim, start_waiting, tree

OPTIONS = ["--features", "forks,chess768"]


def assert_is_tidy_dataset(folder, sample_file):
    assert_same(folder, sample_file)
    shards = [shard["file"] for shard in json.loads((folder / "manifest.json").read_text())["shards"]]
    assert sorted(os.listdir(folder)) == ["manifest.json", *shards]


@pytest.mark.parametrize("mine", ["unfinished/notes.txt", "unfinished/1.done", "unfinished/plan.json", "unfinished"])
@pytest.mark.parametrize("has_dataset", [True, False])
def test_a_refused_run_changes_nothing(tmp_path, mine, has_dataset):
    if has_dataset:
        run("extract", SAMPLE, "-o", tmp_path)
    for name in (mine, ".lock"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    before = tree(tmp_path)
    for options in ([], ["--force"], ["--resume", "--planes"]):
        run("extract", SAMPLE, "-o", tmp_path, *options, status=1)
        assert tree(tmp_path) == before


def test_a_run_removes_only_its_own_files(tmp_path):
    run("extract", SAMPLE, "-o", tmp_path, "--shard", "0/2")
    mine = {"unfinished/notes.txt", "shard-1.h5", ".shard-notes.partial", ".lock"}
    for name in mine:
        (tmp_path / name).write_text("mine")
    run("extract", SAMPLE, "-o", tmp_path, "--force", "--planes")
    assert set(tree(tmp_path)) == {*mine, "unfinished", "manifest.json", "shard-00000-000000.h5"}
    run("verify", tmp_path)


def test_the_state_of_a_run_that_died_while_it_tidied_up_is_removed(tmp_path, sample_file):
    command = ["extract", SAMPLE, *OPTIONS, "-o", f"{tmp_path}/out/"]
    run(*command, "--shard", "0/2")
    shutil.copytree(tmp_path / "out/unfinished", tmp_path / "state")
    run(*command, "--shard", "1/2")
    (tmp_path / "state").rename(tmp_path / "out/unfinished")
    before = tree(tmp_path)
    assert "holds a dataset" in run(*command, status=1).stderr
    assert tree(tmp_path) == before
    assert "is complete" in run(*command, "--resume").stderr
    assert_is_tidy_dataset(tmp_path / "out", sample_file)


@pytest.fixture
def like_nfs(tmp_path):
    """A folder that keeps a removed file under a hidden name for as long as it is open."""
    for name in ("disk", "mount"):
        (tmp_path / name).mkdir()
    mount = ["bindfs", "--no-allow-other", tmp_path / "disk", tmp_path / "mount"]
    if not shutil.which("bindfs") or subprocess.run(mount).returncode != 0:
        pytest.skip("bindfs is absent, or may not mount")
    yield tmp_path / "mount"
    subprocess.run(
        [*(["umount", "-l"] if os.geteuid() == 0 else ["fusermount", "-uz"]), tmp_path / "mount"], check=True
    )


def test_parts_and_replacements_on_a_mount_like_nfs(like_nfs, sample_file, start):
    command = ["extract", SAMPLE, *OPTIONS, "-o", f"{like_nfs}/out/", "--shard-rows", 20_000]
    parts = [start(*command, "--shard", f"{part}/8") for part in range(8)]
    assert [part.wait() for part in parts] == [0] * 8
    assert_is_tidy_dataset(like_nfs / "out", sample_file)
    run(*command, "--force")
    assert_is_tidy_dataset(like_nfs / "out", sample_file)


@needs_mpi
def test_ranks_on_a_mount_like_nfs(like_nfs, sample_file):
    run("extract", SAMPLE, *OPTIONS, "-o", like_nfs, launcher=mpirun(3))
    assert_is_tidy_dataset(like_nfs, sample_file)


NO_LOCKS = """
#include <fcntl.h>
#include <stdarg.h>
int flock(int file, int how) { errno = ERROR; return -1; }
int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW)
    return flock(file, 0);
  return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(file, command, va_arg(rest, void*));
}
int fcntl64(int, int, ...) __attribute__((alias("fcntl")));
"""


@pytest.fixture(scope="module", params=["ENOSYS", "ENOLCK"])
def no_locks(request, tmp_path_factory):
    return shim(tmp_path_factory.mktemp("shim"), NO_LOCKS.replace("ERROR", request.param))


@pytest.mark.parametrize("demand", [{}, {"HDF5_USE_FILE_LOCKING": "TRUE"}])
def test_a_file_is_written_and_read_without_locks(tmp_path, no_locks, sample_file, demand):
    env = no_locks | demand
    assert "has no locks" in run("extract", SAMPLE, *OPTIONS, "-o", tmp_path / "out.h5", env=env).stderr
    assert (tmp_path / "out.h5").read_bytes() == sample_file.read_bytes()
    run("verify", tmp_path / "out.h5", env=env)
    run("export", tmp_path / "out.h5", "--to", "fen", "-o", tmp_path / "out.fen", env=env)
    assert sorted(os.listdir(tmp_path)) == ["out.fen", "out.h5"]
    script = "import forkscan; print(forkscan.open('out.h5').fen(-1))"
    fen = subprocess.run([sys.executable, "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert (fen.stdout.strip(), fen.stderr) == (forkscan.open(sample_file).fen(-1), "")


def test_parts_run_at_once_without_locks(tmp_path, no_locks, inputs, start):
    run("extract", inputs, *KEEP_UNITS, "-o", tmp_path / "whole.h5")
    parts = [
        start("extract", inputs, *KEEP_UNITS, "-o", f"{tmp_path}/out/", "--shard", f"{at}/12", env=no_locks)
        for at in range(12)
    ]
    assert all("has no locks" in part.communicate()[1] and part.returncode == 0 for part in parts)
    assert_is_tidy_dataset(tmp_path / "out", tmp_path / "whole.h5")


def test_two_runs_on_one_file_do_not_mix_without_locks(tmp_path, no_locks, sample_file, start):
    first = start_waiting(start, tmp_path / "out.h5", env=no_locks)
    run("extract", SAMPLE, *OPTIONS, "-o", tmp_path / "out.h5", env=no_locks)
    assert "exists" in first.communicate("")[1]
    assert tree(tmp_path) == {"out.h5": sample_file.read_bytes()}


def test_a_replaced_run_that_still_lives_spoils_nothing_without_locks(tmp_path, no_locks, sample_file, start):
    first = start_waiting(start, f"{tmp_path}/out/", "--shard-rows", 30_000, "--threads", 1, env=no_locks)
    second = ["extract", SAMPLE, *OPTIONS, "-o", tmp_path / "out", "--force", "--shard"]
    run(*second, "0/2", env=no_locks)
    first.communicate(f"{FORK}\n" * 50_000)
    assert first.returncode == 1
    run(*second, "1/2", env=no_locks)
    assert_is_tidy_dataset(tmp_path / "out", sample_file)


@pytest.mark.parametrize("no_locks", ["ENOSYS"], indirect=True)
@pytest.mark.slow
def test_the_turn_of_a_killed_process_ends_without_locks(tmp_path, no_locks, sample_file):
    (tmp_path / ".forkscan.turn").touch()
    run("extract", SAMPLE, *OPTIONS, "-o", tmp_path, env=no_locks)
    assert_is_tidy_dataset(tmp_path, sample_file)


def test_a_file_that_is_open_for_writing_is_not_called_damaged(tmp_path, sample_file):
    path = shutil.copy(sample_file, tmp_path)
    script = "import h5py, sys; file = h5py.File(sys.argv[1], 'r+'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=-1, stdout=-1) as editor:
        editor.stdout.readline()
        with pytest.raises(forkscan.DataError, match="open for writing"):
            forkscan.open(path)
        editor.communicate(b"\n")
