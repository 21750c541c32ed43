"""Real signals and real failed writes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from support import (
    FORK,
    KEEP_UNITS,
    PROGRAM,
    ROOT,
    SAMPLE,
    assert_same,
    mpirun,
    needs_mpi,
    run,
    shim,
    start_waiting,
    wait_for,
)


def shards(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("shard-*.h5")}


@pytest.mark.parametrize("options", [[], ["--drop-duplicates"], ["--limit", 100_000]])
@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_resumes_to_the_same_rows(tmp_path, inputs, start, death, options):
    run("extract", inputs, *KEEP_UNITS, "-o", tmp_path / "whole.h5", *options)
    command = [
        "extract",
        inputs,
        *KEEP_UNITS,
        "-o",
        f"{tmp_path}/out/",
        "--shard-rows",
        1500,
        "--threads",
        1,
        "--resume",
        *options,
    ]
    folder, kept = tmp_path / "out", {}
    for wanted in (2, 9, 20):
        process = start(*command)
        wait_for(lambda wanted=wanted: len(shards(folder)) >= wanted)
        process.send_signal(death)
        assert process.wait() == -death
        assert "not complete" in run("verify", folder, status=1).stderr
        assert kept.items() <= (kept := shards(folder)).items()
    assert "from before" in run(*command).stderr
    assert kept.items() <= shards(folder).items()
    assert_same(folder, tmp_path / "whole.h5")
    assert set(os.listdir(folder)) == {"manifest.json", *shards(folder)}
    assert "is complete" in run(*command).stderr


def test_the_endurance_script_passes_at_a_small_size(tmp_path):
    command = [
        sys.executable,
        ROOT / "bench/endurance.py",
        "--program",
        PROGRAM,
        "--positions",
        "2000000",
        "--folder",
        tmp_path,
    ]
    assert "equals the undisturbed run" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_resuming_with_other_inputs_or_options_is_refused(tmp_path):
    games = shutil.copy(SAMPLE, tmp_path)
    command = ["extract", games, "-o", f"{tmp_path}/out/"]
    run(*command, "--shard", "0/2")
    assert "/planes was false, and is true" in run(*command, "--resume", "--planes", status=1).stderr
    assert "in 2 parts, not 3" in run(*command, "--resume", "--shard", "1/3", status=1).stderr
    assert "has been begun" in run(*command, "--shard", "0/2", status=1).stderr
    run(*command, "--resume")
    os.utime(games, (0, 0))
    assert "/inputs/0/identity" in run(*command, "--resume", status=1).stderr


@needs_mpi
def test_a_dead_rank_ends_the_job_and_it_resumes(tmp_path, inputs, start):
    run("extract", inputs, *KEEP_UNITS, "-o", tmp_path / "whole.h5")
    command = [
        "extract",
        inputs,
        *KEEP_UNITS,
        "-o",
        f"{tmp_path}/out/",
        "--shard-rows",
        1000,
        "--threads",
        1,
        "--resume",
    ]
    # Each rank notes its process id, and then becomes forkscan.
    noting = ["sh", "-c", 'echo $$ > "$0/rank$OMPI_COMM_WORLD_RANK" && exec "$@"', tmp_path]
    job = start(*command, launcher=[*mpirun(2), *noting])
    wait_for(lambda: any(tmp_path.glob("out/shard-00001-*")))
    os.kill(int((tmp_path / "rank1").read_text()), signal.SIGKILL)
    assert job.wait(60) != 0
    assert "not complete" in run("info", tmp_path / "out", status=1).stderr
    run(*command, launcher=mpirun(3))
    assert_same(tmp_path / "out", tmp_path / "whole.h5")


@pytest.mark.parametrize("output", ["out.h5", "out/"])
@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_temporary_file(tmp_path, start, death, output):
    process = start_waiting(
        start, f"{tmp_path}/{output}", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    process.send_signal(death)
    assert process.wait() == -death
    assert not list(tmp_path.rglob("*.h5*"))


@pytest.mark.parametrize("output", ["out.h5", "out/"])
def test_two_runs_cannot_write_one_output(tmp_path, start, output):
    first = start_waiting(start, path := f"{tmp_path}/{output}")
    assert "another run is writing it" in run("extract", SAMPLE, "-o", path, "--force", status=1).stderr
    first.stdin.close()
    assert first.wait() == 0
    assert "50,000 positions" in run("verify", path).stdout


def limited_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_write_that_fails_anywhere_leaves_no_file(tmp_path):
    run("extract", SAMPLE, "-o", tmp_path / "whole.h5")
    size = (tmp_path / "whole.h5").stat().st_size
    for limit in (0, 1000, size // 2, size - 3000, size - 1):
        failed = run("extract", SAMPLE, "-o", tmp_path / "out.h5", preexec_fn=limited_to(limit), status=1)
        assert "out.h5: cannot write: File too large" in failed.stderr
        assert os.listdir(tmp_path) == ["whole.h5"]
    run(
        "export",
        tmp_path / "whole.h5",
        "--to",
        "fen",
        "-o",
        tmp_path / "out.fen",
        preexec_fn=limited_to(1000),
        status=1,
    )
    assert os.listdir(tmp_path) == ["whole.h5"]


# The writes that hold chunks are the large ones.
FAULTY_WRITES = """
#include <sys/uio.h>
#include <unistd.h>
ssize_t pwritev(int file, const struct iovec* parts, int count, off_t at) {
  static _Atomic int calls, large_calls;
  size_t size = 0;
  for (int part = 0; part < count; ++part) size += parts[part].iov_len;
  FAULT;
  return ((ssize_t (*)(int, const struct iovec*, int, off_t))dlsym(RTLD_NEXT, "pwritev"))(file, parts, count, at);
}
ssize_t pwritev64(int, const struct iovec*, int, off64_t) __attribute__((alias("pwritev")));
"""


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("when", ["size > 100000 && ++large_calls == 2", "size < 100 && at > 0 && ++calls == 2"])
def test_one_failed_write_of_chunks_or_metadata_leaves_no_file(tmp_path, when, threads):
    env = shim(tmp_path, FAULTY_WRITES.replace("FAULT", f"if ({when}) return errno = EIO, -1"))
    (folder := tmp_path / "out").mkdir()
    command = ["extract", SAMPLE, "--compression", "none", "--threads", threads, "-o", folder / "out.h5"]
    assert "out.h5: cannot write: Input/output error" in run(*command, env=env, status=1).stderr
    assert os.listdir(folder) == []


def test_short_and_interrupted_writes_are_continued(tmp_path, sample_file):
    fault = """if (++calls % 3 == 0) return errno = EINTR, -1;
        if (calls % 3 == 1) return pwrite(file, parts->iov_base, (parts->iov_len + 1) / 2, at);
        if (count > 2) count = 2"""
    env = shim(tmp_path, FAULTY_WRITES.replace("FAULT", fault))
    run("extract", SAMPLE, "--features", "forks,chess768", "-o", tmp_path / "out.h5", env=env)
    assert (tmp_path / "out.h5").read_bytes() == sample_file.read_bytes()


def test_the_order_of_a_recipes_keys_does_not_matter(tmp_path):
    command = ["extract", SAMPLE, "-o", f"{tmp_path}/out/", "--min-ply", 2, "--share", 0.5]
    run(*command)
    manifest = tmp_path / "out/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()), sort_keys=True))
    assert "is complete" in run(*command, "--resume").stderr


def test_a_run_resumes_after_a_size_limit(tmp_path):
    (tmp_path / "dull.fen").write_text(f"{FORK}\n" * 30_000)  # Its shards are small.
    command = ["extract", tmp_path / "dull.fen", SAMPLE, "--shard-rows", 10_000, "--resume", "-o"]
    run(*command, f"{tmp_path}/out/", preexec_fn=limited_to(150_000), status=1)
    assert len(kept := shards(tmp_path / "out")) == 3
    run(*command, f"{tmp_path}/out/")
    run(*command, f"{tmp_path}/whole/")
    assert kept.items() <= shards(tmp_path / "out").items()
    assert (tmp_path / "out/manifest.json").read_text() == (tmp_path / "whole/manifest.json").read_text()


def test_a_run_resumes_after_a_full_disk(tmp_path, sample_file):
    (tmp_path / "disk").mkdir()
    own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=1m tmpfs disk"
    if not shutil.which("unshare") or subprocess.run([*own_mounts, mount], cwd=tmp_path).returncode != 0:
        pytest.skip("this system lets the test mount no small file system")
    command = ["extract", SAMPLE, "--features", "forks,chess768", "--shard-rows", 5000, "--resume", "-o"]
    script = f'{mount} && "$@"; status=$?; cp -a disk/out kept; exit $status'
    failed = run(*command, "disk/out/", launcher=[*own_mounts, script, "sh"], cwd=tmp_path, status=1)
    assert "No space left on device" in failed.stderr
    assert shards(tmp_path / "kept")
    assert "from before" in run(*command, tmp_path / "kept").stderr
    assert_same(tmp_path / "kept", sample_file)
