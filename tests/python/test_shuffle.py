"""--shuffle and --weights, in whole runs."""

import json
import os
import resource
from collections import Counter

import h5py
import numpy as np
import pytest

import forkscan
from support import FORK, KEEP_UNITS, SAMPLE, contents, counts, run, shim, tree

BARE = ("--features", "none", "--tactics", "none")
SPILLING = ("--shuffle", "--shuffle-memory", 1)


def numbered(path, rows, first=0):
    """Equal positions, told apart by their scores."""
    path.write_text("".join(f"{FORK} | {score} | 0.5\n" for score in range(first, first + rows)))
    return path


def scores(dataset):
    return contents(dataset)["labels/score"].tolist()


def sorted_rows(dataset):
    columns = contents(dataset)
    table = np.column_stack([column.reshape(len(column), -1).astype(np.uint64) for column in columns.values()])
    return table[np.lexsort(table.T)]


def recorded(dataset):
    with h5py.File(dataset) as file:
        return json.loads(file.attrs["options"])


def test_a_shuffle_changes_only_the_order(tmp_path, inputs):
    options = (inputs, *BARE, *KEEP_UNITS, "--share", 0.3, "--drop-duplicates")
    plain = run("extract", *options, "-o", tmp_path / "plain.h5", "-q")
    mixed = run("extract", *options, *SPILLING, "-o", tmp_path / "mixed.h5", "-q")
    assert "a.fen:" in mixed.stderr
    assert mixed.stderr == plain.stderr
    assert counts(tmp_path / "mixed.h5") == counts(tmp_path / "plain.h5")
    np.testing.assert_equal(sorted_rows(tmp_path / "mixed.h5"), sorted_rows(tmp_path / "plain.h5"))
    assert np.count_nonzero(np.diff(contents(tmp_path / "mixed.h5")["source/file"])) > 1000
    assert sorted(os.listdir(tmp_path)) == ["mixed.h5", "plain.h5"]


def test_the_bytes_follow_from_the_seed_and_not_from_threads_or_memory(tmp_path):
    def made(*options):
        run("extract", SAMPLE, "--shuffle", *options, "-o", tmp_path / "out.h5", "--force")
        return (tmp_path / "out.h5").read_bytes()

    assert made("--threads", 1) == made("--threads", 5, "--shuffle-memory", 1)
    assert recorded(tmp_path / "out.h5") == {"shuffle": True, "seed": 0}
    run("verify", tmp_path / "out.h5")
    first = contents(tmp_path / "out.h5")["source/offset"]
    made("--seed", 1)
    assert np.mean(contents(tmp_path / "out.h5")["source/offset"] == first) < 0.01


def test_equal_rows_from_a_pipe_do_not_stay_together(tmp_path):
    text = numbered(tmp_path / "in", 1000).read_text()
    doubled = "".join(20 * line for line in text.splitlines(keepends=True))
    run("extract", "-", *BARE, *SPILLING, "-o", tmp_path / "out.h5", input=doubled)
    assert Counter(scores(tmp_path / "out.h5")) == dict.fromkeys(range(1000), 20)
    assert np.count_nonzero(np.diff(scores(tmp_path / "out.h5")) == 0) < 45  # Chance gives 19.


def test_a_second_shuffle_draws_afresh(tmp_path):
    run("extract", numbered(tmp_path / "in", 1000), "--shuffle", "-o", tmp_path / "once.h5")
    run("extract", tmp_path / "once.h5", "--shuffle", "-o", tmp_path / "twice.h5")
    once = scores(tmp_path / "once.h5")
    assert scores(tmp_path / "twice.h5") not in (once, [once[place] for place in once])


@pytest.mark.parametrize("weights", [(), ("--weights", "2,1")], ids=["plain", "weighted"])
def test_a_resumed_folder_has_the_same_bytes(tmp_path, weights):
    (tmp_path / "b").write_text(f"{FORK.removesuffix(' 0 1')}\n" * 7000)
    options = ("extract", numbered(tmp_path / "a", 9000), tmp_path / "b", *BARE, *SPILLING, *weights)
    run(*options, "-o", tmp_path / "one.h5")
    options += ("--shard-rows", 3000)
    run(*options, "-o", f"{tmp_path}/whole/")
    np.testing.assert_equal(contents(tmp_path / "whole"), contents(tmp_path / "one.h5"))
    assert counts(tmp_path / "whole") == counts(tmp_path / "one.h5")

    third_shard_fails = """#include <string.h>
    int rename(const char* from, const char* to) {
      if (strstr(to, "000002.h5")) return errno = ENOSPC, -1;
      return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(from, to);
    }"""
    run(*options, "-o", f"{tmp_path}/cut/", env=shim(tmp_path, third_shard_fails), status=1)
    assert "seed" in run(*options, "-o", f"{tmp_path}/cut/", "--resume", "--seed", 1, status=1).stderr
    assert "kept 6,000 positions from before" in run(*options, "-o", f"{tmp_path}/cut/", "--resume").stderr
    assert tree(tmp_path / "cut") == tree(tmp_path / "whole")


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    failed = run("extract", SAMPLE, *SPILLING, "-o", tmp_path / "out.h5", preexec_fn=limit, status=1)
    assert f"{tmp_path} (the temporary file of --shuffle, 72 bytes a position): cannot write" in failed.stderr
    assert os.listdir(tmp_path) == []


def test_a_file_system_without_nameless_files_will_do(tmp_path):
    source = """#include <fcntl.h>
    #include <unistd.h>
    int open(const char* path, int flags, ...) {
      if ((flags & O_TMPFILE) == O_TMPFILE) return write(2, "refused", 7), errno = EOPNOTSUPP, -1;
      return openat(AT_FDCWD, path, flags, 0666);
    }"""
    options = ("export", numbered(tmp_path / "in", 20_000), "--to", "bullet", *SPILLING)
    (folder := tmp_path / "out").mkdir()
    assert "refused" in run(*options, "-o", folder / "a", env=shim(tmp_path, source)).stderr
    run(*options, "-o", folder / "b")
    assert tree(folder) == dict.fromkeys("ab", (folder / "b").read_bytes())


def test_weights_are_shares_of_the_rows_after_the_filters(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    numbered(folder / "a", 3000)
    numbered(folder / "b", 3000, first=3000)
    paths = [folder, numbered(tmp_path / "c", 3000, first=6000)]
    forkscan.extract(paths, tmp_path / "out.h5", shuffle=True, weights=[3, 1], max_score=6999, quiet=True)
    kept = np.array(scores(tmp_path / "out.h5"))
    assert len(set(kept)) == len(kept) == 4000
    assert np.count_nonzero(kept >= 6000) == 1000
    assert counts(tmp_path / "out.h5")["dropped"] == {"beyond its input's weight": 3000, "score above the cap": 2000}
    assert recorded(tmp_path / "out.h5")["weights"] == [3, 1]
    # Both within four deviations: each stretch of the input has its share, and each stretch of the output.
    assert np.abs(np.bincount(kept[kept < 6000] // 1000) - 500).max() < 58
    assert np.abs((kept >= 6000).reshape(4, -1).sum(axis=1) - 250).max() < 48

    run("extract", *paths, "--shuffle", "--weights", "3,1", "--max-score", 6999, "-o", tmp_path / "again.h5")
    assert (tmp_path / "again.h5").read_bytes() == (tmp_path / "out.h5").read_bytes()
    failed = run("extract", *paths, "--shuffle", "--weights", "3,1", "--max-score", 9, "-o", tmp_path / "x", status=1)
    assert f"{paths[1]}: has no usable position that passes the filters" in failed.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--shuffle --shard 0/2", "--shuffle must see every position"),
        ("--weights 1", "requires --shuffle"),
        ("--shuffle --weights 1,2", "as many numbers as there are inputs, 1, and has 2"),
        *((f"--shuffle --weights={bad}", "must be a positive number") for bad in ("0", "-1", "nan", "inf", "1,", "x")),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path, options, cause):
    assert cause in run("extract", SAMPLE, *options.split(), "-o", f"{tmp_path}/out/", status=2).stderr
    assert os.listdir(tmp_path) == []


def test_placeholders_are_not_guessed_from_shuffled_rows_or_their_copy(tmp_path):
    run("extract", numbered(tmp_path / "in", 10), "--shuffle", "-o", tmp_path / "mixed.h5")
    run("extract", tmp_path / "mixed.h5", "-o", tmp_path / "copy.h5")
    for name in ("mixed.h5", "copy.h5"):
        failed = run("extract", tmp_path / name, "--drop-placeholder-zeros", "-o", tmp_path / "out.h5", status=2)
        assert f"{name}: is shuffled" in failed.stderr
