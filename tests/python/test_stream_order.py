"""The order of a stream's rows: shuffling, weights, ranks and resuming."""

import copy
import gzip
import json
import pickle
import shutil
from itertools import islice

import numpy as np
import pytest

import forkscan
from stream_support import Stream, numbered, numbered_file, numbers_in, rows_in, torch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 170_000


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Rows 0 to 119,999 in a plain file, and the rest in a compressed one."""
    folder = tmp_path_factory.mktemp("numbered")
    rest = numbered_file(folder / "b", 120_000, ROWS - 120_000)
    rest.write_bytes(gzip.compress(rest.read_bytes(), 1))
    return [numbered_file(folder / "a", 0, 120_000), rest]


def test_the_order_follows_seed_and_epoch_and_not_threads(files):
    def order(epoch=0, **options):
        stream = numbered(files, buffer_rows=30_000, **options)
        stream.set_epoch(epoch)
        return numbers_in(stream)

    first = order()
    assert sorted(first) == list(range(ROWS))
    assert first == order(threads=2) == order(threads=7, batch_size=4321)
    assert order(seed=1) != first != order(epoch=1)


def test_a_large_buffer_shuffles_evenly(files):
    numbers = np.array(numbers_in(numbered(files)))
    for one, other in ((np.arange(ROWS), numbers), (numbers[1:], numbers[:-1])):
        cells = np.histogram2d(one, other, 20)[0]
        assert 250 < ((cells - cells.mean()) ** 2 / cells.mean()).sum() < 480  # Chi-squared, with 361 degrees.


def test_with_a_small_buffer_both_kinds_of_source_last_through_the_pass(files):
    is_compressed = np.array(numbers_in(numbered(files, buffer_rows=1000))) >= 120_000
    assert all(0.15 < third.mean() < 0.45 for third in np.array_split(is_compressed, 3))


def test_a_tiny_compressed_file_does_not_upset_the_pace_of_a_large_one(files, tmp_path):
    tiny = numbered_file(tmp_path / "tiny", 0, 1)
    tiny.write_bytes(gzip.compress(tiny.read_bytes() * 1000, 0))
    is_compressed = np.array(numbers_in(numbered([tiny, *files], buffer_rows=1000))) >= 120_000
    assert all(0.1 < third.mean() < 0.5 for third in np.array_split(is_compressed, 3))


def test_an_endless_stream_gives_every_row_before_any_comes_again(tmp_path):
    batches = list(islice(numbered(numbered_file(tmp_path / "in", 0, 700), endless=True, threads=2), 7))
    assert {len(batch.us) for batch in batches} == {1000}
    passes = np.reshape(numbers_in(batches), (10, 700))
    assert (np.sort(passes) == np.arange(700)).all() and len({tuple(order) for order in passes}) == 10


def test_weights_are_the_shares_of_the_rows_that_pass(files):
    endless = numbered(files, weights=[1, 3], endless=True, buffer_rows=20_000, random_skipping=2)
    shares = (np.reshape(numbers_in(islice(endless, 100)), (100, 1000)) >= 120_000).mean(1)
    assert shares.mean() == pytest.approx(0.75) and 0.68 < shares.min() < shares.max() < 0.82

    once = np.array(numbers_in(numbered(files, weights=[1, 2], buffer_rows=9000)))
    assert len(set(once)) == len(once) == 75_000 and (once >= 120_000).sum() == 50_000


@pytest.mark.parametrize(
    ("rows", "batch_size", "ranks"), [(ROWS, 1000, 3), (3, 4, 3), (7, 3, 2), (13, 2, 3), (9, 1, 2), (12, 2, 3)]
)
def test_in_one_pass_ranks_share_the_rows_and_get_equal_numbers_of_batches(tmp_path, rows, batch_size, ranks):
    path = numbered_file(tmp_path / "in", 0, rows)
    given = [list(numbered(path, batch_size=batch_size, rank=rank, world_size=ranks)) for rank in range(ranks)]
    assert len({len(batches) for batches in given}) == 1
    assert sorted(number for batches in given for number in numbers_in(batches)) == list(range(rows))
    assert all(0 < len(batch.us) <= max(batch_size, 2) for batches in given for batch in batches)


def test_fewer_rows_than_ranks_are_refused(tmp_path):
    with pytest.raises(forkscan.UsageError, match="2 positions cannot give a batch to each of 3 ranks"):
        list(numbered(numbered_file(tmp_path / "in", 0, 2), rank=0, world_size=3))


@pytest.mark.parametrize("ranks", [2, 10])
def test_endless_ranks_get_different_rows(files, ranks):
    streams = [numbered(files, endless=True, rank=rank, world_size=ranks, buffer_rows=10_000) for rank in range(ranks)]
    numbers = [number for stream in streams for number in numbers_in(islice(stream, 120 // ranks))]
    assert len(set(numbers)) == len(numbers) == 120_000


def test_endless_ranks_read_only_their_own_part(files):
    stream = numbered(files, endless=True, rank=0, world_size=2, buffer_rows=1000)
    list(islice(stream, 60))
    assert stream.counts["read"] < 110_000


def test_dataloader_workers_share_the_rows(files):
    stream = numbered(files)
    loader = torch.utils.data.DataLoader(stream, batch_size=None, num_workers=2, persistent_workers=True)
    first = numbers_in(loader)
    stream.set_epoch(1)
    assert sorted(first) == list(range(ROWS)) and numbers_in(loader) != first


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda stream: pickle.loads(pickle.dumps(stream))])
def test_a_copy_gives_the_same(files, copied):
    stream = numbered(files, batch_size=50_000)
    assert numbers_in(copied(stream)) == numbers_in(stream)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shuffle": False},
        {"endless": True, "preset": "nnue-pytorch", "batch_size": 500, "buffer_rows": 1200},
        {"endless": True, "drop_duplicates": True, "split": "train", "batch_size": 8000},
        {"endless": True, "weights": [1, 5, 2], "rank": 1, "world_size": 2},
        {"rank": 1, "world_size": 3, "batch_size": 2000},
    ],
    ids=lambda options: "-".join(options),
)
def test_a_resumed_stream_equals_an_undisturbed_one(inputs, options):
    def make(threads):
        sources = [inputs / name for name in ("b.binpack", "g.pgn.zst", "f.h5")]
        return Stream(
            sources,
            "chess768",
            threads=threads,
            score_scale=1,
            **{"batch_size": 5000, "buffer_rows": 12_000, **options},
        )

    stream = make(2)
    stream.set_epoch(3)
    states, batches = [stream.state_dict()], []
    for batch in islice(stream, 26):
        batches.append(batch)
        states.append(json.loads(json.dumps(stream.state_dict())))
    for given in {0, 1, 5, 12, 13, 17, len(batches) - 1, len(batches)}:
        resumed = make(1 + given % 3)
        resumed.load_state_dict(states[given])
        wanted = min(4, 26 - given)
        assert rows_in(islice(resumed, wanted)) == rows_in(batches[given : given + wanted])
        assert resumed.state_dict() == states[min(given + wanted, len(batches))]


def test_resuming_reads_only_about_one_buffer(files):
    """With all that it can read ahead, that is four buffers, and part of a segment at either end."""
    stream, resumed = (numbered(files, endless=True, buffer_rows=10_000) for _ in range(2))
    list(islice(stream, 1000))
    resumed.load_state_dict(stream.state_dict())
    next(iter(resumed))
    assert resumed.counts["read"] < 72_768 and stream.counts["read"] > 1_000_000


def test_a_state_fits_a_copy_of_its_inputs_and_no_other_stream(files, tmp_path):
    stream = numbered(files, share=0.5)
    batches = iter(stream)
    next(batches)
    state = stream.state_dict()
    moved = numbered([shutil.copy(path, tmp_path) for path in files], share=0.5)
    moved.load_state_dict(state)
    assert numbers_in(moved) == numbers_in(batches)
    for name, other in {
        "share": numbered(files),
        "seed": numbered(files, share=0.5, seed=1),
        "inputs": numbered(files[:1], share=0.5),
        "world_size": numbered(files, share=0.5, rank=0, world_size=2),
    }.items():
        with pytest.raises(forkscan.UsageError, match=f"{name} is .* there and .* here"):
            other.load_state_dict(state)
