"""An input that changes during a run fails it."""

import gzip
import os
import shutil
import signal

import pytest

from support import FORK, SAMPLE, run, start_waiting, wait_for

LINES = f"{FORK}\n" * 20_000
OTHER_LINES = LINES.replace(" w ", " b ")


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def extend(path):
    with path.open("ab") as file:
        file.write(path.read_bytes())


def rewrite_keeping_size_and_time(path):
    before = path.stat()
    path.write_bytes(path.read_bytes()[::-1] if path.suffix != ".fen" else OTHER_LINES.encode())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_keeping_size_and_time(path):
    other = shutil.copy2(path, path.with_name("other" + path.suffix))
    rewrite_keeping_size_and_time(other)
    other.replace(path)


def make_input(path):
    if path.suffix == ".h5":
        run("extract", "-", "-o", path, input=LINES)
    else:
        path.write_bytes(gzip.compress(LINES.encode()) if path.suffix == ".gz" else LINES.encode())


@pytest.mark.parametrize(
    "change", [cut, extend, rewrite_keeping_size_and_time, replace_keeping_size_and_time, os.unlink]
)
@pytest.mark.parametrize(
    ("name", "output"), [("in.fen", "out.h5"), ("in.fen", "out/"), ("in.gz", "out.h5"), ("in.h5", "out/")]
)
def test_a_change_before_its_turn(tmp_path, start, change, name, output):
    make_input(path := tmp_path / name)
    process = start_waiting(start, f"{tmp_path}/{output}", path)
    change(path)
    assert f"{path}: has changed since the run began" in process.communicate("")[1]
    assert process.returncode == 1
    assert not (tmp_path / "out.h5").exists() and not (tmp_path / "out/manifest.json").exists()


@pytest.mark.parametrize("output", ["out.h5", "out/"])
def test_a_change_after_its_turn(tmp_path, start, output):
    make_input(path := tmp_path / "in.fen")
    process = start("extract", path, "-", "-o", f"{tmp_path}/{output}", stdin=-1)
    process.stdin.write(LINES * 5)  # The pipe takes this only once the file has been read.
    process.stdin.flush()
    extend(path)
    assert f"{path}: has changed since the run began: it had" in process.communicate("")[1]
    assert process.returncode == 1


def stopped_midway(start, folder, *arguments, **options):
    process = start("extract", *arguments, "-o", f"{folder}/", "--shard-rows", 1000, "--threads", 1, **options)
    wait_for(lambda: any(folder.glob("shard-*.h5")))
    process.send_signal(signal.SIGSTOP)
    return process


def test_no_shard_keeps_rows_that_were_read_after_the_change(tmp_path, start):
    (path := tmp_path / "in.fen").write_text(LINES * 10)
    before = path.stat()
    process = stopped_midway(start, tmp_path / "out", path)
    path.write_text(OTHER_LINES * 10)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 1

    path.write_text(LINES * 10)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    run("extract", path, "-o", tmp_path / "out", "--shard-rows", 1000, "--resume")
    assert set(run("export", tmp_path / "out", "--to", "fen", "-o", "-").stdout.splitlines()) == {FORK}


def test_a_file_on_standard_input_is_watched_too(tmp_path, start):
    (path := tmp_path / "in.fen").write_text(LINES * 10)
    with path.open() as file:
        process = stopped_midway(start, tmp_path / "out", "-", stdin=file)
    cut(path)
    process.send_signal(signal.SIGCONT)
    assert "stdin: has changed since the run began" in process.communicate()[1]


def test_a_change_between_two_parts(tmp_path):
    games = shutil.copy(SAMPLE, tmp_path / "games.zst")
    run("extract", games, "-o", f"{tmp_path}/out/", "--shard", "0/2")
    extend(games)
    assert str(games) in run("extract", games, "-o", f"{tmp_path}/out/", "--shard", "1/2", status=1).stderr
