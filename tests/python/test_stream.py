"""What a stream gives: its rows, their features and filters, and its errors."""

import gc
import gzip
import multiprocessing
import os
import signal
import subprocess
import sys
import tarfile
import threading
import time
from itertools import islice

import pytest
from h5py._objects import phil

import forkscan
from stream_support import Stream, numbered, numbered_file, numbers_in, rows_in, same_rows, torch
from support import FORK, KEEP_UNITS, SAMPLE, counts, run, wait_for

from forkscan.torch import Loader  # isort: skip

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def extracted(inputs, folder, features="chess768", width=32, **options):
    """The rows that `extract` stores, as the loader gives them."""
    path = forkscan.extract(inputs, folder / "stored.h5", features=features, force=True, quiet=True, **options)
    return rows_in(Loader(path, features, width=width, shuffle=False))


@pytest.fixture(scope="module")
def binpack(tmp_path_factory, sample_file):
    path = tmp_path_factory.mktemp("binpack") / "sample.binpack"
    run("export", sample_file, "--to", "binpack", "-o", path, "--drop-unfit", *KEEP_UNITS)
    return path


@pytest.fixture(scope="module")
def long_binpack(binpack):
    """Of several segments."""
    path = binpack.with_name("long.binpack")
    path.write_bytes(binpack.read_bytes() * (1 + (2 << 20) // binpack.stat().st_size))
    return path


def test_one_pass_gives_each_row_of_every_kind_of_input_once(inputs, tmp_path):
    with tarfile.open(tmp_path / "two.tar.gz", "w:gz", compresslevel=1) as archive:
        for name in ("b.binpack", "c.bullet"):
            archive.add(inputs / name, name)
    run("extract", inputs / "f.h5", "-o", f"{tmp_path}/shards/", "--shard-rows", 5000)
    run("export", inputs / "f.h5", "--to", "viri", "-o", tmp_path / "games.vf", "--drop-unfit")
    sources = [inputs, tmp_path / "two.tar.gz", tmp_path / "shards", tmp_path / "games.vf"]
    stored = extracted(sources, tmp_path, score_scale=1)
    shuffled = rows_in(Stream(sources, "chess768", score_scale=1, threads=2, buffer_rows=50_000))
    assert shuffled != stored and same_rows(shuffled, stored)
    assert rows_in(Stream(sources, "chess768", score_scale=1, threads=3, shuffle=False, batch_size=999)) == stored


def test_the_indices_are_those_that_extract_stores(inputs, tmp_path):
    features = "+".join(forkscan.FEATURE_SIZES)
    stream = Stream(inputs / "b.binpack", features, shuffle=False, batch_size=5000)
    assert (stream.size, stream.width) == (sum(forkscan.FEATURE_SIZES.values()), sum(forkscan.MOST_ACTIVE.values()))
    assert rows_in(stream) == extracted(inputs / "b.binpack", tmp_path, features, stream.width)


def test_a_batch_is_nnue_pytorchs(binpack):
    batch = next(iter(Stream(binpack, "halfkav2_hm_24576+forks", batch_size=100)))
    width = 32 + forkscan.MOST_ACTIVE["forks"]
    column, table = (torch.float32, (100, 1)), (torch.int32, (100, width))
    expected = [column, column, table, table, column, column, (torch.int64, (100,))]
    assert [(part.dtype, tuple(part.shape)) for part in batch] == expected
    assert type(batch)(part.clone() for part in batch).white.equal(batch.white)


def test_batches_that_are_kept_are_not_written_over(binpack):
    stream = Stream(binpack, "chess768", width=128, batch_size=4096)  # Large enough for its tables to be used again.
    assert rows_in(list(stream)) == rows_in(stream)


@pytest.mark.parametrize(
    "options",
    [
        {"drop_checks": True, "drop_captures": True, "min_ply": 10, "max_score": 500, "share": 0.5, "seed": 3},
        {"keep_tactic": ["mover:fork+proven", "either:royal"], "drop_tactic": "mover:pinned"},
        {"drop_duplicates": True, "split": "validation", "validation_share": 0.3},
        {"preset": "nnue-pytorch", "random_skipping": 1, "simple_eval_skipping": 100, "score_scale": 2},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_filters_are_those_of_extract(binpack, tmp_path, options):
    stream = Stream(binpack, "chess768", shuffle=False, threads=2, **options)
    rows = rows_in(stream)
    assert 0 < len(rows) < 60_000 and rows == extracted(binpack, tmp_path, **options)
    assert stream.counts["dropped"] == counts(tmp_path / "stored.h5")["dropped"]
    assert stream.counts["read"] == counts(tmp_path / "stored.h5")["positions_read"]


def test_a_preset_leaves_out_what_is_switched_off(binpack, tmp_path):
    options = {"preset": "nnue-pytorch", "drop_checks": False, "piece_count_skipping": [], "without": "result-skipping"}
    stream = Stream(binpack, "chess768", shuffle=False, **options)
    assert rows_in(stream) == extracted(binpack, tmp_path, **options)
    assert set(stream.counts["dropped"]) - {"placeholder zero", "no score"} == {
        "capture played",
        "skipped for its early ply",
    }


def test_a_shuffled_dataset_cannot_tell_its_placeholders(inputs, tmp_path):
    shuffled = forkscan.extract(inputs / "b.binpack", tmp_path / "shuffled.h5", shuffle=True, quiet=True)
    with pytest.raises(forkscan.UsageError, match="is shuffled"):
        Stream(shuffled, preset="nnue-pytorch")
    assert rows_in(Stream(shuffled, preset="nnue-pytorch", drop_placeholder_zeros=False))


@pytest.mark.parametrize("option", [{"share": 0.5}, {"random_skipping": 1}])
def test_each_pass_draws_afresh_but_keeps_its_side_of_a_split(tmp_path, option):
    path = numbered_file(tmp_path / "in", 0, 4000)
    stream = numbered(path, **option)
    first = set(numbers_in(stream))
    stream.set_epoch(1)
    assert 850 < len(first & set(numbers_in(stream))) < 1150
    assert len(set(numbers_in(islice(numbered(path, endless=True, **option), 50)))) == 4000

    sides = [Stream(SAMPLE, "chess768", split="validation") for _ in range(2)]
    sides[1].set_epoch(1)
    assert same_rows(*map(rows_in, sides))


def test_a_row_longer_than_the_width_is_never_silent(tmp_path):
    (tmp_path / "in.fen").write_text(f"{FORK}\n")
    with pytest.raises(forkscan.UsageError, match=f"{FORK} has 4 active inputs, and the width is 3"):
        list(Stream(tmp_path / "in.fen", width=3))
    stream = Stream(tmp_path / "in.fen", width=3, truncate=True)
    with pytest.warns(UserWarning, match="cut to the width of 3"):
        (batch,) = stream
    assert batch.white.tolist() == [[114, 498, 824]] and stream.counts["truncated"] == 1
    assert batch.score.isnan().all() and batch.outcome.isnan().all()


def damages(whole):
    second = 8 + int.from_bytes(whole[4:8], "little")
    last = len(whole) - second
    yield whole[:-1]
    yield whole[: last + 3]
    for header in (second, (1 << 20) // second * second + second, last):
        yield whole[:header] + b"BINQ" + whole[header + 4 :]
        yield whole[: header + 4] + b"\x01" + whole[header + 5 :]
    yield whole[:1_500_000] + b"\xff" * 100 + whole[1_500_100:]


def test_a_cut_or_corrupt_binpack_raises(long_binpack, tmp_path):
    for damaged in damages(long_binpack.read_bytes()):
        (tmp_path / "bad.binpack").write_bytes(damaged)
        with pytest.raises(forkscan.DataError, match=r"bad\.binpack.*byte"):
            list(Stream(tmp_path / "bad.binpack", "chess768", threads=2, random_skipping=100))


@pytest.mark.parametrize("name", ["c.bullet", "f.h5", "g.pgn.zst"])
def test_other_cut_sources_raise(inputs, tmp_path, name):
    (tmp_path / name).write_bytes((inputs / name).read_bytes()[:-1001])
    with pytest.raises(forkscan.DataError, match=name):
        list(Stream(tmp_path / name, "chess768"))


def test_a_bad_record_is_damage_in_binary_and_a_warning_in_text(tmp_path):
    path = numbered_file(tmp_path / "in", 0, 50_000)
    with path.open("r+b") as file:
        file.seek(32 * 40_000 + 26)
        file.write(b"\x07")
    with pytest.raises(forkscan.DataError, match="in:1280000: bad result"):
        list(numbered(path))
    assert len(numbers_in(numbered(path, strict=False))) == 49_999

    (tmp_path / "in.fen").write_text(f"{FORK}\nnonsense\n{FORK}\n")
    stream = Stream(tmp_path / "in.fen")
    with pytest.warns(UserWarning, match=r"in\.fen:2: "):
        assert len(rows_in(stream)) == 2
    assert sum(stream.counts["skipped"].values()) == 1
    with pytest.raises(forkscan.DataError, match=r"in\.fen:2: "):
        list(Stream(tmp_path / "in.fen", strict=True))


def test_a_source_of_nothing_but_bad_records_raises(tmp_path):
    (tmp_path / "in.pgn").write_text('[Event "?"]\n\n1. e5 *\n')
    with pytest.raises(forkscan.DataError, match=r"in\.pgn: has no usable record"):
        list(Stream(tmp_path / "in.pgn"))


def test_a_source_that_changes_raises(tmp_path):
    path = numbered_file(tmp_path / "in", 0, 5000)
    batches = iter(numbered(path, endless=True, buffer_rows=1000))
    next(batches)
    numbered_file(path, 0, 4000)
    with pytest.raises(forkscan.DataError, match="changed"):
        list(islice(batches, 1000))


def test_an_endless_stream_without_rows_raises(tmp_path):
    path = numbered_file(tmp_path / "in", 0, 10)
    with pytest.warns(UserWarning, match="no position is left of the 10 .*outside the random share"):
        assert list(numbered(path, share=0)) == []
    with pytest.raises(forkscan.DataError, match="the filters leave no position"):
        next(iter(numbered(path, share=0, endless=True)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop_check": True}, "unknown option 'drop_check'; choose from .*drop_checks"),
        ({"drop_checks": "no"}, "must be True or False"),
        ({"min_ply": [1, 2]}, "takes one value"),
        ({"min_ply": -1}, "must be a number from 0"),
        ({"min_ply": {}}, "min_ply must be"),
        ({"split": "test"}, "choose from train, validation"),
        ({"validation_share": 0.1}, "needs split"),
        ({"keep_tactic": "mover:frok"}, "unknown flag"),
        ({"piece_count_skipping": [1, 2]}, "five weights"),
        ({"weights": [1, 2]}, "2 weights for 1 input"),
        ({"weights": [0]}, "above 0"),
        ({"weights": "1"}, "weights must be"),
        ({"threads": 0}, "threads is 0"),
        ({"features": "none"}, "needs an input and a feature set"),
    ],
)
def test_wrong_options_are_refused_at_once(binpack, options, message):
    with pytest.raises(forkscan.UsageError, match=message):
        Stream(binpack, **options)


def test_a_missing_input_is_refused_at_once(tmp_path):
    with pytest.raises(forkscan.DataError, match="absent"):
        Stream(tmp_path / "absent")


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(
        target=(tmp_path / "pipe").write_bytes, args=[gzip.compress(f"{FORK}\n".encode() * 50_000)]
    )
    writer.start()
    stream = Stream(tmp_path / "pipe")
    assert sum(len(batch.us) for batch in stream) == 50_000
    writer.join()
    with pytest.raises(forkscan.UsageError, match="only once"):
        list(stream)


@pytest.mark.parametrize("name", ["b.binpack", "f.h5", "g.pgn.zst"])
def test_a_dropped_stream_ends_its_threads_and_closes_its_files(inputs, name):
    def in_use():
        return set(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))

    stream = Stream(inputs / name, threads=3, endless=True, buffer_rows=10_000)
    next(iter(stream))
    gc.collect()
    threads, files = in_use()
    batches = iter(stream)
    next(batches)
    assert len(in_use()[0] - threads) == 3
    del batches
    wait_for(lambda: in_use()[0] <= threads)
    assert in_use()[1] <= files


def busy_stream(inputs):
    """Its threads keep reading a dataset."""
    batches = iter(
        Stream(inputs / "f.h5", "chess768", threads=2, endless=True, batch_size=10, buffer_rows=20, share=0.0001)
    )
    next(batches)
    return batches


def test_an_iterator_can_be_dropped_while_h5py_is_locked(inputs):
    """As by the garbage collector."""
    threads = set(os.listdir("/proc/self/task"))
    batches = busy_stream(inputs)
    with phil:
        time.sleep(0.1)
        del batches
    wait_for(lambda: set(os.listdir("/proc/self/task")) <= threads)


@pytest.mark.parametrize("is_busy", [True, False])
def test_a_forked_child_can_stream_while_its_parent_does(inputs, is_busy):
    def stream():
        return iter(Stream(inputs / "f.h5", "chess768", threads=3, endless=True, batch_size=100, buffer_rows=1000))

    batches = busy_stream(inputs) if is_busy else stream()
    for _ in range(10):
        next(batches)
        time.sleep(0 if is_busy else 0.05)
        child = multiprocessing.get_context("fork").Process(target=lambda: next(stream()))
        child.start()
        child.join(60)
        child.kill()
        assert child.exitcode == 0


# The stream would take hours to fill its buffer, and a daemon thread waits for another until Python ends.
WAITING = """
import sys, threading
from forkscan.torch import Stream
make = lambda: iter(Stream(sys.argv[1], threads=2, endless=True, share=0.0001, buffer_rows=1 << 30))
threading.Thread(target=next, args=(make(), None), daemon=True).start()
batches = make()
try:
    threading.Timer(0.2, print, ["waiting"], {"flush": True}).start()
    next(batches)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_works_and_python_ends_cleanly(inputs):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([sys.executable, "-c", WAITING, inputs / "f.h5"], **pipes, **listening) as python:
        try:
            assert python.stdout.readline() == "waiting\n"
            python.send_signal(signal.SIGINT)
            assert python.communicate(timeout=120) == ("interrupted\n", "") and python.returncode == 0
        finally:
            python.kill()
